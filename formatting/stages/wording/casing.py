"""Hyphens and capitals."""

import re
from itertools import pairwise

from formatting.english.lexicon import BEFORE_THE_LETTER_A, NAMES, TITLES
from formatting.english.tables import FUNCTION_WORDS, UNIT_SYMBOLS, WORD_CLASSES, word_set
from formatting.page import PLAIN, SENTENCE_ENDS, Kind, Page, Token
from formatting.stages.people.names import name_parts, write_name

# A patient named White does not make every white count a name.
ALSO_WORDS = (
    FUNCTION_WORDS
    | WORD_CLASSES.keys()
    | word_set(
        "white black brown green gray grey young long short small day best rose wood stone hall hill bell "
        "cook ward king price rash head hand foot back blood pain mark bill hope chance clinic doctor "
        "test unknown"
    )
)


def hyphenate(page: Page) -> None:
    rows = [index for index, pair in enumerate(pairwise(page.tokens)) if may_join(*pair)]
    for index in page.model.follows("hyphen", page.keys(), rows):
        page.tokens[index + 1].glue = "-"


def may_join(token: Token, following: Token) -> bool:
    """Never after a unit's symbol or before a number: a hyphen there is misread."""
    if token.kind not in PLAIN or following.kind not in (Kind.WORD, Kind.FIXED) or following.glue is not None:
        return False
    are_words = token.text[-1].isalnum() and following.text.isalpha() and token.text not in UNIT_SYMBOLS
    return are_words and token.heading == following.heading


def write_capitals(page: Page) -> None:
    model, names = page.model, names_in(page)
    rows = [
        at
        for at, token in enumerate(page.tokens)
        if token.kind is Kind.WORD and model.form(token.text) != token.text
    ]
    for index in model.follows("capital", page.keys(), rows):
        page.tokens[index].text = model.form(page.words[index])
    # In a transcript that is not all capitals, those that a worker typed are meant.
    keeps_typed = sum(word[0].isupper() for word in page.source) * 2 < len(page.source)
    for index, token in enumerate(page.tokens):
        if token.kind is Kind.WORD:
            if keeps_typed and (typed := typed_capitals(page.source[token.first], page.words[index])):
                token.text = typed
            elif token.text.removesuffix("'s") in names:
                token.text = write_name(page, token.text)
            elif token.text == "a" and page.word(index - 1) in BEFORE_THE_LETTER_A:
                token.text = "A"
        if token.kind is not Kind.NORMAL and opens_sentence(page, index):
            token.text = capitalised(token.text)
    page.put(page.tokens)


def typed_capitals(source: str, word: str) -> str:
    parts = [] if source.islower() else re.findall(r"[\w']+", source)
    return next((part for part in parts if part != word and part.lower() == word), "")


def names_in(page: Page) -> set[str]:
    """The names that a title or a field has shown to be names."""
    people = [
        source.get(name) or ""
        for source in (page.fields, page.details)
        for name in ("patient_name", "author")
    ]
    titled = [word for title, word in pairwise(page.words) if title in TITLES.values()]
    parts = name_parts(" ".join(people + titled))
    return {name for name in parts if name in NAMES or (len(name) > 2 and name not in ALSO_WORDS)}


def opens_sentence(page: Page, index: int) -> bool:
    before = page.word(index - 1)
    if before in ("(", "“"):
        return page.word(index - 2) in SENTENCE_ENDS
    if before == "”":
        return page.word(index - 2) in (".", "?", "!")
    return before in SENTENCE_ENDS or (before == ":" and index > 1 and page.tokens[index - 2].heading)


def capitalised(text: str) -> str:
    """pH, p.o. and x3 keep their own case."""
    first = text.partition(" ")[0]
    keeps = not first.islower() or re.search(r"\.|^x\d", first) or first in UNIT_SYMBOLS
    return text if keeps else text[0].upper() + text[1:]
