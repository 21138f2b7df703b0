import numpy as np
import pytest

from hearing import unbroken_chunk
from speech.evidence import Evidence
from speech.pieces import BLANK, decode, encode


def noise(start, frames):
    chunk = unbroken_chunk(np.random.default_rng(frames).uniform(-40, 0, (frames, BLANK + 1)), start)
    return Evidence("model", chunk.end - start, (chunk,), start)


def test_even_unlikely_pieces_keep_their_scores():
    log_probs = np.linspace(-39, 0, 2 * (BLANK + 1)).reshape(2, -1)
    error = np.abs(unbroken_chunk(log_probs).log_probs - log_probs)
    assert error.max() < 0.16
    assert error[log_probs > -1].max() < 0.03


@pytest.mark.parametrize("evidence", [Evidence.join([noise(8, 5), noise(16, 9)]), Evidence("model", 3.5, ())])
def test_evidence_survives_storage(evidence):
    stored = Evidence.from_bytes(evidence.to_bytes())
    assert (stored.model_id, stored.start, stored.end) == ("model", evidence.start, evidence.end)
    for before, after in zip(evidence.chunks, stored.chunks, strict=True):
        assert np.array_equal(before.scores, after.scores)
        assert np.array_equal(before.frames, after.frames)


@pytest.mark.parametrize("cut", [0, 0.04, 0.5, 0.52, 0.8, 1.2, 1.93, 99])
def test_a_split_gives_each_frame_to_one_side(cut):
    whole = Evidence.join([noise(0, 10), noise(1.6, 12)])
    before, after = whole.between(0, cut), whole.between(cut, whole.end)
    assert np.array_equal(Evidence.join([before, after]).as_one_chunk().scores, whole.as_one_chunk().scores)
    assert np.allclose(
        after.from_zero().as_one_chunk().times, after.as_one_chunk().times - after.start, atol=0.041
    )


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ("Ménière’s follow-up", "meniere's follow up"),
        ("___ five 5 mg/kg.", "five mg kg"),
    ],
)
def test_text_is_encoded_as_the_recogniser_would_write_it(text, spoken):
    assert decode(encode(text)) == spoken
