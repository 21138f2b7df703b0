"""Words as they are compared, whatever an engine's habits of spelling and punctuation, and the way back."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from scoring.normaliser import normalise

EDGES = re.compile(r"^[^\w%]+|[^\w%]+$")
CLOSING = re.compile(r"[.,;:?!]*$")


class Token(NamedTuple):
    """One normalised word. A hesitation has none, and "I've" has two."""

    key: str
    at: int  # the word that it came from
    word: str


@lru_cache(maxsize=2**16)
def keys(word: str) -> tuple[str, ...]:
    found = tuple(normalise(word))
    # The normaliser joins these two, which it cannot do for one word at a time.
    return ("all", "right") if found == ("alright",) else found


def keys_of(words: Iterable[str]) -> list[str]:
    return [key for word in words for key in keys(word)]


def tokenise(words: Sequence[str]) -> list[Token]:
    return [Token(key, at, word) for at, word in enumerate(words) for key in keys(word)]


@lru_cache(maxsize=2**16)
def bare(word: str) -> str:
    return EDGES.sub("", word.lower().replace("’", "'"))


def spell(tokens: Sequence[Token]) -> list[str]:
    """Each word as its engine wrote it, where all of its tokens are there."""
    words = []
    at = 0
    while at < len(tokens):
        own = keys(tokens[at].word)
        whole = own == tuple(token.key for token in tokens[at : at + len(own)])
        words.append(tokens[at].word if whole else tokens[at].key)
        at += len(own) if whole else 1
    return words


def dressed_as(before: str, after: str) -> str:
    """Bare words with the capital and the closing punctuation of those that they replace."""
    closing = CLOSING.search(before)
    if not after or not closing:
        return after
    return (after[0].upper() if before[:1].isupper() else after[0]) + after[1:] + closing[0]
