"""Reads notes and transcripts alike into plain words, each with whether it is affirmed or denied."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cache, lru_cache
from pathlib import Path

from formatting.english.tables import FUNCTION_WORDS, MONTHS, Phrases, read_table, word_set
from scoring.dosage import is_number
from scoring.normaliser import normalise
from scoring.terms import Lexicon

DATA = Path(__file__).with_name("data")
STOP, COMMA, QUESTION = ".", ",", "?"
MARKS = re.compile(r"(?<!\b[a-zA-Z])(?<!\b[DM]r)(\.)(?!\S)|(,)(?!\d)|(\?)|[;!]|:(?!\d)")
ENDING = re.compile(r"(?<=\w{3})(?:ations?|ness|ments?|ings?|ied|ies|ed|es|(?<![su])s|ly|ion|e|y)$")
DENIALS = word_set(
    "no not non none nor neither never nothing nil nope nah uhuh without deny denies denied denying"
)
AGREEMENT = word_set("yes yeah yep yup sure sometimes occasionally definitely")
# These deny too, but may stand on either side of what they deny, or deny nothing.
SOFT_DENIALS = word_set(
    "negative normal unremarkable clear fine intact absent free unable stop stopped quit avoid less hardly "
    "resolved gone declined difficult hard except"
)
NEW_CLAUSE = word_set(
    "but however although though except because which while whereas so just only aside besides"
)
SUBJECTS = word_set("i he she we you they it there my your his her")
CONDITIONS = word_set("if whether unless should case")
SIDES = word_set("left right bilateral")
GRAMMAR = FUNCTION_WORDS | DENIALS | NEW_CLAUSE | SUBJECTS | CONDITIONS
IDIOMS = (["know"], ["sure"], ["only"], [COMMA])  # after which a "no" or "not" denies nothing
LONGEST_DENIAL = 14  # words


class Stance(Enum):
    AFFIRMED = "affirmed"
    DENIED = "denied"
    UNCLEAR = "unclear"


@dataclass
class Mention:
    word: str
    key: str  # the same for each form of a word, and empty for a word that says nothing alone
    stance: Stance = Stance.AFFIRMED
    is_drug: bool = False


def read_lines(name: str) -> list[str]:
    return [line for line in (DATA / name).read_text(encoding="utf-8").splitlines() if line[:1] not in "#"]


@cache
def empty_words() -> frozenset[str]:
    return GRAMMAR | word_set(" ".join(read_lines("empty-words.txt")))


@cache
def same_words() -> Phrases[list[str]]:
    lines = [[normalise(name) for name in line.split(", ")] for line in read_lines("same-words.txt")]
    drugs = [[normalise(name) for name in names.split(", ")] for names, *_ in read_table("drugs.tsv")]
    same = {" ".join(name): names[0] for names in drugs + lines for name in names[1:]}
    months = {month.lower(): [str(at)] for at, month in enumerate(MONTHS, 1) if month.lower() != "may"}
    return Phrases((months | same).items())


@lru_cache(maxsize=2**16)
def key_of(word: str) -> str:
    if is_number(word):
        digits = re.sub(r"\D+$", "", word)
        return digits.rstrip("0").rstrip(".") if "." in digits else digits
    if word in empty_words() or len(word) < 2:
        return ""
    return word if word in SIDES else re.sub(r"(.)\1$", r"\1", ENDING.sub("", word))


def mentions(text: str, lexicon: Lexicon) -> list[Mention]:
    """The text's words and marks, with the stance that the words before them give."""
    words = list(_plain(_words(text)))
    found = [Mention(word, key_of(word)) for word in words]
    for term in lexicon.find(words, only="drug"):
        for mention in found[term.start : term.end]:
            mention.is_drug = True
    for at, word in enumerate(words):
        if (word in DENIALS and words[at + 1 : at + 2] not in IDIOMS) or words[at : at + 2] == [
            "negative",
            "for",
        ]:
            for mention in found[at + 1 : _end_of_denial(words, at)]:
                mention.stance = Stance.DENIED
    return found


def _words(text: str) -> list[str]:
    words, done = [], 0
    for mark in MARKS.finditer(text):
        words += [*normalise(text[done : mark.start()]), mark[2] or mark[3] or STOP]
        done = mark.end()
    return words + normalise(text[done:])


def _plain(words: Sequence[str]) -> Iterator[str]:
    at = 0
    while at < len(words):
        same, at = same_words().match(words, at) or ([words[at]], at + 1)
        yield from same


def _end_of_denial(words: Sequence[str], cue: int) -> int:
    """A denial runs on through a list, and ends where a new clause begins."""
    if words[cue] == "non":
        return cue + 2
    for at in range(cue + 1, min(len(words), cue + LONGEST_DENIAL)):
        before, word, after = (*words[at - 1 : at + 2], "")[:3]
        new_subject = word in SUBJECTS and (before in (COMMA, "and") or (at == cue + 1 and before == "no"))
        new_verb = before == "and" and word in ("is", "has", "was", "reports", "will")
        turns = word in NEW_CLAUSE or (word == "some" and at > cue + 1)  # "no fever some chills"
        if word in (STOP, QUESTION) or turns or new_subject or new_verb:
            return at
        opens = word in ("i", "he", "she", "we") or (
            word in ("there", "you") and after in ("is", "are", "do")
        )
        if (opens and before not in ("that", "when", "think", "believe")) or word in ("okay", "alright"):
            return at
    return cue + LONGEST_DENIAL
