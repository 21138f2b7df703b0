"""What the model sees around a word: hashed n-grams of words and of word classes."""

import re
from collections.abc import Sequence
from functools import lru_cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from formatting.english.numbers import ONES
from formatting.english.tables import DRUG_NAMES, FINITE_VERBS, UNIT_WORDS, WORD_CLASSES, Phrases

Features = NDArray[np.uint32]
EDGE = "<edge>"
ENDINGS = re.compile(r"(ed|ing|ly|ion|ia|sis|itis|ness|ment|omy|al|ic|ive|ous|ar|ry|ble|ate|ine|s)$")
SMALL_NUMBERS = {form: "<small>" for value in range(2, 10) for form in (str(value), ONES[value])}
KEYS = SMALL_NUMBERS | {"1": "one", "0": "zero"}
# A template names columns with their offsets from the word: w word, c class, s last letters; u and v distance
# to the verb before and after, a to the next "and"; o the clause's opener; b and e a heading's two ends.
HABIT_TEMPLATES = (
    "w0, w-1, w1, w2, w-2, w-1 w0, w0 w1, w1 w2, w-1 w0 w1, w0 w1 w2, w-2 w-1 w0, c-1 c0, c0 c1, c0 c1 c2, "
    "c-1 w0, w0 c1, c-1 w0 w1, w0 w1 c2, c-1 c0 c1 c2"
)
GAP_TEMPLATES = (
    "w-2, w-1, w0, w1, w2, w3, w-2 w-1, w-1 w0, w0 w1, w1 w2, w2 w3, w-1 w0 w1, w0 w1 w2, w1 w2 w3, "
    "w-2 w-1 w0, c0, c1, c0 c1, c1 c2, c-1 c0, c-1 c0 c1, c0 c1 c2, c1 c2 c3, c1 c2 c3 c4, c-2 c-1 c0, "
    "c-1 c0 c1 c2, w0 c1, c0 w1, w0 c1 c2, c0 w1 c2, c-1 w0 c1, s0, s1, v1 c1, v1 u0, u0 c1, v1 c0 c1, "
    "a1 c0 c1, o0 c1, o0 u0 v1, e0, e0 c1, b1, b1 c0, e0 w0"
)
CLAUSE_OPENERS = ("opener", "subordinator", "relative", "negation")


@lru_cache(maxsize=100_000)
def key_of(text: str) -> str:
    """The same for a word in any case, and for numbers of one shape."""
    word = text.lower()
    return KEYS.get(word) or re.sub(r"\d+(?:[.,]\d+)*", "9", word)


def class_of(key: str) -> str:
    if key in WORD_CLASSES:
        return WORD_CLASSES[key]
    if key in ("<small>", "one", "zero") or key[:1].isdigit():
        return "number"
    if key in UNIT_WORDS or key in DRUG_NAMES:
        return "unit" if key in UNIT_WORDS else "drug"
    if not key.replace("'", "").isalpha():
        return "dotted" if "." in key[1:] else key
    ending = ENDINGS.search(key)
    return f"-{ending[0]}" if ending and len(key) > 4 else "word"


@lru_cache(maxsize=100_000)
def describe(key: str) -> tuple[int, ...]:
    name = class_of(key)
    hashes = (crc32(text.encode(errors="replace")) for text in (key, name, key[-3:]))
    opener = CLAUSE_OPENERS.index(name) + 1 if name in CLAUSE_OPENERS else 0
    return *hashes, key in FINITE_VERBS, name in ("and", "or"), opener


def columns_of(keys: Sequence[str]) -> Features:
    numbers: dict[str, int] = {}
    rows = [numbers.setdefault(key, len(numbers)) for key in keys]
    return np.array([describe(key) for key in numbers], dtype=np.uint32).reshape(-1, 6)[rows].T


def distance_back(marked: Features, most: int) -> Features:
    places = np.arange(len(marked))
    return np.minimum(places - np.maximum.accumulate(np.where(marked, places, -most)), most).astype(np.uint32)


def combine(columns: dict[str, Features], templates: str, rows: NDArray[np.intp]) -> Features:
    padded = {
        name: np.pad(column, 4, constant_values=describe(EDGE)["wcs".find(name)])
        for name, column in columns.items()
    }
    parts = set(templates.replace(",", "").split())
    shifted = {part: padded[part[0]][rows + 4 + int(part[1:])] for part in parts}
    features = np.empty((templates.count(",") + 1, len(rows)), dtype=np.uint32)
    for number, template in enumerate(templates.split(", ")):
        mixed = np.full(len(rows), number + 1, dtype=np.uint32)
        for part in template.split():
            mixed = (mixed * np.uint32(0x9E3779B1) + shifted[part]) * np.uint32(0x85EBCA6B)
            mixed ^= mixed >> 15
        features[number] = mixed
    return features.T


def habit_features(keys: Sequence[str], rows: Sequence[int]) -> Features:
    """For choices about one word, in a stream that holds the punctuation."""
    words, classes, *_ = columns_of(keys)
    return combine({"w": words, "c": classes}, HABIT_TEMPLATES, np.array(rows, dtype=np.intp))


def gap_features(keys: Sequence[str], headings: Phrases[int]) -> Features:
    """For the mark after each word, in a stream that holds none."""
    words, classes, endings, verbs, conjunctions, openers = columns_of(keys)
    begins, ends = np.zeros((2, len(keys)), dtype=np.uint32)
    done = 0
    for index, key in enumerate(keys):
        if key in headings.longest and index >= done and (heading := headings.match(keys, index)):
            done = heading[1]
            begins[index] = ends[done - 1] = heading[0] * 2 + (done - index > 1)
    since_opener = distance_back(openers, 12)
    last_opener = openers[np.maximum(np.arange(len(keys)) - since_opener, 0)]
    columns = {
        "w": words, "c": classes, "s": endings, "b": begins, "e": ends,
        "u": distance_back(verbs, 12) // 2,
        "v": distance_back(verbs[::-1], 7)[::-1],
        "a": distance_back(conjunctions[::-1], 6)[::-1],
        "o": np.where(since_opener < 12, last_opener * 8 + since_opener // 3, 0).astype(np.uint32),
    }  # fmt: skip
    return combine(columns, GAP_TEMPLATES, np.arange(len(keys)))
