"""What the recogniser heard, in the form that is stored: every later step works from this alone."""

import io
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Self

import numpy as np
from numpy.typing import NDArray

from speech.pieces import BLANK

Seconds = float
FRAME: Seconds = 0.08
FORMAT = 1

# One byte for each log-probability, on a square law: fine near certainty, coarser towards the floor.
FLOOR = -40.0
LOG_PROBS = (FLOOR * (np.arange(256) / 255) ** 2).astype(np.float32)

FRAME_RECORD = np.dtype([("position", "<u4"), ("voiced", "?"), ("levels", "i1", 2)])


def quantise(log_probs: NDArray[np.floating]) -> NDArray[np.uint8]:
    return np.rint(255 * np.sqrt(np.clip(log_probs / FLOOR, 0, 1))).astype(np.uint8)


@dataclass(frozen=True, eq=False)
class Chunk:
    """One stretch that the model heard at once. Long pauses are left out, so frames may skip in time."""

    scores: NDArray[np.uint8]  # [frames, pieces + blank]
    frames: NDArray[np.void]  # one FRAME_RECORD for each row of scores

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, rows: slice) -> "Chunk":
        return Chunk(self.scores[rows], self.frames[rows])

    @property
    def log_probs(self) -> NDArray[np.float32]:
        return LOG_PROBS.take(self.scores)

    @property
    def times(self) -> NDArray[np.float64]:
        """When each frame starts in the recording."""
        return self.frames["position"] * FRAME

    @property
    def voiced(self) -> NDArray[np.bool_]:
        """Whether each frame sounds like a voice, whatever the model made of it."""
        return self.frames["voiced"]

    @property
    def levels(self) -> NDArray[np.int8]:
        """Each frame's loudness on the left and the right, in dB of full scale. Equal for mono."""
        return self.frames["levels"]

    @property
    def start(self) -> Seconds:
        return int(self.frames["position"][0]) * FRAME

    @property
    def end(self) -> Seconds:
        return (int(self.frames["position"][-1]) + 1) * FRAME


@dataclass(frozen=True, eq=False)
class Evidence:
    """Covers `duration` seconds from `start`. All times count from the beginning of the recording."""

    model_id: str
    duration: Seconds
    chunks: tuple[Chunk, ...]
    start: Seconds = 0.0

    @property
    def end(self) -> Seconds:
        return self.start + self.duration

    def between(self, start: Seconds, end: Seconds) -> "Evidence":
        """The frames whose middle lies in the span, at their own times. See `from_zero`."""
        start = min(max(start, self.start), self.end)
        end = max(start, min(end, self.end))
        first = bisect_right(self.chunks, start, key=attrgetter("end"))
        last = bisect_left(self.chunks, end, key=attrgetter("start"))
        parts = (
            c[slice(*np.searchsorted(c.times + FRAME / 2, [start, end]))] for c in self.chunks[first:last]
        )
        return Evidence(self.model_id, end - start, tuple(part for part in parts if len(part)), start)

    def from_zero(self) -> "Evidence":
        """The same span as a recording of its own, to the nearest frame."""
        first = int(np.ceil(self.start / FRAME - 0.5 - 1e-6))
        chunks = tuple(Chunk(chunk.scores, chunk.frames.copy()) for chunk in self.chunks)
        for chunk in chunks:
            chunk.frames["position"] -= first
        return replace(self, start=0.0, chunks=chunks)

    def as_one_chunk(self) -> Chunk:
        scores = [np.empty((0, BLANK + 1), np.uint8), *(chunk.scores for chunk in self.chunks)]
        frames = [np.empty(0, FRAME_RECORD), *(chunk.frames for chunk in self.chunks)]
        return Chunk(np.concatenate(scores), np.concatenate(frames))

    def to_bytes(self) -> bytes:
        out, whole = io.BytesIO(), self.as_one_chunk()
        np.savez_compressed(
            out,
            format=FORMAT,
            model_id=self.model_id,
            span=[self.start, self.duration],
            lengths=np.array([len(chunk) for chunk in self.chunks], int),
            scores=whole.scores,
            frames=whole.frames,
        )
        return out.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with np.load(io.BytesIO(data)) as stored:
            if stored["format"] != FORMAT:
                raise ValueError(f"these scores are stored in format {stored['format']}, not {FORMAT}")
            whole, lengths = Chunk(stored["scores"], stored["frames"]), stored["lengths"]
            chunks = tuple(whole[end - n : end] for n, end in zip(lengths, lengths.cumsum(), strict=True))
            start, duration = stored["span"].tolist()
            return cls(str(stored["model_id"]), duration, chunks, start)

    @classmethod
    def join(cls, parts: Iterable["Evidence"]) -> Self:
        """Joins the slices of one recording, given in order."""
        slices = list(parts)
        first, last = slices[0], slices[-1]
        chunks = tuple(chunk for part in slices for chunk in part.chunks)
        return cls(first.model_id, last.end - first.start, chunks, first.start)
