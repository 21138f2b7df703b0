"""A transcript, indexed so that a note's claims can be looked up in it."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise

from correction.consultations.wording import (
    AGREEMENT,
    CONDITIONS,
    DENIALS,
    QUESTION,
    SOFT_DENIALS,
    STOP,
    Mention,
    Stance,
    mentions,
)
from formatting.english.tables import word_set
from scoring.speakers import Turn, read_turns
from scoring.terms import Lexicon

ASKING = word_set("any anything ever")
AUXILIARIES = word_set("do does did have has are is was were can how what")
ASKED_OF = word_set("you it there that your about")
CONTENT = word_set("good great okay")  # "Any trouble sleeping?" "It's been good."
ANSWER = 6  # An answer's yes or no comes within so many words.
SURELY_DENIED = 7  # words after a denial
LONGEST_QUESTION = 40
POSSESSORS = word_set("the my your his her that this")


class Record:
    def __init__(self, transcript: str, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.turns = read_turns(transcript)
        self.said = [mentions(turn.text, lexicon) for turn in self.turns]
        for own in self.said:
            _blur(own)
        for asked, answer in pairwise([*self.said, []]):
            _settle_question(asked, answer)
        self.words: list[Mention] = []
        self.starts: list[int] = []
        for own in self.said:
            self.starts.append(len(self.words))
            self.words += [*own, Mention(STOP, "")]
        self.places: dict[str, list[int]] = defaultdict(list)
        for at, mention in enumerate(self.words):
            if mention.key and (mention.key != "right" or self._is_a_side(at)):
                self.places[mention.key].append(at)

    def _is_a_side(self, at: int) -> bool:
        """Most of the time "right" only agrees."""
        before, after = self.words[at - 1].word, [mention.word for mention in self.words[at + 1 : at + 3]]
        of_the_body = any(self.lexicon.types.get(word) == "anatomy" for word in after)
        return before != "all" and (before in POSSESSORS or of_the_body or after[0] in ("side", "sided"))

    def where(self, key: str) -> list[int]:
        return self.places.get(key, [])

    def is_near(self, key: str, at: int, reach: int) -> bool:
        places = self.where(key)
        return bisect_left(places, at - reach) < bisect_right(places, at + reach)

    def weight(self, key: str) -> float:
        return 1 / math.log(2 + len(self.where(key)))

    def fit(self, keys: Iterable[str], at: int, reach: int) -> float:
        """How much of these words is said around this place, the rare ones counting for more."""
        return sum(self.weight(key) for key in keys if self.is_near(key, at, reach))

    def best_places(self, keys: Collection[str], reach: int, slack: float = 1.0) -> list[int]:
        """The mentions of any of these words around which most of the rest are said, the best first."""
        fits = {at: self.fit(keys, at, reach) for key in keys for at in self.where(key)}
        least = max(fits.values(), default=0) * slack - 1e-9
        return sorted((at for at in fits if fits[at] >= least), key=lambda at: (-round(fits[at], 6), at))

    def turn_at(self, at: int) -> int:
        return bisect_right(self.starts, at) - 1

    def stretch(self, at: int, reach: int) -> tuple[int, int]:
        """The turn at this place, or the part of a long one around it, as words of the transcript."""
        number = self.turn_at(at)
        turn: Turn = self.turns[number]
        middle = (at - self.starts[number]) * len(turn.words) // len(self.said[number])
        return turn.first + max(0, middle - reach), turn.first + min(len(turn.words) - 1, middle + reach)


def _blur(turn: Sequence[Mention]) -> None:
    """Speech has few stops, so what is said near a denial or under a condition could go either way."""
    denied_at = 0
    for at, cue in enumerate(turn):
        if cue.word in DENIALS:
            denied_at = at
        elif cue.stance is Stance.DENIED and at - denied_at > SURELY_DENIED:
            cue.stance = Stance.UNCLEAR
        if cue.word in SOFT_DENIALS or cue.word in CONDITIONS or cue.word in DENIALS:
            before, after = (0, 8) if cue.word in CONDITIONS else (2, 0) if cue.word in DENIALS else (4, 3)
            for side in (reversed(turn[max(0, at - before) : at]), turn[at + 1 : at + 1 + after]):
                for mention in side:
                    if mention.word in (STOP, QUESTION):
                        break
                    if mention.stance is Stance.AFFIRMED:
                        mention.stance = Stance.UNCLEAR


def _settle_question(turn: Sequence[Mention], answer: Sequence[Mention]) -> None:
    """What a turn ends by asking takes its stance from the answer."""
    words = [mention.word for mention in turn]
    opening = [mention.word for mention in answer[:ANSWER]]
    verdict = next((word for word in opening if word in DENIALS or word in AGREEMENT), "")
    hedged = any(mention.word in DENIALS | SOFT_DENIALS | CONTENT for mention in answer[: 3 * ANSWER])
    stance = Stance.DENIED if verdict in DENIALS else Stance.UNCLEAR if hedged else Stance.AFFIRMED
    starts = [
        at
        for at in range(max(0, len(words) - LONGEST_QUESTION), len(words))
        if words[at] in ASKING or (words[at] in AUXILIARIES and ASKED_OF.intersection(words[at + 1 : at + 2]))
    ]
    if not starts and words[-1:] == [QUESTION]:
        starts = [max((at for at, word in enumerate(words[:-1]) if word in (STOP, QUESTION)), default=0)]
    for at in range(starts[0], len(words)) if starts else ():
        if turn[at].stance is not Stance.DENIED:
            sure = stance is Stance.DENIED or turn[at].stance is Stance.AFFIRMED
            turn[at].stance = stance if sure else Stance.UNCLEAR
