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
    say_cardinal,
    say_digits,
    write_ordinal,
)
from formatting.english.tables import (
    DOSE_FORMS,
    DOSE_UNITS,
    DRUG_NAMES,
    FUNCTION_WORDS,
    UNIT_WORDS,
    UNITS,
    any_of,
    word_set,
)
from formatting.page import Kind, Page, Reading
from formatting.stages.figures.neighbours import SPAN, SPANS, read_before_a_count, read_range_start
from formatting.stages.figures.notation import THREAD

SINGULAR_UNITS = frozenset(unit.spoken[1] for unit in UNITS) | word_set("mg mcg ml cc cm mm")
AFTER_A_COUNT = DOSE_FORMS | word_set("daily p.o. PO inhalation puff puffs spray sprays drop drops")
# The number after one of these is a label, and never the first half of "one twenty".
LABELS = word_set("number type grade stage class gravida para nerves nerve b c l s t")
IDENTIFIED = word_set("record chart account hospital nhs phone telephone fax id mr patient claim serial lot")
IDENTIFIER = re.compile(
    rf"\b(?:{any_of(IDENTIFIED | {'room', 'dispense'})} number|mrn|zip code)(?: is| :)?(?: [a-z]{{1,3}})?$"
)
JOINTS = word_set("point hundred thousand")
REPEATS = {"double": 2, "triple": 3}
COUNTING = "123456789"  # Upwards in a guess, and downwards in a taper.
OH = ("oh", "o")


def say_typed_digits(page: Page) -> None:
    """A worker who mends one word of a spoken number may type it in digits: "point 5", "2 hundred"."""
    edits = []
    for index, word in enumerate(page.words):
        if len(word) < 4 and word.isdecimal():
            before, after = page.word(index - 1), page.word(index + 1)
            if before in JOINTS or after in JOINTS:
                said = say_digits(word) if before == "point" else say_cardinal(int(word))
                edits.append(page.replace(index, index + 1, said, Kind.WORD))
    page.splice(edits)


def write_numbers(page: Page) -> None:
    page.scan(OPENERS | ORDINALS.keys() | DIGITS.keys() | REPEATS.keys(), lambda start: read(page, start))


def read(page: Page, start: int) -> Reading | None:
    if page.tokens[start].kind is not Kind.WORD:
        return None
    number = read_number(page.words, start)
    if number and (reading := read_before_a_count(page, start, number) or read_range_start(page, start)):
        return reading
    if IDENTIFIER.search(" ".join(page.words[max(start - 4, 0) : start]).lower()):
        return read_identifier(page, start)
    reading = read_digit_string(page, start) or read_rank(page, start) or read_point(page, start)
    reading = reading or (read_amount(page, start, number) if number else None)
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
    if after in SPANS | {"times"} and digits in COUNTING:
        return None
    if len(said) < 5:
        is_other = set(OH) & set(said) or after == "and" or re.fullmatch(THREAD, after)
        if len(said) < 3 or is_other or before in LABELS | {"point"}:
            return None
    elif after not in UNIT_WORDS and not decimals and digits not in COUNTING[::-1]:
        return Reading(digits, end)
    return Reading(digits, end, doubt=f"{digits} was said digit by digit. It may be more than one number.")


def read_rank(page: Page, start: int) -> Reading | None:
    """Ordinals stay words up to ninth. "A thirty second pause" and "one tenth" hold none."""
    ordinal, before = read_ordinal(page.words, start), page.word(start - 1)
    if not ordinal or ordinal[0] < 10:
        return None
    value, end = ordinal
    if page.word(end) == "thing":
        return None
    if page.words[end - 1] == "second" and before not in ("the", "her", "his", "their"):
        return None
    return None if before in ("a", "one") and value in (10, 16) else Reading(write_ordinal(value), end)


def read_point(page: Page, start: int) -> Reading | None:
    """Tells "at one point two weeks ago" and "each point five milligram tablet" by what follows."""
    if page.word(start - 1) == "at" and page.words[start : start + 2] == ["one", "point"]:
        is_phrase = page.word(start + 3) in SPANS and page.word(start + 4) in ("ago", "earlier", "later")
        return Reading("one point", start + 2, Kind.WORD) if is_phrase else None
    decimals, end = read_decimals(page.words, start)
    is_led = page.word(start - 1) in ("this", "that", "each", "same")
    if (
        decimals
        and is_led
        and page.word(end) in DOSE_UNITS
        and "at" not in page.words[max(start - 3, 0) : start]
    ):
        return Reading(
            f"0{decimals}", end, Kind.NUMBER, f'This may be the word "point" and then {decimals[1:]}.'
        )
    return None


