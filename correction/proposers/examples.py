"""Corrections that workers made, kept to show the LLM what this clinic's mistakes look like."""

import hashlib
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class PromptExample:
    passage: str  # as drafted, mistake included
    before: str
    after: str
    rationale: str
    dictation: str = ""

    @property
    def id(self) -> str:
        """Names the fix and not its passage, so a veto holds when a later cycle meets the same fix again."""
        return hashlib.sha256(f"{self.before}\n{self.after}".encode()).hexdigest()[:16]

    @cached_property
    def grams(self) -> frozenset[str]:
        return letter_grams(self.passage)


def letter_grams(text: str) -> frozenset[str]:
    """Runs of letters match a word however it was misspelt, which whole words would not."""
    return frozenset(text[at : at + 5] for at in range(len(text) - 4))


def closest(bank: Sequence[PromptExample], passage: str, count: int) -> list[PromptExample]:
    """The examples that share the most rare letter runs with the passage, the closest last."""
    grams = letter_grams(passage.lower())
    shared = [example.grams & grams for example in bank]
    spread = Counter(gram for found in shared for gram in found)

    def closeness(at: int) -> float:
        example = bank[at]
        weight = math.fsum(math.log(1 + len(bank) / spread[gram]) for gram in shared[at])
        same_mistake = f" {example.before} " in f" {passage.lower()} "
        return weight / math.sqrt(1 + len(example.grams)) * (2 if same_mistake else 1)

    return [bank[at] for at in sorted(range(len(bank)), key=closeness)[-count:]]
