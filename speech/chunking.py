"""Cuts a stream of samples into the stretches that the model hears, without their long pauses.

Each frame goes to one stretch at most, and cuts fall in the quietest place, so no word is heard twice or
in halves. A cut depends only on the sound since the last, so a resumed run cuts where an unbroken one does.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from speech.audio import mix
from speech.evidence import FRAME, FRAME_RECORD, Seconds
from speech.recording import RATE, Samples

FRAME_SAMPLES = round(FRAME * RATE)
# In frames. The model mishears fewer words when it has about a minute around them.
SHORTEST, LONGEST, LAST = 650, 900, 400
LOOKAHEAD = 1500
LEEWAY = 40  # the room, each side of the middle, to find a pause in
MARGIN = 1  # kept on each side of any sound
# In dB.
SILENCE = -85
ABOVE_FLOOR, BELOW_PEAK, FAINT = 10, 25, 35
# A voice repeats itself 60 to 400 times a second.
PITCH_LAGS = slice(RATE // 2 // 400, RATE // 2 // 60)


@dataclass(frozen=True, eq=False)
class Stretch:
    samples: Samples  # mono, of the kept frames only; empty for silence
    frames: NDArray[np.void]
    start: Seconds
    end: Seconds


def cut_stretches(blocks: Iterable[Samples], start: Seconds = 0.0) -> Iterator[Stretch]:
    position = round(start / FRAME)
    blocks, pending = iter(blocks), np.empty((2, 0), np.float32)
    while True:
        while pending.shape[1] <= LOOKAHEAD * FRAME_SAMPLES and (block := next(blocks, None)) is not None:
            pending = np.concatenate([pending, block], axis=1)
        if not pending.size:
            return
        window = pending[:, : LOOKAHEAD * FRAME_SAMPLES]
        sides = np.pad(window, [(0, 0), (0, -window.shape[1] % FRAME_SAMPLES)]).reshape(2, -1, FRAME_SAMPLES)
        levels = loudness(np.diff(sides))
        mono = mix(sides)
        pitched = has_pitch(mono)
        sound = find_sound(levels[0], pitched) | find_sound(levels[1], pitched)
        kept = np.flatnonzero(moving_sum(sound, MARGIN))
        cut = choose_cut(levels.max(0), kept, is_last=window.size == pending.size)
        kept = kept[kept < cut]

        frames = np.zeros(len(kept), FRAME_RECORD)
        frames["position"] = position + kept
        frames["levels"] = np.rint(loudness(sides[:, kept])).T
        frames["voiced"] = (sound & pitched)[kept]
        used = min(cut * FRAME_SAMPLES, pending.shape[1])
        first = position * FRAME_SAMPLES
        yield Stretch(mono[kept].ravel(), frames, first / RATE, (first + used) / RATE)
        position, pending = position + cut, pending[:, used:]


def loudness(frames: Samples) -> NDArray[np.float32]:
    return 10 * np.log10(np.einsum("...i,...i->...", frames, frames) / FRAME_SAMPLES + 1e-12)


def find_sound(levels: NDArray[np.float32], pitched: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """A pause is far below the speech, so in noise everything is kept. So is a voice, however faint."""
    floor, peak = np.percentile(levels, [5, 95])
    audible = levels > max(min(floor + ABOVE_FLOOR, peak - BELOW_PEAK), SILENCE)
    return audible & (pitched | (levels > peak - FAINT))


def choose_cut(levels: NDArray[np.float32], kept: NDArray[np.intp], is_last: bool) -> int:
    if is_last and len(kept) <= LAST:
        return len(levels)
    if is_last:
        # The rest is halved, and halved again: no scrap is left without context, and cores finish together.
        first, last = kept[len(kept) // 2 - LEEWAY], kept[len(kept) // 2 + LEEWAY]
    else:
        last = kept[LONGEST] if len(kept) > LONGEST else len(levels) - 2
        first = min(kept[SHORTEST] if len(kept) > SHORTEST else last, last - SHORTEST // 2)
    return int(first + moving_sum(levels, 2)[first:last].argmin())


def moving_sum(values: np.ndarray, reach: int) -> NDArray[np.float64]:
    return np.convolve(values, np.ones(2 * reach + 1))[reach:-reach]


def has_pitch(frames: Samples) -> NDArray[np.bool_]:
    """Whether each frame resembles itself one period of a voice later. Half the rate is enough to tell."""
    spectrum = np.fft.rfft(frames[:, ::2] + frames[:, 1::2], 1024)
    spectrum[:, :10] = 0  # rumble and mains hum, below 80 Hz
    correlation = np.fft.irfft(spectrum.real**2 + spectrum.imag**2)
    return correlation[:, PITCH_LAGS].max(1) > 0.45 * correlation[:, 0]
