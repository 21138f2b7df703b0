"""Numbered lists, told from "a number fifteen blade" and "her number one concern"."""

import re

from formatting.english.tables import DETERMINERS, PREPOSITIONS, UNIT_WORDS, word_set, words_of
from formatting.page import BOUNDARIES, PAUSES, Edit, Found, Kind, Page
from formatting.stages.figures.notation import THREAD
from formatting.stages.figures.numerals import IDENTIFIED

SIZED = re.compile(f"{THREAD}|blade|scalpel|knife|french|gauge|foley|catheter|tube|dilator|drain|needle|wire")
COUNTED = word_set("day tooth cycle dose specimen room bed dispense")
RANKED = word_set("of concern priority problem cause goal complaint")
BEFORE_THE_NOUN_NUMBER = DETERMINERS | PREPOSITIONS | words_of("be")
LONGEST_ITEM = 150


def write_lists(page: Page) -> None:
    edits: list[Edit] = []
    count, done, bare = 0, 0, bare_items(page)
    for index, word in enumerate(page.words):
        if word == "<break>" and ":" in page.words[index + 2 : index + 6] and page.word(index + 1).isalpha():
            count = count if page.word(index + 1) == "number" else 0
        if index >= done and (item := read_item(page, index, count, index in bare)):
            number, end = item
            done = end + (page.word(end) in (".", ",", ":", ")"))
            if number not in (1, count + 1):
                page.doubt(
                    page.tokens[index:done], "number", f"Item {number} does not follow item {number - 1}."
                )
            edits.append(page.replace(index, done, f"{number}.", Kind.ITEM))
            count = number
    page.splice(edits)


def read_item(page: Page, index: int, count: int, is_bare: bool) -> tuple[int, int] | None:
    """Gives the item's number and the index after its words."""
    word, after = page.words[index], page.word(index + 1)
    if word == "<item>" and not page.tokens[index].text:
        return count + 1, index + 1 + (after == str(count + 1) and page.word(index + 2) in (".", ",", ":"))
    if word == "number" and after.isdecimal() and len(after) < 3 and is_item(page, index, count):
        return int(after), index + 2
    goes_on = count and word == str(count + 1) and page.word(index - 1) in BOUNDARIES and after == "."
    return (int(word), index + 1) if is_bare or goes_on else None


def is_item(page: Page, index: int, count: int) -> bool:
    before, number, after = page.word(index - 1), int(page.words[index + 1]), page.word(index + 2)
    follows = number in (1, count + 1)
    if after in ("oh", "o", "0") and re.search(THREAD, " ".join(page.words[index + 3 : index + 6])):
        return False
    if (SIZED.fullmatch(after) and not (follows and count)) or (after in UNIT_WORDS and not follows):
        return False
    is_noun = before in COUNTED or (before in BEFORE_THE_NOUN_NUMBER and after not in PAUSES)
    return before in BOUNDARIES or (follows and not is_noun)


def bare_items(page: Page) -> set[int]:
    """Numbers that open sentences count as items only when they run on from one: "one rest. two fluids."."""
    items: set[int] = set()
    run: list[int] = []
    for index, word in enumerate(page.words):
        if not word.isdecimal():
            continue
        before, after = page.word(index - 1), page.word(index + 1)
        named = before == "number" and page.word(index - 2) in PAUSES
        opens = before in BOUNDARIES or (before == "," and after == ".")
        counts = after in UNIT_WORDS or after in word_set("to or of x more other") or after in ("", "<break>")
        if word == "1" and (named or (before == ":" and not counts) or (opens and after == ".")):
            run = [index]
        elif (
            (named or (opens and not counts))
            and run
            and word == str(len(run) + 1)
            and index - run[-1] < LONGEST_ITEM
        ):
            run.append(index)
            items.update(at for at in run[-2:] if page.word(at - 1) != "number")
    return items


def write_number_signs(page: Page) -> None:
    page.rewrite(r"number (\d[\d.,-]*)", write_number_sign)


def write_number_sign(found: Found) -> str | None:
    is_rank = found[1] == "1" and found.after() in RANKED
    return None if is_rank or found.before().lower() in IDENTIFIED else f"#{found[1]}"
