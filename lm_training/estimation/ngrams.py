"""Counts the n-grams of several texts in one index, so that their models can be mixed entry by entry."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

# Every vocabulary starts with KenLM's three special tokens.
SPECIALS = ("<unk>", "<s>", "</s>")
UNKNOWN, BEGIN, END = range(3)


@dataclass(frozen=True)
class Level:
    """The distinct n-grams of one length. `prefix` and `suffix` index the level below."""

    first: np.ndarray  # the first token
    prefix: np.ndarray  # the n-gram without its last token
    suffix: np.ndarray  # the n-gram without its first token
    counts: np.ndarray  # [text, n-gram]

    def __len__(self) -> int:
        return len(self.first)


def count_ngrams(texts: Sequence[np.ndarray], vocabulary_size: int, order: int) -> list[Level]:
    """Each text is a run of sentences, each from BEGIN to END. A unigram's index is its token."""
    tokens = np.concatenate(texts, dtype=np.int32)
    bounds = np.cumsum([len(text) for text in texts])[:-1]

    def tally(ending_at: np.ndarray, size: int) -> np.ndarray:
        parts = np.split(ending_at, bounds)
        return np.array([np.bincount(part[part >= 0], minlength=size) for part in parts], dtype=np.int32)

    root = np.zeros(vocabulary_size, dtype=np.int32)
    levels = [Level(np.arange(vocabulary_size, dtype=np.int32), root, root, tally(tokens, vocabulary_size))]
    ending_at = tokens  # the index of the n-gram that ends at each position, or -1 if none fits there
    for _ in range(1, order):
        positions = np.flatnonzero((ending_at[:-1] >= 0) & (tokens[1:] != BEGIN)).astype(np.int32) + 1
        keys = ending_at[positions - 1].astype(np.int64) * vocabulary_size + tokens[positions]
        by_key = np.argsort(keys)
        keys, positions = keys[by_key], positions[by_key]
        is_new = np.ones(len(keys), dtype=bool)
        is_new[1:] = keys[1:] != keys[:-1]
        del keys, by_key
        examples = positions[is_new]
        prefix, suffix = ending_at[examples - 1], ending_at[examples]
        ending_at = np.full(len(tokens), -1, dtype=np.int32)
        ending_at[positions] = np.cumsum(is_new, dtype=np.int32) - 1
        levels.append(Level(levels[-1].first[prefix], prefix, suffix, tally(ending_at, len(examples))))
    return levels
