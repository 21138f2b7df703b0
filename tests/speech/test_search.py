import numpy as np
import pytest

from hearing import documents, log_probs
from lm_training.material import Document, Material
from lm_training.training import train
from scoring.critical import critical_kind
from speech.pieces import BLANK, decode, encode
from speech.search import search
from speech.vocabulary import GUARDED


@pytest.fixture(scope="module")
def fusion(tmp_path_factory):
    habit = [Document(f"{word} take aspirin ten milligrams daily") for word in ["so", "do", "we", "now", "i"]]
    return train(Material(clinic=[*documents(150), *habit]), tmp_path_factory.mktemp("release")).fusion()


def read(text, fusion, doubt=1.5, before=""):
    return decode(search(log_probs(text, doubt), fusion, encode(before))[0].pieces)


@pytest.mark.parametrize("seed", range(20))
def test_without_a_model_the_best_path_is_each_frames_likeliest_piece(seed):
    generator = np.random.default_rng(seed)
    scores = np.full((60, BLANK + 1), -40, dtype=np.float32)
    scores[:, [5, 6, 7, BLANK]] = np.log(generator.dirichlet([0.4] * 4, size=60) + 1e-9)
    likeliest = scores.argmax(axis=1)
    frames = np.flatnonzero((likeliest != BLANK) & (np.diff(likeliest, prepend=BLANK) != 0))
    best = search(scores, None)[0]
    assert (best.pieces, best.frames) == (tuple(likeliest[frames]), tuple(frames))


@pytest.mark.parametrize("frames", [0, 30])
def test_silence_gives_no_words(fusion, frames):
    silence = np.full((frames, BLANK + 1), -25, dtype=np.float32)
    silence[:, BLANK] = 0
    assert [hypothesis.pieces for hypothesis in search(silence, fusion)] == [()]


def test_the_model_settles_what_the_audio_leaves_open(fusion):
    text = "there is no pane|pain in the left need|knee"
    assert read(text, None) == "there is no pane in the left need"
    assert read(text, fusion) == "there is no pain in the left knee"


@pytest.mark.parametrize(
    ("heard", "expected"),
    [
        ("take aspirin twenty|ten milligrams daily", "take aspirin twenty milligrams daily"),
        ("there is no pain in the right|left knee", "there is no pain in the right knee"),
        ("there is _|no pain in the left knee", "there is pain in the left knee"),
        ("we gave no| warfarin", "we gave no warfarin"),
        ("doctor okonkwo|on gave zanubrutinib", "doctor okonkwo gave zanubrutinib"),
    ],
)
def test_the_model_does_not_overrule_clear_speech(fusion, heard, expected):
    assert read(heard, fusion, doubt=14 if "okonkwo" in heard else 7) == expected


@pytest.mark.parametrize(
    ("heard", "expected"),
    [
        ("we gave the baker omeprasol ten milligrams", "we gave the baker omeprazole ten milligrams"),
        ("we gave the baker met form in ten milligrams", "we gave the baker metformin ten milligrams"),
        ("we gave the baker prednisolone ten milligrams", "we gave the baker prednisolone ten milligrams"),
        ("the baker reports no numbnes of the knee", "the baker reports no numbness of the knee"),
    ],
)
def test_a_word_spelled_as_it_sounds_is_mended_unless_it_is_another_drug(fusion, heard, expected):
    assert read(heard, fusion) == expected


def test_a_hesitation_is_kept_and_leaves_the_context_whole(fusion):
    assert read("there is no uh|a pane|pain in the left um knee", fusion, doubt=3) == (
        "there is no uh pain in the left um knee"
    )


def test_the_model_reads_on_from_the_chunk_before(fusion):
    assert read("the|no", fusion, before="today period there is") == "no"
    assert read("no|the", fusion, before="there is no pain in") == "the"


def test_rivals_cover_the_whole_chunk_best_first():
    hypotheses = search(log_probs("left|right " + "the knee is stiff " * 20 + "no|now"), None)
    texts = [decode(hypothesis.pieces).split() for hypothesis in hypotheses]
    assert [(text[0], text[-1]) for text in texts[:1]] == [("left", "no")]
    assert {("right", "no"), ("left", "now")} <= {(text[0], text[-1]) for text in texts}
    scores = [hypothesis.score for hypothesis in hypotheses]
    assert scores == sorted(scores, reverse=True)
    assert all(list(h.frames) == sorted(set(h.frames)) and len(h.frames) == len(h.pieces) for h in hypotheses)


def test_every_word_that_the_search_guards_is_critical():
    assert [word for word in GUARDED if not critical_kind(word)] == []
