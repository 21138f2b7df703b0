"""An uncorrected draft, with all that may speak for or against a change to it."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, groupby
from typing import Self

from correction.edits import Edit
from correction.words.slots import Slot, line_up, readings
from correction.words.tokens import bare, dressed_as, keys_of, spell, tokenise
from scoring.normaliser import normalise
from speech.alignment import edit_cost
from speech.evidence import Evidence
from speech.fusion import Fusion, Nats
from speech.words import Word, recognise

OWN_ENGINE = "dictaloop"  # the built-in recogniser, among other engines' names
CONTEXT = 4


@dataclass(frozen=True, eq=False)
class Case:
    engine: str
    words: list[Word]
    evidence: Evidence | None = None
    others: dict[str, str] = field(default_factory=dict)  # other engines' texts, the best engine first
    _costs: dict[tuple[int, int, str], Nats] = field(default_factory=dict, init=False)

    @classmethod
    def open(
        cls,
        evidence: Evidence | None,
        fusion: Fusion | None,
        hypotheses: Mapping[str, str],
        records: Mapping[str, float],
    ) -> Self:
        """Starts from the audio or, where there is none, from the engine with the best record."""
        ranked = sorted(hypotheses, key=lambda engine: records.get(engine, float("inf")))
        others = {engine: hypotheses[engine] for engine in ranked if hypotheses[engine].strip()}
        if evidence is not None:
            others.pop(OWN_ENGINE, None)
            return cls(OWN_ENGINE, recognise(evidence, fusion), evidence, others)
        engine = next(iter(others), "")
        return cls(
            engine, [Word(text, 0.0, 0.0, 1.0) for text in others.pop(engine, "").split()], None, others
        )

    @cached_property
    def texts(self) -> list[str]:
        return [word.text for word in self.words]

    @cached_property
    def engines(self) -> list[str]:
        return [self.engine, *self.others]

    @cached_property
    def slots(self) -> list[Slot]:
        return line_up([tokenise(words) for words in (self.texts, *map(str.split, self.others.values()))])

    @cached_property
    def disputed(self) -> list[int]:
        """The words that half or more of the other engines heard differently."""
        against = Counter(at for engine in range(1, len(self.engines)) for at in self._disputed_by(engine))
        return sorted(at for at, count in against.items() if 2 * count >= len(self.others))

    def _disputed_by(self, engine: int) -> set[int]:
        """Digits, or marks for spoken punctuation, are no dispute. A missing word marks the next."""
        pairs = [(slot[0], slot[engine]) for slot in self.slots if slot[0] or slot[engine]]
        found: set[int] = set()
        for agreed, group in groupby(range(len(pairs)), lambda at: len(set(readings(pairs[at]))) == 1):
            if agreed:
                continue
            run = list(group)
            wide = pairs[max(0, run[0] - 1) : run[-1] + 2]
            ours, theirs = (" ".join(spell(list(filter(None, side)))) for side in zip(*wide, strict=True))
            if normalise(ours, commands=False) != normalise(theirs, commands=False):
                inside = [token.at for at in run if (token := pairs[at][0])]
                found.update(inside or [token.at for token, _ in wide if token][-1:])
        return found

    def heard_near(self, first: int, last: int, reach: int = CONTEXT) -> list[str]:
        """What each other engine has for words[first:last] and a little around them, between spaces."""
        if not self.others:
            return []
        start, end = (bisect_left(self._owners, at) for at in (first, last))
        rows = [readings(slot) for slot in self.slots[max(0, start - reach) : end + reach]]
        columns = ([row[engine] for row in rows if row[engine]] for engine in range(1, len(self.engines)))
        return [" ".join(["", *column, ""]) for column in columns]

    @cached_property
    def _owners(self) -> list[int]:
        """For each slot, the word of the draft that is in it or last came before it."""
        return list(accumulate((slot[0].at if slot[0] else 0 for slot in self.slots), max))

    @cached_property
    def _punctuated(self) -> bool:
        return any(text != text.lower() for text in self.texts)

    def edit(self, first: int, last: int, after: str, source: str, reason: str) -> Edit:
        """An edit whose words are written in the manner of the draft."""
        before = " ".join(self.texts[first:last])
        plain = " ".join(filter(None, map(bare, after.split())))
        if self.evidence is not None:
            plain = _as_spoken(plain)
        if not self._punctuated:
            after = plain
        elif after == plain:
            after = dressed_as(before, plain)
        return Edit(first, last, before, after, source, reason)

    def around(self, first: int, last: int) -> tuple[list[str], list[str]]:
        return keys_of(self.texts[max(0, first - CONTEXT) : first]), keys_of(
            self.texts[last : last + CONTEXT]
        )

    def cost(self, edit: Edit) -> Nats:
        """How much less likely the audio makes the edited text."""
        assert self.evidence is not None
        key = (edit.first, edit.last, edit.after)
        if key not in self._costs:
            self._costs[key] = edit_cost(self.evidence, self.words, *key)
        return self._costs[key]


def _as_spoken(text: str) -> str:
    """Our own drafts spell numbers out, and the audio can be asked only about words."""
    if not any(map(str.isdigit, text)):
        return text.replace("-", " ")
    from formatting.reverse import speak

    return speak(text, seed=0, punctuation=False)
