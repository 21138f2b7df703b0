"""Turns spoken numbers into digits, and flags those that can be heard in two ways."""

import re

from formatting.english.numbers import (
    BEFORE_THE_NOUN_POINT,
    DIGITS,
    OPENERS,
    ORDINALS,
    VALUES,
    Number,
    read_cardinal,
    read_decimals,
    read_number,
    read_ordinal,
    write_ordinal,
)
from formatting.english.tables import DRUG_NAMES, FUNCTION_WORDS, UNIT_WORDS, UNITS, any_of, word_set
from formatting.page import Kind, Page, Reading
from formatting.stages.figures.notation import THREAD

SINGULAR_UNITS = frozenset(unit.spoken[1] for unit in UNITS) | word_set("mg mcg ml cc cm mm")
DOSE_UNITS = frozenset(spoken for unit in UNITS if unit.kind == "dose" for spoken in unit.spoken)
DOSE_FORMS = word_set(
    "tablet tablets tab capsule capsules cap caps pill pills caplet caplets patch patches vial vials dose "
    "doses injection injections suppository suppositories bag bags"
)
AFTER_A_COUNT = DOSE_FORMS | word_set("daily p.o. PO inhalation puff puffs spray sprays drop drops")
# The number after one of these is a label, and never the first half of "one twenty".
LABELS = word_set("number type grade stage class gravida para nerves nerve c l s t")
IDENTIFIED = word_set("record chart account hospital nhs phone telephone fax id mr patient claim serial lot")
IDENTIFIER = re.compile(
    rf"\b(?:{any_of(IDENTIFIED | {'room', 'dispense'})} number|mrn|zip code)(?: is| :)?(?: [a-z]{{1,3}})?$"
)
REPEATS = {"double": 2, "triple": 3}
OH = ("oh", "o")


def write_numbers(page: Page) -> None:
    page.scan(OPENERS | ORDINALS.keys() | DIGITS.keys() | REPEATS.keys(), lambda start: read(page, start))


def read(page: Page, start: int) -> Reading | None:
    if page.tokens[start].kind is not Kind.WORD:
        return None
    if IDENTIFIER.search(" ".join(page.words[max(start - 4, 0) : start]).lower()):
        return read_identifier(page, start)
    reading = read_digit_string(page, start) or read_rank(page, start) or read_amount(page, start)
    if reading and page.tokens[reading.end - 1].last - page.tokens[start].first >= reading.end - start:
        return reading._replace(doubt=f"The author hesitated inside {reading.text}. It may be two numbers.")
    return reading


def read_identifier(page: Page, start: int) -> Reading | None:
    """Takes the digits in whatever groups they were said."""
    digits, end = "", start
    while end < start + 40:
        word, group = page.word(end), read_cardinal(page.words, end)
        if word in REPEATS and page.word(end + 1) in DIGITS:
            digits, end = digits + DIGITS[page.words[end + 1]] * REPEATS[word], end + 2
        elif group and page.word(group[1]) not in UNIT_WORDS:
            digits, end = digits + str(group[0]), group[1]
        elif word in OH or (digits and word in ("-", "–")):
            digits, end = digits + DIGITS.get(word, "-"), end + 1
        else:
            break
    return Reading(digits, end) if digits else None


def read_digit_string(page: Page, start: int) -> Reading | None:
    """Digits said one by one. A short run with an "oh" is left alone: "one oh five", "two four oh nylon"."""
    end, before = start, page.word(start - 1)
    while page.word(end) in DIGITS and page.word(end + 1) not in ("hundred", "thousand") and end < start + 40:
        end += 1
    said = page.words[start:end]
    decimals, end = read_decimals(page.words, end)
    digits, after = "".join(DIGITS[word] for word in said) + decimals, page.word(end)
    if before in ("para", "p") and len(said) == 4:
        return Reading(digits, end)
    if len(said) < 5:
        is_other = set(OH) & set(said) or after == "and" or re.fullmatch(THREAD, after)
        if len(said) < 3 or is_other or before in LABELS | {"point"}:
            return None
    elif after not in UNIT_WORDS and not decimals:
        return Reading(digits, end)
    return Reading(digits, end, doubt=f"{digits} was said digit by digit. It may be more than one number.")


