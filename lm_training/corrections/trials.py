"""Tries stages, one on top of another, on drafts that they did not learn from."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from statistics import median
from typing import Any, Generic, NamedTuple, TypeVar

from correction.edits import Edit, settle
from correction.guard import Guard, overruled
from correction.llm import Llm, Replies, Usage
from correction.proposers.examples import PromptExample
from correction.proposers.proofreading import MODES, LlmStage, Proofreader, passages, word_doubts
from correction.stages import Corrections, Trial
from correction.words.language import Language, is_known
from lm_training.corrections.lessons import Lesson
from scoring.scores import Scores, score

# Most true fixes cost under 8 nats. Above 11 the audio stops too little.
THRESHOLDS = (2.0, 5.0, 8.0, 11.0)
# In standard errors, over dictations. One dictation alone can never reach it, and it takes three to.
LEAST_GAIN = 1.5
LEAST_SHARE = 0.01  # of the faults: a stage that mends fewer is not worth the edits that workers must read
LLM_WORDS = 6000
SHORT_PASSAGE = 30

Setting = TypeVar("Setting")


class HeldOut(NamedTuple):
    """A draft with a language model that has not read its transcript, and the fold that it is in, if any."""

    lesson: Lesson
    language: Language | None
    fold: int | None


@dataclass(frozen=True)
class Outcome(Generic[Setting]):
    setting: Setting
    proposals: list[list[Edit]]
    threshold: float
    scores: Scores
    usage: Usage = field(default_factory=Usage)

    @property
    def faults(self) -> list[int]:
        """A medical term that is missed or made up counts twice: as a word, and as a term."""
        return [
            each.errors + len(each.missed_terms) + len(each.false_terms) for each in self.scores.recordings
        ]


class Bench:
    def __init__(self, items: Sequence[HeldOut], vocabulary: Sequence[str]) -> None:
        self.items = items
        self.trials: list[Trial] = []
        self._checks = [partial(is_known, vocabulary, item.language) for item in items]
        marks = [list(overruled(item.lesson.case)) for item in items]
        self.standing: Outcome[Any] = self._run(None, marks, Corrections.threshold)

    def attempt(self, setting: Setting, proposals: Iterable[list[Edit]]) -> Outcome[Setting]:
        """The proposals after those of the stages already on, at the threshold that suits them best."""
        joined = [[*old, *new] for old, new in zip(self.standing.proposals, proposals, strict=True)]
        audible = any(item.lesson.case.evidence is not None for item in self.items)
        thresholds = THRESHOLDS if audible else [self.standing.threshold]
        return best(self._run(setting, joined, threshold) for threshold in thresholds)

    def decide(self, stage: str, outcomes: Mapping[str, Outcome[Setting]]) -> Setting | None:
        """Records every mode, and switches the best on if it is better by more than luck."""
        winner = best(outcomes.values())
        gains = [old - new for old, new in zip(self.standing.faults, winner.faults, strict=True)]
        needed = max(LEAST_GAIN * math.hypot(*gains), LEAST_SHARE * sum(self.standing.faults))
        won = sum(gains) > needed and winner.scores.wer <= self.standing.scores.wer
        for mode, outcome in outcomes.items():
            self.record(stage, mode, outcome.scores, enabled=won and outcome is winner, usage=outcome.usage)
        if won:
            self.standing = winner
        return winner.setting if won else None

    def record(self, stage: str, mode: str, scores: Scores, **details: Any) -> None:
        self.trials.append(Trial.between(stage, mode, self.standing.scores, scores, **details))

    def score(self, texts: Iterable[str]) -> Scores:
        return score(zip((item.lesson.example.text for item in self.items), texts, strict=True))

    def try_llm(
        self, llm: Llm, bank: Sequence[PromptExample], records: Mapping[str, float]
    ) -> LlmStage | None:
        """Each mode reads every passage once. Which are worth sending is then found from the cache."""
        self._shorten(LLM_WORDS)
        kept = (item.lesson.example.replies for item in self.items)
        caches: list[Replies] = [{} if replies is None else replies for replies in kept]
        outcomes = {}
        for mode in MODES:
            if mode.startswith("examples") and not bank:
                continue
            attempts = []
            for stage in self._llm_settings(LlmStage(llm.model, mode=mode)):
                proposals, usage = [], Usage()
                for item, is_word, replies in zip(self.items, self._checks, caches, strict=True):
                    others = [example for example in bank if example.dictation != item.lesson.example.name]
                    counted = llm.caching_in(replies)
                    read = Proofreader(stage, others, records, is_word).propose(item.lesson.case, counted)
                    if read.unreachable:
                        self.record("llm", mode, self.standing.scores, note=read.note)
                        return None
                    proposals.append(read.edits)
                    usage += counted.usage
                attempts.append(replace(self.attempt(stage, proposals), usage=usage))
            outcomes[mode] = best(attempts)
        return self.decide("llm", outcomes)

    def _llm_settings(self, stage: LlmStage) -> Iterator[LlmStage]:
        """Everything; then the more doubtful half, and quarter, each with and without the short passages."""
        doubts = []
        for item, is_word in zip(self.items, self._checks, strict=True):
            own = word_doubts(item.lesson.case, is_word)
            doubts += [
                sum(own[a:b]) / (b - a) for a, b in passages(item.lesson.case.texts, MODES[stage.mode].words)
            ]
        half = median(doubts or [0.0])
        quarter = median([doubt for doubt in doubts if doubt >= half] or [0.0])
        for doubt in dict.fromkeys([0.0, half, quarter]):
            for shortest in (0, SHORT_PASSAGE):
                yield replace(stage, doubt=doubt, shortest=shortest)

    def _shorten(self, words: int) -> None:
        count = 0
        while count < len(self.items) and words > 0:
            words -= len(self.items[count].lesson.case.words)
            count += 1
        self.items, self._checks = self.items[:count], self._checks[:count]
        self.standing = self._run(None, self.standing.proposals[:count], self.standing.threshold)

    def _run(self, setting: Setting, proposals: list[list[Edit]], threshold: float) -> Outcome[Setting]:
        texts = []
        for item, is_word, edits in zip(self.items, self._checks, proposals, strict=True):
            case = item.lesson.case
            words, _, _ = settle(case.words, Guard(case, threshold, item.language, is_word).review(edits))
            texts.append(" ".join(word.text for word in words))
        return Outcome(setting, proposals, threshold, self.score(texts))


def best(outcomes: Iterable[Outcome[Setting]]) -> Outcome[Setting]:
    """The fewest faults and then the least cost. Give the most cautious first: it wins a tie."""
    return min(outcomes, key=lambda outcome: (sum(outcome.faults), outcome.usage.tokens))
