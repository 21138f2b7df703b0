"""What the sound says about who is speaking: pauses, loudness, and the sides of a stereo recording."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from correction.consultations.chain import Floats, role_chances
from speech.evidence import FRAME, FRAME_RECORD, Evidence
from speech.words import Word

# A pause of so many seconds adds so many nats to a change of speaker.
PAUSES = ([0.0, 0.3, 0.5, 0.75, 1.1], [-5.0, -1.1, 0.6, 2.4, 3.5])
# Voices have their own sides if their balances lie this many dB apart, and each has this share of words.
APART, LEAST_SHARE = 6.0, 0.03
LANGUAGE_IN_STEREO = 0.2
SIDE, LOUDNESS = 8.0, 0.3  # the weight of each, in nats for a word


def add_sound(scores: Floats, words: Sequence[Word], kept: Sequence[int], evidence: Evidence) -> Floats:
    """`scores` are the language's, for the words that were `kept`."""
    pauses = np.array([0, *(after.start - before.end for before, after in pairwise(words))])
    longest = np.maximum.reduceat(pauses[: kept[-1] + 1], [0, *(at + 1 for at in kept[:-1])])
    change = 1 - np.eye(scores.shape[1], dtype=np.float32)
    scores = scores + np.interp(longest, *PAUSES).astype(np.float32)[:, None, None] * change
    levels, chances = word_levels([words[at] for at in kept], evidence), role_chances(scores)
    if (sides := _sides(levels)) is not None:
        return scores * LANGUAGE_IN_STEREO + _by_side(sides, chances)[:, None, :]
    return scores + _by_loudness(levels.max(axis=1), chances)[:, None, :]


def is_stereo(words: Sequence[Word], evidence: Evidence) -> bool:
    return _sides(word_levels(words, evidence)) is not None


def word_levels(words: Sequence[Word], evidence: Evidence) -> Floats:
    """How loud each word is at its loudest, on the left and the right."""
    frames = np.concatenate([np.zeros(1, FRAME_RECORD), *(chunk.frames for chunk in evidence.chunks)])
    # The recogniser marks a word a little after it begins.
    spans = np.searchsorted(frames["position"] * FRAME, [(w.start - FRAME, w.end - 2 * FRAME) for w in words])
    spans = np.minimum(spans, len(frames) - 1)
    return np.array([frames["levels"][a : max(a + 1, b)].max(axis=0) for a, b in spans], np.float32)


def _sides(levels: Floats) -> Floats | None:
    """From -1 for a word on the right to 1 for one on the left, if the words fall into two such groups."""
    balance = levels[:, 0] - levels[:, 1]
    right, left = np.quantile(balance, [LEAST_SHARE, 1 - LEAST_SHARE])
    if left - right < APART:
        return None
    sides = np.clip((2 * balance - left - right) / (left - right) * 2, -1, 1)
    return sides if np.mean(np.abs(sides) < 0.5) < 0.12 else None


def _by_side(sides: Floats, chances: Floats) -> Floats:
    """The language tells which side is the doctor's. Anyone but doctor and patient may be on either."""
    doctors = sides * np.sign((sides - sides.mean()) @ (chances[:, 0] - chances[:, 1]))
    added = np.zeros_like(chances)
    added[:, 0], added[:, 1] = SIDE * np.minimum(doctors, 0), SIDE * np.minimum(-doctors, 0)
    return added


def _by_loudness(loudness: Floats, chances: Floats) -> Floats:
    """One voice is usually nearer the microphone. Which, and by how much, is read from the recording."""
    means = (loudness @ chances + loudness.mean()) / (chances.sum(axis=0) + 1)
    squares = (loudness[:, None] - means) ** 2
    spread = (squares * chances).sum() / len(loudness) + 4
    return (-LOUDNESS * np.minimum(squares / spread, 8) / 2).astype(np.float32)
