"""Learns a release's correction stages. Each is switched on only if it wins on drafts new to it."""

import tempfile
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import accumulate
from pathlib import Path

from correction.case import OWN_ENGINE, Case
from correction.llm import Llm
from correction.proposers.choice import Chooser
from correction.proposers.rewrites import MARGINS, Rewriter, Span, candidates
from correction.release import Release
from correction.stages import Corrections
from correction.words.language import Language, is_known
from lm_training.corpus import spoken_form
from lm_training.corrections.examples import mine_examples
from lm_training.corrections.lessons import (
    Lesson,
    best_possible,
    choice_questions,
    count_phrases,
    plain_words,
    rewrite_questions,
    write_language,
)
from lm_training.corrections.ranking import Exam, Question
from lm_training.corrections.trials import Bench, HeldOut, best
from lm_training.leaks import find_leaks
from lm_training.material import Example, Progress
from scoring.alignment import align, corpus_wer
from speech.words import greedy_words

FOLDS = 4
# The newest pairs and the first texts are enough, and keep a cycle's time level as the clinic grows.
PAIR_WORDS = 80_000
TEXT_WORDS = 400_000
CHOICE_MARGINS = (0.6, 0.3, 0.1, 0.0)
CHOICE_PENALTY = 30.0
REWRITE_PENALTY = 3.0


def learn_corrections(
    pairs: Sequence[Example],
    tune: Sequence[Example],
    release: Release,
    *,
    llm: Llm | None = None,
    vetoed: Collection[str] = frozenset(),
    texts: Sequence[str] = (),
    progress: Progress | None = None,
) -> Corrections:
    """Stages are judged on `tune` or, for drafts without audio, by cross-validation if it has none like them.

    `texts`, in spoken form, add to the language model.
    """
    pairs = pairs[-_enough((pair.text for pair in reversed(pairs)), PAIR_WORDS) :]
    if not pairs and not (llm and tune):
        return Corrections()
    report = progress or (lambda stage, done: None)
    report("learning corrections", 0)
    with tempfile.TemporaryDirectory() as scratch:
        school = School(pairs, tune, release, texts, Path(scratch))
    bench = school.bench(school.lessons)
    trials = bench.trials
    chooser = school.learn_chooser(bench)
    leads = Counter(item.lesson.case.engine for item in bench.items)
    rewriters = {}
    for done, engine in enumerate(school.records, start=1):
        report("learning corrections", done / (len(school.records) + 2))
        lessons = school.lessons_of(engine)
        if not lessons:
            continue
        own_bench = (
            bench if leads and engine == max(leads, key=leads.__getitem__) else school.bench(lessons, engine)
        )
        if rewriter := school.learn_rewriter(engine, lessons, own_bench):
            rewriters[engine] = rewriter
        if own_bench is not bench:
            trials += own_bench.trials
    bank = mine_examples(school.lessons, partial(is_known, release.vocabulary, school.language), vetoed)
    llm_stage = bench.try_llm(llm, bank, school.records) if llm and bench.items else None
    report("learning corrections", 1)
    language = school.language if chooser or rewriters or llm_stage else None
    return Corrections(
        bench.standing.threshold, school.records, language, chooser, rewriters, bank, llm_stage, trials
    )


