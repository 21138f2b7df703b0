"""Interpolated modified Kneser-Ney estimation (Chen and Goodman), as KenLM's lmplz does it."""

from collections.abc import Sequence

import numpy as np

from lm_training.estimation.ngrams import BEGIN, Level

# For counts of 0, 1, 2 and more, where a text is too small or too repetitive to give its own.
FALLBACK_DISCOUNTS = np.array([0.0, 0.5, 1.0, 1.5])


def probabilities(levels: Sequence[Level], text: int) -> list[np.ndarray]:
    """The probability under one text's model of every n-gram in the index, whether it has it or not."""
    lower = np.array([1 / (len(levels[0]) - 1)], dtype=np.float32)  # uniform: anything but BEGIN can follow
    found = []
    for length, level in enumerate(levels, start=1):
        counts = _adjusted_counts(levels, length, text)
        taken = _discounts(counts)[np.minimum(counts, 3)]
        totals = np.bincount(level.prefix, counts, minlength=len(lower))
        left_over = np.bincount(level.prefix, taken, minlength=len(lower))
        unseen = totals == 0
        totals[unseen] = left_over[unseen] = 1
        lower = (
            (counts - taken + left_over[level.prefix] * lower[level.suffix]) / totals[level.prefix]
        ).astype(np.float32)
        found.append(lower)
    return found


def _adjusted_counts(levels: Sequence[Level], length: int, text: int) -> np.ndarray:
    """A shorter n-gram counts once for each token seen before it, unless none can be."""
    level = levels[length - 1]
    if length == len(levels):
        return level.counts[text]
    longer = levels[length]
    counts = np.bincount(longer.suffix[longer.counts[text] > 0], minlength=len(level)).astype(np.int32)
    return np.where(level.first == BEGIN, level.counts[text], counts) if length > 1 else counts


def _discounts(counts: np.ndarray) -> np.ndarray:
    seen = np.bincount(np.minimum(counts, 5), minlength=6)
    if not seen[1:4].all():
        return FALLBACK_DISCOUNTS
    times = np.arange(1, 4)
    discounts = times - (times + 1) * seen[1] / (seen[1] + 2 * seen[2]) * seen[2:5] / seen[1:4]
    return np.r_[0.0, discounts] if (discounts > 0).all() else FALLBACK_DISCOUNTS
