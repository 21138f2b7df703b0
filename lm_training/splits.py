"""Which of train, tune and dev a new dictation joins."""

import math
from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Tally:
    recordings: int = 0
    words: int = 0


@dataclass(frozen=True)
class Minimum:
    """The smallest dev set on which the gate may deploy."""

    recordings: int = 5
    words: int = 1000

    def lack(self, dev: Tally) -> str:
        """Why this dev set is too small, if it is. An empty one always is."""
        if dev.recordings >= max(self.recordings, 1) and dev.words >= self.words:
            return ""
        return (
            f"The dev set is too small to judge by: it has {dev.recordings} of the {self.recordings} "
            f"recordings and {dev.words:,} of the {self.words:,} words that are needed."
        )


# What each split needs before a first cycle, in minimum dev sets. Ties go to the earlier one.
FIRST_NEEDS = {"train": 1.0, "dev": 1.0, "tune": 0.5}
# From then on each takes its share of the recordings, and tune and dev stop at this many times their need.
SHARES = {"train": 0.8, "dev": 0.13, "tune": 0.07}
FULL = 20


def choose_split(counts: Mapping[str, Tally], minimum: Minimum) -> str:
    """Fills all three side by side until a first cycle can run, then mostly train."""
    filled = {split: _filled(counts, split, minimum) for split in FIRST_NEEDS}
    emptiest = min(filled, key=filled.__getitem__)
    if filled[emptiest] < 1:
        return emptiest
    open_splits = [split for split in SHARES if split == "train" or filled[split] < FULL]
    return min(open_splits, key=lambda split: counts.get(split, Tally()).recordings / SHARES[split])


def shortfall(counts: Mapping[str, Tally], minimum: Minimum) -> int:
    """How many more recordings, of the usual length so far, a first cycle needs."""
    recordings = sum(tally.recordings for tally in counts.values())
    words = sum(tally.words for tally in counts.values())
    usual = words / recordings if words else minimum.words / max(minimum.recordings, 1)
    needed = 0
    for split, need in FIRST_NEEDS.items():
        tally = counts.get(split, Tally())
        by_words = (need * minimum.words - tally.words) / max(usual, 1)
        needed += math.ceil(max(need * minimum.recordings - tally.recordings, by_words, 0))
    return needed


def _filled(counts: Mapping[str, Tally], split: str, minimum: Minimum) -> float:
    tally = counts.get(split, Tally())
    least = min(tally.recordings / max(minimum.recordings, 1), tally.words / max(minimum.words, 1))
    return least / FIRST_NEEDS[split]