def read_rank(page: Page, start: int) -> Reading | None:
    """Ordinals stay words up to ninth. "A thirty second pause" and "one tenth" hold none."""
    ordinal, before = read_ordinal(page.words, start), page.word(start - 1)
    if not ordinal or ordinal[0] < 10:
        return None
    value, end = ordinal
    if page.words[end - 1] == "second" and before not in ("the", "her", "his", "their"):
        return None
    return None if before in ("a", "one") and value in (10, 16) else Reading(write_ordinal(value), end)


def read_amount(page: Page, start: int) -> Reading | None:
    if not (number := read_number(page.words, start)):
        return None
    said = page.words[start : number.end]
    is_vague = said[0] == "hundred" and page.word(start - 1) in word_set("few several couple per the")
    if is_vague or said == ["a", "million"]:
        return None
    if said[-1] in ("million", "billion") and (head := read_number(said[:-1], 0)) and len(head.digits) < 4:
        return Reading(head.digits, number.end - 1, Kind.NUMBER)
    if number.short and said[1] not in OH:
        return read_short_form(page, start, number)
    digits = "0" * number.digits.startswith(".") + number.digits
    return Reading(digits, number.end, Kind.NUMBER, other_reading(page, start, number.end, digits))


def other_reading(page: Page, start: int, end: int, digits: str) -> str:
    """Says what else a number said in full may be."""
    said, before, after = page.words[start:end], page.word(start - 1), page.word(end)
    if before == "point" and page.word(start - 2) in BEFORE_THE_NOUN_POINT and after in DOSE_UNITS:
        return f'This may be 0.{digits}: "point" was taken as a word.' if len(digits) == 1 else ""
    if after in AFTER_A_COUNT and said[-1] in ("one", "two") and said[-2:-1] not in ([], ["point"]):
        return f"This may be {digits}, or a strength and then a count of {said[-1]}."
    if [before, *said[:2]] == ["at", "one", "point"] and after not in UNIT_WORDS and after.endswith("s"):
        return 'This may be the words "at one point".'
    return ""


def read_short_form(page: Page, start: int, number: Number) -> Reading:
    """Reads "two twenty" as 220, but "two twenty milligram tablets" as two tablets."""
    count, before, unit = VALUES[page.words[start]], page.word(start - 1), page.word(number.end)
    size = (read_number(page.words, start + 1) or number).digits
    whole = Reading(number.digits, number.end, Kind.NUMBER)
    is_suture = size == "10" and unit in (*OH, "zero")
    if before in LABELS or is_suture or (count > 9 and unit in UNIT_WORDS - SINGULAR_UNITS):
        return Reading(str(count), start + 1, Kind.NUMBER)
    nearby = page.words[max(start - 6, 0) : number.end + 4]
    if count == 20 and size[-1] in "05" and word_set("vision acuity eye eyes").intersection(nearby):
        return Reading(f"20/{size}", number.end)
    doubt = f"This may be {number.digits}, or {page.words[start]} of {size}."
    if unit == "by":
        return whole._replace(doubt=doubt)
    if before in ("a", "an", "/", "over") or before in VALUES or unit not in UNIT_WORDS:
        return whole
    if counts_things(count, unit, page.word(number.end + 1)):
        split = Reading(f"{page.words[start]} {size}", number.end, Kind.NUMBER)
        return (whole if before in DRUG_NAMES else split)._replace(doubt=doubt)
    return whole._replace(doubt=doubt) if unit in DOSE_UNITS and before not in DRUG_NAMES else whole


def counts_things(count: int, unit: str, thing: str) -> bool:
    """Whether the unit describes a thing that is counted: "milligram tablets", "centimeter incisions"."""
    if unit in DOSE_UNITS:
        return thing in DOSE_FORMS or (thing in DRUG_NAMES and unit == "milligram" and count < 3)
    is_thing = thing.isalpha() and thing not in FUNCTION_WORDS and (thing.endswith("s") or count == 1)
    return unit in ("gauge", "french", "year") or (unit in SINGULAR_UNITS and is_thing)
