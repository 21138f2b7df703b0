"""The tables under data/, which both directions share."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

DATA = Path(__file__).with_name("data")
MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October",
    "November", "December",
)  # fmt: skip
BLANK = "___"
Value = TypeVar("Value")


def read_table(name: str) -> list[list[str]]:
    lines = (DATA / name).read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("# ")]


@cache
def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def read_list(name: str) -> list[str]:
    return [entry for (line,) in read_table(name) for entry in line.split(", ")]


class Phrases(Generic[Value]):
    """Finds the longest of many phrases at a place, in a time that does not grow with their number."""

    def __init__(self, entries: Iterable[tuple[str, Value]]) -> None:
        self.values = dict(entries)
        self.longest: dict[str, int] = {}
        for phrase in self.values:
            first = phrase.partition(" ")[0]
            self.longest[first] = max(self.longest.get(first, 0), phrase.count(" ") + 1)

    def match(self, words: Sequence[str], start: int) -> tuple[Value, int] | None:
        """Gives the phrase's value and the index after it."""
        if start < len(words) and words[start] in self.longest:
            for end in range(min(len(words), start + self.longest[words[start]]), start, -1):
                if (phrase := " ".join(words[start:end])) in self.values:
                    return self.values[phrase], end
        return None


class Unit(NamedTuple):
    written: str
    kind: str  # dose, measure, size, word or time
    spoken: list[str]
    aliases: list[str]


class Heading(NamedTuple):
    level: str  # A section of a report, or a part of an examination.
    meaning: str  # The same for all the names of one section.


UNITS = [
    Unit(written, kind, spoken.split(", "), aliases[0].split(", ") if aliases else [])
    for written, kind, spoken, *aliases in read_table("units.tsv")
]
COMMANDS = {mark: spoken.split(", ") for mark, spoken in read_table("commands.tsv")}
WORD_CLASSES = {
    word: name for name, words in reversed(read_table("word-classes.tsv")) for word in words.split()
}
HEADINGS = {
    name: Heading(level, names.partition(", ")[0])
    for level, names in read_table("headings.tsv")
    for name in names.split(", ")
}
# Each drug's name, generic or brand, with the amount in mg above which a dose is flagged.
DRUGS = {
    name: float(limit[0]) if limit else float("inf")
    for names, *limit in read_table("drugs.tsv")
    for name in names.split(", ")
}
DRUG_NAMES = frozenset(name.lower() for name in DRUGS)
UNIT_WORDS = frozenset(
    {spoken for unit in UNITS for spoken in (*unit.spoken, unit.written) if " " not in spoken} | {"percent"}
)
UNIT_SYMBOLS = frozenset(unit.written for unit in UNITS if unit.kind in ("dose", "measure"))
DOSE_UNITS = frozenset(spoken for unit in UNITS if unit.kind == "dose" for spoken in unit.spoken)
DOSE_FORMS = word_set(
    "tablet tablets tab capsule capsules cap caps pill pills caplet caplets patch patches vial vials dose "
    "doses injection injections suppository suppositories bag bags"
)
NEGATIONS = word_set(
    "no not non none never neither nor without denies denied deny denying negative absent cannot "
    "unable can't won't don't doesn't didn't isn't wasn't aren't weren't hasn't haven't hadn't "
    "couldn't shouldn't"
)
SIDES = frozenset({"left", "right", "bilateral", "bilaterally", "both"})


def words_of(*classes: str) -> frozenset[str]:
    return frozenset(word for word, name in WORD_CLASSES.items() if name in classes)


DETERMINERS = words_of("article", "the", "determiner", "possessive")
PREPOSITIONS = words_of("of", "to", "preposition", "opener")
FINITE_VERBS = words_of("be", "auxiliary", "verb")
# No sentence ends with one of these.
LEADING_WORDS = words_of("article", "the", "of", "and", "or", "but", "subordinator") | word_set(
    "his their my our your its he she we i they with from into per"
)
FUNCTION_WORDS = (
    DETERMINERS
    | PREPOSITIONS
    | FINITE_VERBS
    | LEADING_WORDS
    | words_of("subject", "it", "object", "relative", "negation", "linker", "adverb", "time", "participle")
)


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for the phrases, longest first."""
    return f"(?:{'|'.join(sorted(map(re.escape, phrases), key=lambda phrase: (-len(phrase), phrase)))})"
