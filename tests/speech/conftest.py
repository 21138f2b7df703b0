import json
import wave
from pathlib import Path

import av
import numpy as np
import pytest

import dictaloop
from speech.audio import mix, read
from speech.recogniser import load_recogniser
from speech.recording import RATE

SAMPLES = Path(dictaloop.__file__).parent / "samples"


@pytest.fixture(scope="session")
def recogniser():
    return load_recogniser()


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """Two synthetic dictations in one recording, which is too long for one chunk: path, text and samples."""
    rows = [json.loads(line) for line in (SAMPLES / "dictations.jsonl").read_text().splitlines()[7:9]]
    blocks = [block for row in rows for block in read(SAMPLES / row["audio_filepath"])]
    samples, path = mix(np.concatenate(blocks, axis=1)), tmp_path_factory.mktemp("sample") / "sample.wav"
    with wave.open(str(path), "wb") as out:
        out.setparams((1, 2, RATE, 0, "NONE", ""))
        out.writeframes((samples.clip(-1, 1) * 32767).astype("<i2").tobytes())
    return path, " ".join(row["text"] for row in rows), samples


@pytest.fixture(scope="session")
def voice(sample):
    return sample[2][: 4 * RATE]


@pytest.fixture(scope="session")
def evidence(recogniser, sample):
    return recogniser.listen(sample[0])


@pytest.fixture
def record(tmp_path):
    """Saves channels of samples as a recorder would, under a name that says nothing about the format."""

    def save(
        samples, container="wav", codec="pcm_s16le", rate=RATE, *, options=None, video=False, bit_rate=0
    ):
        samples = np.atleast_2d(samples).astype(np.float32)
        layout = {1: "mono", 2: "stereo", 6: "5.1"}[len(samples)]
        path = tmp_path / f"recording-{len(list(tmp_path.iterdir()))}"
        with av.open(str(path), "w", container, options) as out:
            picture = out.add_stream("mpeg4", 1, width=32, height=32) if video else None
            stream = out.add_stream(codec, rate, layout=layout)
            if bit_rate:
                stream.bit_rate = bit_rate
            if picture:
                black = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8), "rgb24")
                out.mux([*picture.encode(black), *picture.encode(None)])
            for at in range(0, samples.shape[1], RATE // 10):
                frame = av.AudioFrame.from_ndarray(samples[:, at : at + RATE // 10].copy(), "fltp", layout)
                frame.rate, frame.pts = RATE, at
                out.mux(stream.encode(frame))
            out.mux(stream.encode(None))
        return path

    return save
