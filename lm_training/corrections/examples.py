"""Mines a clinic's corrections for a varied, useful bank of prompt examples."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence

from correction.guard import MOST_WORDS
from correction.proposers.examples import PromptExample
from correction.words.sounds import ALIKE, likeness
from correction.words.tokens import bare
from lm_training.corrections.lessons import Lesson
from scoring.critical import critical_changes
from scoring.normaliser import normalise
from scoring.terms import Lexicon

BANK_SIZE = 200
CONTEXT_WORDS = 5
SHORTEST_FIX = 5  # in letters: nobody could tell "in" from "and" without the audio


def mine_examples(
    lessons: Sequence[Lesson], is_word: Callable[[str], bool], vetoed: Collection[str]
) -> list[PromptExample]:
    """Medical terms first, then the commonest mistakes, with one example for each thing that was said."""
    found = [example for lesson in lessons for example in _examples(lesson, is_word)]
    found = [example for example in found if example.id not in vetoed]
    times = Counter(example.id for example in found)
    bank: dict[str, PromptExample] = {}
    for example in sorted(found, key=lambda example: (not _term_type(example.after), -times[example.id])):
        bank.setdefault(example.after, example)
    return list(bank.values())[:BANK_SIZE]


def _examples(lesson: Lesson, is_word: Callable[[str], bool]) -> Iterator[PromptExample]:
    # Every other mistake near by is mended, or the example would teach the LLM to overlook it.
    mended = [bare(text) for text in lesson.case.texts]
    for first, last, said in lesson.mistakes:
        mended[first:last] = [said, *[""] * (last - first - 1)]
    for first, last, said in lesson.mistakes:
        heard = lesson.heard(first, last)
        if last - first > MOST_WORDS or len(said) < SHORTEST_FIX or likeness(heard, said) < ALIKE:
            continue
        if any(change.kind != "drug" or change.reference for change in critical_changes(heard, said)):
            continue
        around = [*mended[max(0, first - CONTEXT_WORDS) : first], heard, *mended[last : last + CONTEXT_WORDS]]
        fault = "makes no sense here" if all(map(is_word, heard.split())) else "not a word"
        kind = _term_type(said)
        rationale = f"{fault}; sounds like {f'the {kind} term' if kind else 'words that fit'}"
        yield PromptExample(" ".join(filter(None, around)), heard, said, rationale, lesson.example.name)


def _term_type(text: str) -> str:
    return next((term.type for term in Lexicon.default().find(normalise(text))), "")
