"""People's names: where one ends, and how it is written."""

import re
import unicodedata

from formatting.english.lexicon import NAMES, TITLES
from formatting.english.tables import DETERMINERS, FUNCTION_WORDS, HEADINGS, WORD_CLASSES, word_set
from formatting.page import BOUNDARIES, PAUSES, Kind, Page

AFTER_A_NAME = word_set("dictating speaking date dob medical mrn born")
NOT_NAMES = (
    FUNCTION_WORDS
    | WORD_CLASSES.keys()
    | AFTER_A_NAME
    | word_set("record chart number visit seen thank thanks copy cc end send name office appointment")
) - word_set("will may long small")
BEFORE_THE_NOUN_DOCTOR = DETERMINERS - {"that", "this"} | word_set("care family eye primary regular room")
LONGEST_NAME = 4


def could_be_name(page: Page, index: int, opens: bool) -> bool:
    word = page.word(index).lower()
    if not word.replace("'", "").replace("-", "").isalpha() or word in TITLES or word in NOT_NAMES:
        return False
    is_heading = any(" ".join(page.words[index : index + length]) in HEADINGS for length in (1, 2, 3, 4))
    return not is_heading and (opens or word not in ("will", "may"))


def write_name(page: Page, word: str) -> str:
    if not word.islower():
        return word
    usual = page.model.form(word)
    return (
        usual
        if usual != word
        else re.sub(r"^(mc|o')?(.)", lambda m: (m[1] or "").title() + m[2].upper(), word)
    )


def fix_name(page: Page, start: int, end: int) -> str:
    for token in page.tokens[start:end]:
        token.text, token.kind, token.glue = write_name(page, token.text), Kind.FIXED, token.glue or " "
    return " ".join(token.text for token in page.tokens[start:end])


def read_name(page: Page, start: int) -> tuple[str, int]:
    """Gives the name at `start`, if any, and the index after it."""
    title = TITLES.get(page.word(start).lower(), "")
    first = end = start + bool(title)
    while end < first + LONGEST_NAME and could_be_name(page, end, opens=end == first):
        end += 1
    # With no pause or label after it, a name of unknown words is taken to be as short as it can.
    if page.word(end).lower() not in PAUSES | AFTER_A_NAME:
        least = first + (1 if title and page.word(first) not in NAMES else 2)
        while end > least and page.words[end - 1].islower() and page.words[end - 1] not in NAMES:
            end -= 1
    words = (write_name(page, word) for word in page.words[first:end])
    return (" ".join([title, *words]).strip(), end) if end > first else ("", start)


def name_parts(name: str) -> set[str]:
    """What two spellings of one name share: no titles, initials, accents or order."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))
    parts = re.findall(r"\w+", re.sub(r"'s\b|['’]", "", plain))
    return {part for part in parts if len(part) > 1} - TITLES.keys() - {"md", "jr", "sr", "prof"}


def write_titles(page: Page) -> None:
    for index, token in enumerate(page.tokens):
        if token.kind is Kind.WORD and token.text in TITLES and is_title(page, index):
            token.text, token.kind = TITLES[token.text], Kind.FIXED
            fix_name(page, index + 1, index + 2 + has_surname(page, index + 1))
    page.put(page.tokens)


def is_title(page: Page, index: int) -> bool:
    """There is none in "the doctor said" or "she may miss work"."""
    before, title, name = page.word(index - 1), page.words[index], page.word(index + 1)
    if before in BEFORE_THE_NOUN_DOCTOR:
        return False
    is_initial = len(name) == 1 and name.isalpha() and name != "i" and (name != "a" or title == "doctor")
    if name.lower() in NAMES or name[:1].isupper() or is_initial:
        return True
    is_verb = title in ("miss", "misses") and before not in BOUNDARIES
    return could_be_name(page, index + 1, opens=False) and not is_verb and not name.endswith(("ed", "ly"))


def has_surname(page: Page, index: int) -> bool:
    following = page.word(index + 1)
    ends = page.word(index + 2) in FUNCTION_WORDS | PAUSES and not following.endswith(("ed", "s", "ly"))
    return page.word(index).lower() in NAMES and could_be_name(page, index + 1, opens=False) and ends
