"""Whether a bare number is written in digits or in words."""

import re

from formatting.english.numbers import say_cardinal
from formatting.english.tables import UNIT_SYMBOLS, UNIT_WORDS, word_set
from formatting.page import SENTENCE_ENDS, Kind, Page
from formatting.stages.figures.notation import grouped

BEFORE_THE_PRONOUN = word_set("no this that the which any each another other every new last next number")
AFTER_THE_PRONOUN = word_set("of another who that point half third quarter")


def write_counts(page: Page) -> None:
    digits, spelled = small_digits(page), set[int]()
    for index, token in enumerate(page.tokens):
        is_count = token.kind is Kind.NUMBER and token.text.isdecimal() and len(token.text) < 4
        if is_count and is_spelled(page, index, digits, spelled):
            spelled.add(index)
    for index, token in enumerate(page.tokens):
        if index in spelled:
            token.text = re.sub("(?<=ty) ", "-", say_cardinal(int(token.text)))
        elif token.text.isdecimal() and is_amount(page, index):
            token.text = grouped(token.text)
    page.put(page.tokens)


def is_amount(page: Page, index: int) -> bool:
    """Only an amount takes a thousands comma: an identifier is never said with "thousand"."""
    token = page.tokens[index]
    said = " ".join(page.source[token.first : token.last + 1]).lower()
    return token.text[0] != "0" and any(sign in said for sign in ("thousand", "illion", ",0"))


def small_digits(page: Page) -> set[int]:
    """The numbers under ten that the style would write in digits."""
    small = [at for at, token in enumerate(page.tokens) if token.kind is Kind.NUMBER and len(token.text) == 1]
    if page.style.small_numbers == "usual":
        return set(page.model.follows("digits", page.keys(), small))
    return set(small) if page.style.small_numbers == "digits" else set()


def is_spelled(page: Page, index: int, digits: set[int], spelled: set[int]) -> bool:
    """Both ends of a range look alike, no sentence opens with a bare number, and "one" may be a pronoun."""
    before, after, value = page.word(index - 1), page.word(index + 1), int(page.words[index])
    if before in ("to", "or") and page.word(index - 2)[:1].isdigit():
        return index - 2 in spelled
    if after in ("to", "or") and page.word(index + 2)[:1].isdigit():
        if page.tokens[index + 2].kind is not Kind.NUMBER or len(page.words[index + 2]) > 1 or not value:
            return False
        return before in SENTENCE_ENDS or not {index, index + 2} & digits
    if before in SENTENCE_ENDS - {"<item>"} and value <= 100:
        return after.isalpha() or value < 10
    is_pronoun = after in AFTER_THE_PRONOUN or (before in BEFORE_THE_PRONOUN and after not in UNIT_WORDS)
    follows_amount = before in UNIT_SYMBOLS or before[-1:].isdigit()
    return 0 < value < 10 and ((value == 1 and is_pronoun) or follows_amount or index not in digits)