class School:
    """The pairs in folds. Each fold's features come from a model and a phrase table made of the others,
    since on text that they had read both would look far more trustworthy than they are."""

    def __init__(
        self,
        pairs: Sequence[Example],
        tune: Sequence[Example],
        release: Release,
        texts: Sequence[str],
        scratch: Path,
    ) -> None:
        self._vocabulary = release.vocabulary
        # The release's language model has read the pairs, so with it the recogniser would hardly err on them.
        drafts = [pair.hypotheses | _unaided(pair) for pair in pairs]
        self.records = _records(
            [*pairs, *tune], [*drafts, *(each.hypotheses | _unaided(each) for each in tune)]
        )
        self._tune = [
            Lesson(Case.open(each.evidence, release.fusion(each.author), each.hypotheses, self.records), each)
            for each in tune
        ]
        if heard := [lesson for lesson in self._tune if lesson.case.engine == OWN_ENGINE]:
            self.records[OWN_ENGINE] = corpus_wer(
                align(x.example.text, " ".join(x.case.texts)) for x in heard
            )
        self.lessons = [
            Lesson(Case.open(None, None, own, self.records | {OWN_ENGINE: -1}), pair)
            for pair, own in zip(pairs, drafts, strict=True)
        ]
        self._folds = {id(pair): at % FOLDS for at, pair in enumerate(pairs)}
        texts = texts[: _enough(texts, TEXT_WORDS)]
        copies = set(find_leaks(texts, [spoken_form(pair.text) for pair in pairs]))
        others = [plain_words(text) for at, text in enumerate(texts) if at not in copies]

        def language(without: int | None) -> Language | None:
            said = [lesson.said for lesson in self.lessons if self._fold(lesson) != without]
            return write_language(corpus, scratch / str(without)) if any(corpus := said + others) else None

        self.language = language(None)
        self._languages = [language(fold) for fold in range(min(FOLDS, len(pairs)))]

    def lessons_of(self, engine: str) -> list[Lesson]:
        """Another engine's drafts are rewritten only where there is no audio, and so no draft of our own."""
        return [alone for lesson in self.lessons if (alone := _led_by(lesson, engine))]

    def bench(self, lessons: Sequence[Lesson], engine: str | None = None) -> Bench:
        taught = {name for lesson in lessons for name in lesson.case.engines}
        tune = [alone for x in self._tune if (alone := _led_by(x, engine))] if engine else self._tune
        items = [HeldOut(x, self.language, None) for x in tune if x.case.engine in taught or not lessons]
        unheard = [lesson for lesson in lessons if lesson.example.evidence is None]
        folded = [HeldOut(x, self._languages[self._fold(x)], self._fold(x)) for x in unheard]
        return Bench(items or folded, self._vocabulary)

    def learn_chooser(self, bench: Bench) -> Chooser | None:
        lessons = [lesson for lesson in self.lessons if lesson.case.others]
        if not lessons or not any(item.lesson.case.others for item in bench.items):
            return None
        for engine in self.records:
            if all(engine in item.lesson.example.hypotheses for item in bench.items):
                alone = bench.score(item.lesson.example.hypotheses[engine] for item in bench.items)
                bench.record("engines", f"{engine} alone", alone)
        bench.record(
            "engines", "best possible choice", bench.score(best_possible(x.lesson) for x in bench.items)
        )
        questions: list[list[Question]] = [[] for _ in self._languages]
        for number, lesson in enumerate(lessons):
            if language := self._languages[self._fold(lesson)]:
                questions[self._fold(lesson)] += choice_questions(lesson, language, number)
        exam = Exam(questions, CHOICE_PENALTY)
        fitted = {fold: Chooser(exam.fit(fold)) for fold in {item.fold for item in bench.items}}
        ranked = [
            fitted[fold].rank(x.case, language) if language else [] for x, language, fold in bench.items
        ]
        cases = [item.lesson.case for item in bench.items]
        outcome = best(
            bench.attempt(margin, map(Chooser({}, margin).propose, cases, ranked))
            for margin in CHOICE_MARGINS
        )
        margin = bench.decide("engines", {"learned choice": outcome})
        return None if margin is None else Chooser(exam.fit(), margin)

    def learn_rewriter(self, engine: str, lessons: Sequence[Lesson], bench: Bench) -> Rewriter | None:
        if not any(item.lesson.case.engine == engine for item in bench.items):
            return None
        folds = [*range(len(self._languages)), None]
        tables = {fold: count_phrases([x for x in lessons if self._fold(x) != fold]) for fold in folds}

        @cache
        def spans(lesson: Lesson, fold: int | None) -> list[Span]:
            language = self.language if fold is None else self._languages[fold]
            if language is None or lesson.case.engine != engine:
                return []
            return list(candidates(lesson.case, tables[fold], language))

        questions: list[list[Question]] = [[] for _ in self._languages]
        for lesson in lessons:
            questions[self._fold(lesson)] += rewrite_questions(lesson, spans(lesson, self._fold(lesson)))
        exam = Exam(questions, REWRITE_PENALTY)
        fitted = {
            fold: Rewriter(tables[fold], exam.fit(fold)) for fold in {item.fold for item in bench.items}
        }
        ranked = [fitted[fold].weigh(x.case, spans(x, fold)) for x, _, fold in bench.items]
        cases = [item.lesson.case for item in bench.items]
        rewriters = [Rewriter(tables[None], {}, margin) for margin in reversed(MARGINS)]
        outcome = best(bench.attempt(each, map(each.propose, cases, ranked)) for each in rewriters)
        winner = bench.decide("rewrites", {engine: outcome})
        return winner and replace(winner, weights=exam.fit())

    def _fold(self, lesson: Lesson) -> int:
        return self._folds[id(lesson.example)]


def _unaided(example: Example) -> dict[str, str]:
    if example.evidence is None:
        return {}
    return {
        OWN_ENGINE: " ".join(word.text for chunk in example.evidence.chunks for word in greedy_words(chunk))
    }


def _led_by(lesson: Lesson, engine: str) -> Lesson | None:
    if lesson.case.engine == engine:
        return lesson
    if lesson.example.evidence is None and engine in lesson.case.others:
        return Lesson(Case.open(None, None, {engine: lesson.case.others[engine]}, {}), lesson.example)
    return None


def _records(examples: Sequence[Example], drafts: Sequence[dict[str, str]]) -> dict[str, float]:
    """Each engine's WER, the best first."""
    engines = dict.fromkeys(engine for own in drafts for engine in own)
    records = {
        engine: corpus_wer(
            align(x.text, own[engine]) for x, own in zip(examples, drafts, strict=True) if engine in own
        )
        for engine in engines
    }
    return dict(sorted(records.items(), key=lambda record: record[1]))


def _enough(texts: Iterable[str], words: int) -> int:
    """How many of the texts it takes to reach a number of words, or one more than there are."""
    return 1 + sum(total < words for total in accumulate(text.count(" ") for text in texts))
