"""Translates an engine's words into the transcript's: phrases and sound-alikes, ranked with KenLM."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache

from rapidfuzz.distance import Levenshtein

from correction.case import Case
from correction.edits import Edit
from correction.proposers.ranking import Features, Weights, chances, flags
from correction.words.language import Language
from correction.words.sounds import ALIKE, SoundIndex, likeness, sound
from correction.words.tokens import bare, keys_of
from scoring.terms import Lexicon

LONGEST = 3
SUSPECT = 0.3  # sound-alikes are sought for a word that the engine gets wrong this often
SHORTEST_TERM = 6
# Below zero too: a rewrite that only swaps one wrong word for another counts as a vote for keeping it.
MARGINS = (-0.4, -0.2, 0.0, 0.3, 0.6)
MOST_OPTIONS = 4

Span = tuple[int, int, dict[str, Features]]


@dataclass(frozen=True)
class PhraseTable:
    became: dict[str, dict[str, int]] = field(default_factory=dict)  # heard, then what was said instead
    written: dict[str, int] = field(default_factory=dict)  # how often the engine wrote each phrase
    wrong: dict[str, int] = field(default_factory=dict)  # and how often each word was wrong

    def risk(self, word: str) -> float:
        return (self.wrong.get(word, 0) + 0.5) / (self.written.get(word, 0) + 1.5)


@dataclass(frozen=True)
class Rewriter:
    table: PhraseTable
    weights: Weights
    margin: float = 0.0  # how much likelier than the draft's words a rewrite must be

    def rank(self, case: Case, language: Language) -> list[tuple[float, Edit]]:
        return self.weigh(case, candidates(case, self.table, language))

    def weigh(self, case: Case, spans: Iterable[Span]) -> list[tuple[float, Edit]]:
        """Each span's best rewrite and its lead over the draft, the surest first, as the guard wants them."""
        ranked = []
        for first, last, options in spans:
            keep, *odds = chances(self.weights, [{}, *options.values()])
            if max(odds) - keep > MARGINS[0]:
                after = list(options)[odds.index(max(odds))]
                heard = " ".join(map(bare, case.texts[first:last]))
                times = self.table.became.get(heard, {}).get(after, 0)
                reason = {0: "sounds alike and fits better", 1: "corrected this way once before"}.get(
                    times, f"corrected this way {times} times before"
                )
                old, new = heard.split(), after.split()
                while min(len(old), len(new)) > 1 and old[0] == new[0]:
                    first, old, new = first + 1, old[1:], new[1:]
                while min(len(old), len(new)) > 1 and old[-1] == new[-1]:
                    last, old, new = last - 1, old[:-1], new[:-1]
                ranked.append((max(odds) - keep, case.edit(first, last, " ".join(new), "rewrites", reason)))
        return sorted(ranked, key=lambda pair: -pair[0])

    def propose(self, case: Case, ranked: list[tuple[float, Edit]]) -> list[Edit]:
        return [edit for lead, edit in ranked if lead > self.margin]


def candidates(case: Case, table: PhraseTable, language: Language) -> Iterator[Span]:
    """Each span of the draft that might be rewritten, with the features of its likeliest rewrites."""
    words = [bare(text) for text in case.texts]
    strange = [not language.knows(word) for word in words]
    risks = [1.0 if odd else table.risk(word) for word, odd in zip(words, strange, strict=True)]
    for (first, last), others in _phrases(words, strange, risks, table, language).items():
        heard = " ".join(words[first:last])
        became = table.became.get(heard, {})
        left, right = case.around(first, last)
        before = keys_of(words[first:last])
        fits = []
        for said in others:
            after, alike = keys_of(said.split()), likeness(heard, said)
            if alike >= ALIKE and (gain := language.gain(left, before, after, right)) > 0:
                fits.append((gain + 25 * alike + 4 * math.log1p(became.get(said, 0)), said, alike, gain))
        odd = any(strange[first:last])
        kind = f"{last - first} {sum(strange[first:last])}"
        noise = sum(strange[max(0, first - 1) : first]) + sum(strange[last : last + 1])
        options = {}
        for _, said, alike, gain in sorted(fits, reverse=True)[:MOST_OPTIONS]:
            times = became.get(said, 0)
            options[said] = flags(
                f"shape {kind} {said.count(' ')}",
                f"times {min(times, 3)} {kind}",
                f"alike {round(alike * 10)} {odd}",
                f"length {min(len(heard), 9)} {odd}",
                f"noise {noise}",
                f"same sound {sound(heard)[1] == sound(said)[1]}",
                f"heard {heard}",
                f"said {said}",
                *_respellings(heard, said),
            ) | {
                f"gain {kind}": min(gain, 20) / 5,
                "context": (gain - language.gain([], before, keys_of(said.split()), [])) / 5,
                f"alike {kind}": 4 * (alike - 0.75),
                "record": 3 * times / (table.written.get(heard, 0) + 1),
                "times": math.log1p(times),
                "risk": math.log(min(risks[first:last])),
                "changes": Levenshtein.distance(sound(heard)[0], sound(said)[0]) / 2,
            }
        if options:
            yield first, last, options


def _phrases(
    words: list[str], strange: list[bool], risks: list[float], table: PhraseTable, language: Language
) -> dict[tuple[int, int], list[str]]:
    """For each span, what it has been corrected to before and, if it is suspect, what it sounds like."""
    spans = {
        (first, last): " ".join(words[first:last])
        for first in range(len(words))
        for last in range(first + 1, min(first + LONGEST, len(words)) + 1)
        if all(words[first:last])
    }
    suspects, rare = set(), set()
    for (first, last), heard in spans.items():
        if last - first < LONGEST and (
            risks[first] > SUSPECT if last - first == 1 else any(strange[first:last])
        ):
            suspects.add(heard)
            if all(strange[first:last]) and len(heard) >= SHORTEST_TERM:
                rare.add(heard)
    alike, terms = language.phrases.closest(sorted(suspects), 8), _medical_words().closest(sorted(rare), 2)
    found = {}
    for (first, last), heard in spans.items():
        others = [*table.became.get(heard, ()), *alike.get(heard, ()), *terms.get(heard, ())]
        if last - first == 1 and strange[first]:
            others += _splits(heard, language)
        if others:
            found[first, last] = list(dict.fromkeys(others))
    return found


def _splits(word: str, language: Language) -> list[str]:
    """Two words run together, perhaps sharing a letter, or one with a scrap of its neighbour stuck to it."""
    known = {part for at in range(1, len(word)) for part in (word[:at], word[at:]) if language.knows(part)}
    pairs = ((word[:at], word[at + slip :]) for at in range(1, len(word)) for slip in (-1, 0, 1))
    joined = [f"{head} {tail}" for head, tail in pairs if head in known and tail in known]
    return joined + sorted(part for part in known if len(part) > max(2, len(word) - 4))


def _respellings(heard: str, said: str) -> list[str]:
    """The letters that change: what the engine mishears carries over to words that were never met."""
    heard, said = heard.replace(" ", ""), said.replace(" ", "")
    return [
        f"letters {heard[step.src_start : step.src_end]}>{said[step.dest_start : step.dest_end]}"
        for step in Levenshtein.opcodes(heard, said)
        if step.tag != "equal"
    ]


@cache
def _medical_words() -> SoundIndex:
    return SoundIndex(Lexicon.default().words())
