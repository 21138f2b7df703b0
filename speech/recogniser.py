"""Listens to a recording once, and returns the evidence."""

import hashlib
import os
import tempfile
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from speech.audio import check, read
from speech.chunking import Stretch, cut_stretches
from speech.evidence import Chunk, Evidence, Seconds, quantise
from speech.features import log_mel
from speech.model import Model
from speech.recording import AudioError, Samples

SLICE: Seconds = 60.0
MOST_THREADS = 4  # each takes about 100 MB, and four hours must fit in 2 GB
Progress = Callable[[float], object]  # takes the fraction that is done


class Recogniser:
    def __init__(self, model: Model, threads: int) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False
        self.model_id, self.threads = model.id, threads
        self.session = onnxruntime.InferenceSession(model.prepare(), options, ["CPUExecutionProvider"])
        self.bands = self.session.get_inputs()[0].shape[1]

    def listen(self, path: Path, password: str = "") -> Evidence:
        check(path, password)
        return Evidence.join(self.listen_in_slices(path, password=password))

    def listen_in_slices(
        self, path: Path, start: Seconds = 0.0, password: str = ""
    ) -> Generator[Evidence, None, None]:
        """About a minute at a time. Starting again from any slice's end gives the same slices as going on."""
        parts = []
        for _, part in self.hear_all([read(path, password, start)], start):
            parts.append(part)
            if part.end - parts[0].start >= SLICE:
                yield Evidence.join(parts)
                parts = []
        if parts:
            yield Evidence.join(parts)

    def hear_all(
        self, recordings: Iterable[Iterable[Samples]], start: Seconds = 0.0
    ) -> Iterator[tuple[int, Evidence]]:
        """Each stretch's evidence in order, with its recording's index. Each core hears one stretch."""
        pool = ThreadPoolExecutor(self.threads)
        waiting: deque[Future[tuple[int, Evidence]]] = deque()
        try:
            for index, blocks in enumerate(recordings):
                for stretch in cut_stretches(blocks, start):
                    waiting.append(pool.submit(self.hear, index, stretch))
                    if len(waiting) > 2 * self.threads:
                        yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)

    def hear(self, index: int, stretch: Stretch) -> tuple[int, Evidence]:
        chunks = []
        if len(stretch.frames):
            (log_probs,) = self.session.run(None, {"features": log_mel(stretch.samples, self.bands)})
            chunks.append(Chunk(quantise(log_probs), stretch.frames))
        return index, Evidence(self.model_id, stretch.end - stretch.start, tuple(chunks), stretch.start)


@cache
def load_recogniser() -> Recogniser:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    threads = int(os.environ.get("DICTALOOP_THREADS") or min(cores, MOST_THREADS))
    return Recogniser(Model.configured(), threads)


def listen(path: Path, password: str = "", scores: Path | None = None) -> Evidence:
    (evidence,) = listen_to_all([path], password, scores)
    return evidence


def listen_to_all(
    paths: Sequence[Path], password: str = "", scores: Path | None = None, progress: Progress | None = None
) -> Iterator[Evidence]:
    """Each file's evidence in turn, with no core idle between files.

    With `scores`, a folder, each recording is heard only once, and the model is loaded only if it is needed.
    """
    places = [stored_scores(path, scores) if scores else None for path in paths]
    known = [place is not None and place.exists() for place in places]
    fresh = hear_files(
        [path for path, is_known in zip(paths, known, strict=True) if not is_known], password, progress
    )
    for place, is_known in zip(places, known, strict=True):
        if place and is_known:
            evidence = Evidence.from_bytes(place.read_bytes())
        else:
            evidence = next(fresh)
            if place:
                store(evidence, place)
        yield evidence


def hear_files(paths: list[Path], password: str, progress: Progress | None) -> Iterator[Evidence]:
    """Checks all the files first, so that a bad one is named at once."""

    def read_by_name(path: Path) -> Iterator[Samples]:
        with naming(path):
            yield from read(path, password)

    done = total = 0.0
    for path in paths:
        with naming(path):
            total += check(path, password).duration
    for _, heard in groupby(load_recogniser().hear_all(map(read_by_name, paths)), itemgetter(0)):
        parts = []
        for _, part in heard:
            parts.append(part)
            done += part.duration
            if progress:
                progress(done / max(total, done))
        yield Evidence.join(parts)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    try:
        yield
    except AudioError as error:
        raise AudioError(f"{path}: {error}") from error


def store(evidence: Evidence, place: Path) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=place.parent, delete=False) as unfinished:
        unfinished.write(evidence.to_bytes())
    Path(unfinished.name).replace(place)


def stored_scores(path: Path, scores: Path) -> Path:
    with Path(path).open("rb") as audio:
        checksum = hashlib.file_digest(audio, "sha256").hexdigest()
    return Path(scores) / Model.configured().id / f"{checksum}.npz"
