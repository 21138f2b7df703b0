"""What drafts and their true transcripts teach the chooser, the rewriter and the bank of examples."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from correction.case import Case
from correction.proposers.choice import disputes
from correction.proposers.rewrites import LONGEST, PhraseTable, Span
from correction.words.language import MODEL, ORDER, PHRASES, Language
from correction.words.slots import lay, readings
from correction.words.sounds import ALIKE, differences, likeness
from correction.words.tokens import bare, keys, keys_of, tokenise
from lm_training.corrections.ranking import Question
from lm_training.language_models import write_word_model
from lm_training.material import Example
from scoring.normaliser import MARKUP, SPEAKER

MOST_PAIRS_OF_WORDS = 3000
WINDOW = 3


def plain_words(text: str) -> list[str]:
    """A transcript's words, without speakers, markup, punctuation or hesitations."""
    words = MARKUP.sub(" ", SPEAKER.sub(" ", text.lower())).replace("...", " ").split()
    return [bare(word) for word in words if keys(word)]


def write_language(texts: Sequence[list[str]], folder: Path) -> Language:
    folder.mkdir()
    write_word_model([" ".join(keys_of(words)) for words in texts], folder / MODEL, ORDER)
    pairs = Counter(pair for words in texts for pair in pairwise(words)).most_common(MOST_PAIRS_OF_WORDS)
    phrases = {word for words in texts for word in words} | {" ".join(pair) for pair, n in pairs if n > 1}
    spoken = sorted(phrase for phrase in phrases if phrase.replace(" ", "").replace("'", "").isalpha())
    (folder / PHRASES).write_text("\n".join(spoken), encoding="utf-8")
    return Language(folder)


@dataclass(frozen=True, eq=False)
class Lesson:
    case: Case
    example: Example

    @cached_property
    def said(self) -> list[str]:
        return plain_words(self.example.text)

    @cached_property
    def truths(self) -> list[str]:
        """What was said in each of the engines' slots."""
        laid = lay(self.case.slots, tokenise(self.said))
        return [token.key if token else "" for at, token in laid if at is not None]

    @cached_property
    def mistakes(self) -> list[tuple[int, int, str]]:
        """Each span of the draft that is wrong, cut as small as its sounds allow, with what was said."""
        places = [at for at, text in enumerate(self.case.texts) if keys(text)]
        heard = [bare(self.case.texts[at]) for at in places]
        return [
            (places[first], places[last - 1] + 1, " ".join(self.said[part]))
            for first, last, part in differences(heard, self.said)
            if first < last and keys_of(heard[first:last]) != keys_of(self.said[part])
        ]

    def heard(self, first: int, last: int) -> str:
        return " ".join(map(bare, self.case.texts[first:last]))


def choice_questions(lesson: Lesson, language: Language, number: int) -> Iterator[Question]:
    """With all of the engines, with the best three, and with some at random: any of them may be missing."""
    case = lesson.case
    texts = {case.engine: " ".join(case.texts), **case.others}
    some = random.Random(number).sample(case.engines, max(2, len(texts) - 1 - number % 2))
    for engines in dict.fromkeys(map(frozenset, (texts, case.engines[:3], some))):
        own = Lesson(
            Case.open(None, None, {name: texts[name] for name in texts if name in engines}, {}),
            lesson.example,
        )
        for at, options in disputes(own.case, language):
            if own.truths[at] in options:
                yield Question(list(options.values()), [key == own.truths[at] for key in options])


def best_possible(lesson: Lesson) -> str:
    """The text that a chooser who knew the transcript would make."""
    rows = map(readings, lesson.case.slots)
    return " ".join(truth if truth in row else row[0] for row, truth in zip(rows, lesson.truths, strict=True))


def count_phrases(lessons: Sequence[Lesson]) -> PhraseTable:
    became: dict[str, Counter[str]] = defaultdict(Counter)
    wrong: Counter[str] = Counter()
    for lesson in lessons:
        for first, last, said in lesson.mistakes:
            heard = lesson.heard(first, last)
            wrong.update(heard.split())
            if last - first <= LONGEST and likeness(heard, said) >= ALIKE:
                became[heard][said] += 1
    written: Counter[str] = Counter()
    for lesson in lessons:
        words = list(map(bare, lesson.case.texts))
        written.update(words)
        for length in range(2, LONGEST + 1):
            phrases = (" ".join(words[at : at + length]) for at in range(len(words) - length + 1))
            written.update(filter(became.__contains__, phrases))
    return PhraseTable(
        {heard: dict(said.most_common(8)) for heard, said in became.items()}, dict(written), dict(wrong)
    )


def rewrite_questions(lesson: Lesson, spans: Iterable[Span]) -> Iterator[Question]:
    """The right rewrites are those that remove most errors. If none removes any, keeping the words is."""
    texts = lesson.case.texts
    heard, said = keys_of(texts), keys_of(lesson.said)
    starts = [0, *accumulate(len(keys(text)) for text in texts)]
    across = [len(said)] * (len(heard) + 1)
    for step in Levenshtein.opcodes(heard, said, score_hint=64):
        for at in range(step.src_start, step.src_end):
            across[at] = min(step.dest_start + at - step.src_start, step.dest_end)
    for first, last, options in spans:
        start, end = starts[first], starts[last]
        since, until = max(0, start - WINDOW), min(len(heard), end + WINDOW)
        errors = [
            Levenshtein.distance(
                heard[since:start] + middle + heard[end:until], said[across[since] : across[until]]
            )
            for middle in (heard[start:end], *(keys_of(option.split()) for option in options))
        ]
        right = [count == min(errors) < errors[0] for count in errors[1:]]
        yield Question([{}, *options.values()], [not any(right), *right])
