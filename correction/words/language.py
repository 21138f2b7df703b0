"""A KenLM model of normalised words, which can weigh any engine's text."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path

import kenlm

from correction.words.sounds import SoundIndex
from correction.words.tokens import keys
from scoring.terms import Lexicon
from speech.fusion import NATS_PER_LOG10, Nats

MODEL = "normalised.kenlm"
PHRASES = "phrases.txt"
ORDER = 3
# About what a word costs in running text. Without it, the shorter reading would always look likelier.
USUAL_COST: Nats = 5.0
NON_WORD_COST: Nats = 5.0


class Language:
    """Opens a folder with the model, and the words and common pairs of words that it was made from."""

    def __init__(self, folder: Path) -> None:
        self.files = {name: (folder / name).read_bytes() for name in (MODEL, PHRASES)}
        self._model = model = kenlm.Model(str(folder / MODEL))
        self._is_strange = lru_cache(2**16)(
            lambda key: key not in model and key not in Lexicon.default().types
        )

    @cached_property
    def phrases(self) -> SoundIndex:
        return SoundIndex(self.files[PHRASES].decode().splitlines())

    def knows(self, word: str) -> bool:
        return not any(map(self._is_strange, keys(word)))

    def score(self, said: Sequence[str]) -> Nats:
        log10 = self._model.score(" ".join(said), bos=False, eos=False)
        return log10 * NATS_PER_LOG10 - NON_WORD_COST * sum(map(self._is_strange, said))

    def gain(self, left: list[str], before: list[str], after: list[str], right: list[str]) -> Nats:
        """How much likelier the text becomes, with each word that is added excused the usual cost."""
        left, right = left[1 - ORDER :], right[: ORDER - 1]
        change = self.score(left + after + right) - self.score(left + before + right)
        return change + USUAL_COST * max(0, len(after) - len(before))


def is_known(vocabulary: Sequence[str], language: Language | None, word: str) -> bool:
    """Whether a release's sorted vocabulary, its corrections' model or the medical lexicon has the word."""
    at = bisect_left(vocabulary, word)
    if word in vocabulary[at : at + 1] or not word.isalpha():
        return True
    return language.knows(word) if language else word in Lexicon.default().types
