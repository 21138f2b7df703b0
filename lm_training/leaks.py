"""Finds training texts that are copies, or near copies, of tune and dev dictations.

Texts are compared by runs of their content words, which are the same in a transcript and in its report,
however the numbers were said and whether or not the punctuation was.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

from formatting.english.numbers import ORDINALS, SCALES, VALUES
from formatting.english.tables import COMMANDS, UNITS

RUN = 4
SHORTEST_WORD = 4
# One dictation can be in a corpus several times: transcript, report, archive copy, second upload.
# A run that is in more texts than that is a stock phrase, which it is right to learn.
MOST_COPIES = 6
# A near copy shares this much of the runs that are particular to the dictation, or nearly all of its runs.
PARTICULAR_SHARE = 0.3
LEAST_PARTICULAR = 5
WHOLE_SHARE = 0.9

_PHRASES = [
    *(said for ways in COMMANDS.values() for said in ways),
    *(said for u in UNITS for said in u.spoken),
]
WAYS_OF_SAYING = {
    *" ".join(_PHRASES).split(),
    *VALUES,
    *ORDINALS,
    *SCALES,
    "hundred",
    "point",
    "number",
    "over",
}

Run = tuple[str, ...]


def find_leaks(texts: Sequence[str], held_out: Sequence[str]) -> set[int]:
    """The indices of the leaking texts. Both sides are in spoken form."""
    if not held_out:
        return set()
    held_runs = [_runs(text) for text in held_out]
    holders: dict[Run, list[int]] = defaultdict(list)
    for index, runs in enumerate(held_runs):
        for run in runs:
            holders[run].append(index)
    copies = Counter({run: len(indices) for run, indices in holders.items()})
    sizes, shared = [], []
    for text in texts:
        runs = _runs(text)
        sizes.append(len(runs))
        shared.append([run for run in runs if run in holders])
        copies.update(shared[-1])
    particular = [sum(copies[run] <= MOST_COPIES for run in runs) for runs in held_runs]
    leaks = set()
    for index, (size, common) in enumerate(zip(sizes, shared, strict=True)):
        whole = Counter(holder for run in common for holder in holders[run])
        own = Counter(holder for run in common if copies[run] <= MOST_COPIES for holder in holders[run])
        if any(count >= WHOLE_SHARE * len(held_runs[holder]) for holder, count in whole.items()) or any(
            count >= max(LEAST_PARTICULAR, PARTICULAR_SHARE * min(particular[holder], size))
            for holder, count in own.items()
        ):
            leaks.add(index)
    return leaks


def _runs(text: str) -> set[Run]:
    """A text too short to have a run is one run itself."""
    words = [word for word in text.split() if len(word) >= SHORTEST_WORD and word not in WAYS_OF_SAYING]
    return set(zip(*(words[start:] for start in range(RUN)), strict=False)) or {tuple(words or text.split())}
