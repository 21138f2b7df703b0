"""Runs one peer of benchmarks/recognition.py, in an environment that has faster-whisper and transformers.

Takes a path on each line of standard input, and answers with a line of JSON: the text and the seconds taken.
"""

import json
import sys
import time
from collections.abc import Callable

import numpy as np

RATE = 16_000
CHUNK = 30  # seconds at most, with no overlap


def load_whisper(model: str, threads: int) -> Callable[[str], str]:
    from faster_whisper import BatchedInferencePipeline, WhisperModel

    pipeline = BatchedInferencePipeline(WhisperModel(model, "cpu", compute_type="int8", cpu_threads=threads))

    def transcribe(audio: str) -> str:
        segments, _ = pipeline.transcribe(audio, language="en", beam_size=1, batch_size=8)
        return " ".join(segment.text for segment in segments)

    return transcribe


def load_transformers(model: str, threads: int) -> Callable[[str], str]:
    """Hears a recording in plain chunks or, from an .npz file, the very stretches that Dictaloop cut."""
    import torch
    from faster_whisper import decode_audio
    from transformers import AutoProcessor, ParakeetForCTC

    torch.set_num_threads(threads)
    processor = AutoProcessor.from_pretrained(model)
    network = ParakeetForCTC.from_pretrained(model, dtype=torch.float32)

    def transcribe(path: str) -> str:
        if path.endswith(".npz"):
            chunks = list(np.load(path).values())
        else:
            samples = decode_audio(path, RATE)
            chunks = np.array_split(samples, len(samples) // (CHUNK * RATE) + 1)
        inputs = (processor(each, sampling_rate=RATE, return_tensors="pt") for each in chunks)
        return " ".join(processor.batch_decode(network.generate(**each))[0] for each in inputs)

    return transcribe


def main() -> None:
    peer, model, threads = sys.argv[1:]
    transcribe = {"whisper": load_whisper, "transformers": load_transformers}[peer](model, int(threads))
    for line in sys.stdin:
        began = time.perf_counter()
        text = transcribe(line.rstrip("\n"))
        print(json.dumps({"text": text, "seconds": time.perf_counter() - began}), flush=True)


if __name__ == "__main__":
    main()
