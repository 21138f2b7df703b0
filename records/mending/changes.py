"""The places where two texts differ, word by word as they were typed."""

from dataclasses import dataclass
from itertools import groupby

from rapidfuzz.distance import Levenshtein

from scoring.critical import critical_changes
from scoring.terms import Lexicon

CONTEXT = 4


@dataclass(frozen=True)
class Change:
    """`before` is the older text's words `old[0]:old[1]`, and `after` the newer's `new[0]:new[1]`."""

    before: str
    after: str
    left: str
    right: str
    old: tuple[int, int]
    new: tuple[int, int]
    # The kind of critical word that it touches, or "".
    critical: str

    @property
    def key(self) -> str:
        return f"{self.left} [{self.before}>{self.after}] {self.right}"

    @property
    def is_cosmetic(self) -> bool:
        """Whether only capitals, punctuation or spacing changed."""
        return not self.critical and _letters(self.before) == _letters(self.after)


def _letters(text: str) -> str:
    return "".join(character for character in text.casefold() if character.isalnum() or character == "_")


def bare(word: str) -> str:
    return word.rstrip(".,;:?!\"')").lstrip("\"'(").casefold()


def matches(old: list[str], new: list[str]) -> list[tuple[bool, range, range]]:
    """Runs of words that are the same in both, and the runs between them."""
    runs = []
    for same, group in groupby(
        Levenshtein.opcodes(old, new, score_hint=32), lambda step: step.tag == "equal"
    ):
        steps = list(group)
        first, last = steps[0], steps[-1]
        runs.append((same, range(first.src_start, last.src_end), range(first.dest_start, last.dest_end)))
    return runs


def find_changes(older: str, newer: str, lexicon: Lexicon, *, exact: bool = True) -> list[Change]:
    """Unless `exact`, capitals and the punctuation around a word make no difference."""
    old, new = older.split(), newer.split()
    changes = []
    for same, was, now in matches(old, new) if exact else matches([*map(bare, old)], [*map(bare, new)]):
        if same:
            continue
        before, after = " ".join(old[was.start : was.stop]), " ".join(new[now.start : now.stop])
        left, right = new[max(0, now.start - CONTEXT) : now.start], new[now.stop : now.stop + CONTEXT]
        # One word on each side lets "mm" be a unit and "folic acid" a drug.
        written, mended = (" ".join([*left[-1:], text, *right[:1]]) for text in (before, after))
        kind = next((error.kind for error in critical_changes(written, mended, lexicon)), "")
        changes.append(
            Change(
                before,
                after,
                " ".join(left),
                " ".join(right),
                (was.start, was.stop),
                (now.start, now.stop),
                kind,
            )
        )
    return changes