def read_amount(page: Page, start: int, number: Number) -> Reading | None:
    said = page.words[start : number.end]
    is_vague = said[0] == "hundred" and page.word(start - 1) in word_set("few several couple per the")
    if is_vague or said == ["a", "million"]:
        return None
    if said[-1] in ("million", "billion") and (head := read_number(said[:-1], 0)) and len(head.digits) < 4:
        return Reading(head.digits, number.end - 1, Kind.NUMBER)
    if number.short and said[1] not in OH:
        return read_short_form(page, start, number)
    if said[0] == "twenty" and said[2:] == ["hundred"] and is_acuity(page, start, number):
        return Reading(f"20/{int(number.digits) - 2000}", number.end)
    return Reading(
        number.written, number.end, Kind.NUMBER, other_reading(page, start, number.end, number.written)
    )


def is_acuity(page: Page, start: int, number: Number) -> bool:
    return not word_set("vision acuity eye eyes").isdisjoint(page.words[max(start - 6, 0) : number.end + 4])


def other_reading(page: Page, start: int, end: int, digits: str) -> str:
    """Says what else a number said in full may be."""
    said, before, after = page.words[start:end], page.word(start - 1), page.word(end)
    if (
        before == "point"
        and page.word(start - 2) in BEFORE_THE_NOUN_POINT
        and after in DOSE_UNITS | {"percent"}
    ):
        return f'This may be 0.{digits}: "point" was taken as a word.' if len(digits) == 1 else ""
    is_counted = after in AFTER_A_COUNT or (after in DRUG_NAMES and before != "number")
    is_counted |= before in DRUG_NAMES and "point" in said and after not in UNIT_WORDS
    if is_counted and said[-1] in ("one", "two") and said[-2:-1] not in ([], ["point"]):
        return f"This may be {digits}, or a strength and then a count of {said[-1]}."
    if said[-3:-1] == ["point", "one"] and VALUES.get(said[-1], 0) > 9 and after not in UNIT_WORDS:
        return f"This may be {digits}, or {digits[:-2]} and then {digits[-2:]}."
    if [before, *said[:2]] == ["at", "one", "point"] and after not in UNIT_WORDS and after.endswith("s"):
        return 'This may be the words "at one point".'
    return ""


def read_short_form(page: Page, start: int, number: Number) -> Reading:
    """Reads "two twenty" as 220, but "two twenty milligram tablets" as two tablets."""
    count, before, unit = VALUES[page.words[start]], page.word(start - 1), page.word(number.end)
    size = (read_number(page.words, start + 1) or number).digits
    whole = Reading(number.digits, number.end, Kind.NUMBER)
    is_suture = size == "10" and unit in (*OH, "zero")
    is_level = page.word(start - 2) in ("c", "t", "l") and VALUES.get(before) == count - 1
    is_guess = unit in SPANS and count > 1 and size in ("10", "15")  # "Five ten minutes".
    if (
        before in LABELS
        or is_suture
        or is_level
        or is_guess
        or (count > 9 and is_no_year(page, start, number))
    ):
        return Reading(str(count), start + 1, Kind.NUMBER)
    if count == 20 and size[-1] in "05" and is_acuity(page, start, number):
        return Reading(f"20/{size}", number.end)
    doubt = f"This may be {number.digits}, or {page.words[start]} of {size}."
    if unit == "by":
        return whole._replace(doubt=doubt)
    if before in ("a", "an", "/", "over") or before in VALUES or unit not in UNIT_WORDS:
        return whole
    if counts_things(count, unit, page.word(number.end + 1)):
        split = Reading(f"{page.words[start]} {size}", number.end, Kind.NUMBER)
        return (whole if before in DRUG_NAMES else split)._replace(doubt=doubt)
    is_doubtful = unit in SPANS or (unit in DOSE_UNITS and before not in DRUG_NAMES)
    return whole._replace(doubt=doubt) if is_doubtful else whole


def is_no_year(page: Page, start: int, number: Number) -> bool:
    """ "Twenty twenty five" is two strengths after a drug, and "twenty ten" two steps of a taper."""
    before = page.word(start - 1)
    is_dose = before.lower() in DRUG_NAMES | {"hctz"} or (
        before in VALUES and VALUES[before] in range(30, 100, 10)
    )
    return is_dose or "." in number.digits or page.word(number.end) in UNIT_WORDS - SINGULAR_UNITS


def counts_things(count: int, unit: str, thing: str) -> bool:
    """Whether the unit describes a thing that is counted: "milligram tablets", "centimeter incisions"."""
    if unit in DOSE_UNITS:
        return thing in DOSE_FORMS or (thing in DRUG_NAMES and unit == "milligram" and count < 3)
    is_thing = thing.isalpha() and thing not in FUNCTION_WORDS and (thing.endswith("s") or count == 1)
    return unit in SPAN | {"gauge", "french"} or (unit in SINGULAR_UNITS and is_thing)
