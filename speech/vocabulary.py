"""The words that a language model knows, to be found by their first letters or by their sound."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Sequence
from functools import cached_property, lru_cache

from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import extract

# Words whose change would change care. The language model gets less say over them.
_GUARDED = """
    no not never none without left right point half once twice milligram milligrams microgram micrograms
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand
"""
GUARDED = frozenset(_GUARDED.split())
SOUND_RULES = [
    (re.compile(pattern, re.MULTILINE), sound)
    for pattern, sound in [
        (r"[' ]", ""),
        (r"ph", "f"),
        (r"^p(?=[nst])|^k(?=n)|(?<=[rw])h|gh(?![aeiou])", ""),
        (r"[tcs]i(?=on|a)|sh", "S"),
        (r"c(?=[eiy])|z|^x", "s"),
        (r"ch|c|q", "k"),
        (r"x", "ks"),
        (r"(?<=[^aeiouy\n])le$", "al"),
        (r"(?<=[aeiouy][^aeiouy\n])e$", ""),
        (r"[aeiouy]+", "a"),
        (r"(.)\1+", r"\1"),
    ]
]
# Shorter words have too many neighbours to be told apart by sound.
SHORTEST_ALIKE = 7
SHORTEST_ROUGH = 8
MOST_CHANGED = 0.3


def is_guarded(word: str) -> bool:
    return word in GUARDED or word.startswith(("hyper", "hypo"))


class Vocabulary:
    def __init__(self, words: Sequence[str], terms: Container[str] = ()) -> None:
        """`words` are sorted. `terms` are valid medical words, known or not, which are never respelled."""
        self.words = words
        self.terms = terms

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.completion(word) == word

    def completion(self, prefix: str) -> str:
        """The first word that starts with `prefix`, or nothing."""
        at = bisect_left(self.words, prefix)
        found = self.words[at] if at < len(self.words) else ""
        return found if found.startswith(prefix) else ""

    def sounding_like(self, heard: str, roughly: bool) -> list[tuple[str, int, int]]:
        """Words with the same sound or, `roughly`, nearly the same letters; and how many of each differ."""
        if len(heard) < SHORTEST_ALIKE:
            return []
        sound = _sound(heard)
        words = self._by_sound.get(sound, [])
        if roughly and len(heard) >= SHORTEST_ROUGH:
            near = extract(
                heard, self._long, scorer=Levenshtein.normalized_distance, score_cutoff=MOST_CHANGED
            )
            words = [*words, *(word for word, _, _ in near)]
        return [(w, Levenshtein.distance(heard, w), Levenshtein.distance(sound, _sound(w))) for w in words]

    @cached_property
    def _long(self) -> list[str]:
        return [word for word in self.words if len(word) >= SHORTEST_ALIKE and "'" not in word]

    @cached_property
    def _by_sound(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for word, sound in zip(self._long, _sounds("\n".join(self._long)).split("\n"), strict=False):
            index[sound].append(word)
        return index


def _sounds(lines: str) -> str:
    for pattern, sound in SOUND_RULES:
        lines = pattern.sub(sound, lines)
    return lines


_sound = lru_cache(maxsize=2**14)(_sounds)
