"""Writes KenLM's binary "probing" format (version 5), which kenlm maps into memory with no parsing.

The file is a header, a hash table of the vocabulary, an array of unigrams, a hash table for each longer
order, and the vocabulary's strings.
"""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

MAGIC = b"mmap lm http://kheafield.com/code format version 5\n"
BUCKETS_PER_ENTRY = 1.5

WORD = np.dtype([("key", "<u8"), ("index", "<u4")])
UNIGRAM = np.dtype([("probability", "<f4"), ("backoff", "<f4")])
MIDDLE = np.dtype([("key", "<u8"), ("probability", "<f4"), ("backoff", "<f4")])
LONGEST = np.dtype([("key", "<u8"), ("probability", "<f4")])


@dataclass(frozen=True)
class Table:
    """The n-grams of one length. `prefix` and `suffix` index the table before."""

    first: np.ndarray
    prefix: np.ndarray
    suffix: np.ndarray
    probabilities: np.ndarray
    backoffs: np.ndarray


def write_model(tables: Sequence[Table], vocabulary: Sequence[str], out: Path) -> None:
    with out.open("wb") as file:
        header = struct.pack("<56s3f3IQ", MAGIC, 0, 1, -0.5, 1, 2**32 - 1, 0, 1)
        header += struct.pack("<B3xfI?3xI", len(tables), BUCKETS_PER_ENTRY, 0, True, 0)
        header += struct.pack(f"<{len(tables)}Q", *(len(table.first) for table in tables))
        file.write(header + bytes(-len(header) % 8))

        spellings = [word.encode() for word in vocabulary]
        words = np.array([(_murmur(word), index) for index, word in enumerate(spellings)], dtype=WORD)
        file.write(struct.pack("<2I", 0, len(words)))
        _hash_table(words[1:], len(words)).tofile(file)  # <unk> is whatever is not found

        keys = tables[0].first.astype(np.uint64)
        np.append(_entries(tables[0], tables[1], UNIGRAM), np.zeros(1, UNIGRAM)).tofile(file)
        for table, longer in zip(tables[1:], [*tables[2:], None], strict=True):
            first = table.first.astype(np.uint64) + np.uint64(1)
            keys = keys[table.suffix] * np.uint64(8978948897894561157) ^ first * np.uint64(
                17894857484156487943
            )
            entries = _entries(table, longer, MIDDLE if longer else LONGEST)
            entries["key"] = keys
            _hash_table(entries, len(entries)).tofile(file)
        file.write(b"\0".join(spellings) + b"\0")


def _entries(table: Table, longer: Table | None, layout: np.dtype) -> np.ndarray:
    """Sign bits tell kenlm where to stop looking.

    A positive log-probability means that a longer n-gram ends with this one. A back-off of minus zero
    means that none starts with it, so that it can be left out of the state.
    """
    entries = np.zeros(len(table.first), layout)
    entries["probability"] = -np.abs(np.log10(table.probabilities))
    if longer:
        entries["probability"][longer.suffix] = np.abs(entries["probability"][longer.suffix])
        entries["backoff"] = -0.0
        entries["backoff"][longer.prefix] = np.log10(table.backoffs)[longer.prefix]
    return entries


def _hash_table(entries: np.ndarray, count: int) -> np.ndarray:
    """Linear probing, all at once: in order of their home buckets, entries take the next free one."""
    size = max(count + 1, int(np.float32(BUCKETS_PER_ENTRY) * np.float32(count)))
    homes = (entries["key"] % np.uint64(size)).astype(np.int64)
    order = np.argsort(homes)
    ranks = np.arange(len(entries))
    buckets = np.maximum.accumulate(homes[order] - ranks) + ranks
    past_end = buckets >= size
    free = np.ones(size, dtype=bool)
    free[buckets[~past_end]] = False
    buckets[past_end] = np.flatnonzero(free)[: past_end.sum()]
    table = np.zeros(size, entries.dtype)
    table[buckets] = entries[order]
    return table


def _murmur(data: bytes) -> int:
    """MurmurHash64A with seed 0, by which kenlm finds a word."""
    multiplier, mask = 0xC6A4A7935BD1E995, 2**64 - 1
    digest = len(data) * multiplier & mask
    for start in range(0, len(data), 8):
        block = int.from_bytes(data[start : start + 8], "little")
        if start + 8 <= len(data):
            block = block * multiplier & mask
            block = (block ^ block >> 47) * multiplier & mask
        digest = (digest ^ block) * multiplier & mask
    digest = (digest ^ digest >> 47) * multiplier & mask
    return digest ^ digest >> 47
