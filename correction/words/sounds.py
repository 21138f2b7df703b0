"""How alike two phrases sound, wherever their words are divided."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import groupby, pairwise, product

import numpy as np
from jellyfish import metaphone
from rapidfuzz.distance import Indel, Levenshtein
from rapidfuzz.process import cdist

from correction.words.tokens import keys

ALIKE = 0.5
LEAST_SHARED_LETTERS = 0.55
BATCH = 256
PIECE_SHAPES = ((1, 1), (2, 1), (1, 2), (2, 2), (3, 1), (1, 3), (4, 1))
MOST_CELLS = 200


@lru_cache(maxsize=2**17)
def sound(phrase: str) -> tuple[str, str]:
    letters = "".join(filter(str.isalnum, phrase.lower()))
    return letters, metaphone(letters)


def likeness(one: str, other: str) -> float:
    """From 0 to 1: the mean of how alike the letters are and how alike the consonants sound."""
    (letters, key), (other_letters, other_key) = sound(one), sound(other)
    if not letters or not other_letters:
        return 0.0
    return (
        Indel.normalized_similarity(letters, other_letters) + Indel.normalized_similarity(key, other_key)
    ) / 2


class SoundIndex:
    def __init__(self, words: Iterable[str]) -> None:
        self._words = list(words)

    @cached_property
    def _letters(self) -> list[str]:
        return [word.replace(" ", "").replace("'", "") for word in self._words]

    def closest(self, phrases: Sequence[str], count: int) -> dict[str, list[str]]:
        """Letters narrow the whole list down quickly, and sound then ranks what is left."""
        found: dict[str, list[str]] = {}
        for start in range(0, len(phrases), BATCH):
            batch = phrases[start : start + BATCH]
            table = cdist(
                [sound(phrase)[0] for phrase in batch],
                self._letters,
                scorer=Indel.normalized_similarity,
                score_cutoff=LEAST_SHARED_LETTERS,
            )
            for phrase, row in zip(batch, table, strict=True):
                near = np.flatnonzero(row)
                words = (self._words[at] for at in near[np.argsort(-row[near], kind="stable")[: 3 * count]])
                ranked = sorted((-likeness(phrase, word), word) for word in words if word != phrase)
                found[phrase] = [word for score, word in ranked[:count] if -score >= ALIKE]
        return found


def divide(old: Sequence[str], new: Sequence[str]) -> list[tuple[slice, slice]]:
    """Cuts two runs of words into the smallest pieces that sound alike, and the stretches between them."""
    if len(old) * len(new) > MOST_CELLS:
        return [(slice(0, len(old)), slice(0, len(new)))]
    # For each pair of prefixes: the best score, and the pieces that earn it.
    table: dict[tuple[int, int], tuple[float, list[tuple[slice, slice]]]] = {}
    for last, end in product(range(len(old) + 1), range(len(new) + 1)):
        options = [table[cell] for cell in ((last - 1, end), (last, end - 1)) if cell in table]
        for taken, given in PIECE_SHAPES:
            if earlier := table.get((last - taken, end - given)):
                piece = slice(last - taken, last), slice(end - given, end)
                one, other = "".join(old[piece[0]]), "".join(new[piece[1]])
                worth = (likeness(one, other) - 0.4) * (len(one) + len(other)) - 0.2 * (taken + given - 2)
                options.append((earlier[0] + worth, [*earlier[1], piece]))
        table[last, end] = max(options, key=lambda option: option[0], default=(0.0, []))
    cuts = {(0, 0), (len(old), len(new))}
    for left, right in table[len(old), len(new)][1]:
        cuts |= {(left.start, right.start), (left.stop, right.stop)}
    return [(slice(first, last), slice(start, end)) for (first, start), (last, end) in pairwise(sorted(cuts))]


def differences(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int, slice]]:
    """Each span of `old` that changes, as small as its sounds allow, and what of `new` it becomes."""
    steps = Levenshtein.opcodes(
        [keys(word) or word for word in old], [keys(word) or word for word in new], score_hint=64
    )
    for equal, group in groupby(steps, lambda step: step.tag == "equal"):
        run = list(group)
        first, start = run[0].src_start, run[0].dest_start
        for left, right in (
            () if equal else divide(old[first : run[-1].src_end], new[start : run[-1].dest_end])
        ):
            yield first + left.start, first + left.stop, slice(start + right.start, start + right.stop)
