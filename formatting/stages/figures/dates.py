"""Dates. They are read before other numbers, whose short forms would run them together."""

from collections.abc import Iterator
from datetime import date

from formatting.english.numbers import (
    DIGITS,
    ORDINALS,
    VALUES,
    read_cardinal,
    read_ordinal,
    read_pair,
    read_tens,
)
from formatting.english.tables import MONTHS, UNIT_WORDS, word_set
from formatting.page import Kind, Page, Reading
from formatting.style import Style

MONTH_NUMBERS = {month.lower(): number for number, month in enumerate(MONTHS, 1)}
NUMERALS = VALUES.keys() | {"oh", "o"}
BEFORE_A_DATE = word_set(
    "on since until till from by of for dated born birth service visit date before after through to "
    "and is was , : DOB dob"
)
BEFORE_A_MONTH = word_set("in since until last next early late mid of")
AFTER_A_COUNT = UNIT_WORDS | word_set("hundred thousand point times")
SEPARATORS = ("/", "-", "–")
DATE_LABELS = word_set("birth dob DOB born dated date")
DATED_EVENTS = word_set("service visit admission discharge surgery procedure")
Part = tuple[int, int]  # A value, and the index after its words.


def write_dates(page: Page) -> None:
    page.scan(MONTH_NUMBERS, lambda start: read_month_first(page, start))
    page.scan(
        NUMERALS | ORDINALS.keys() | {"the"},
        lambda start: read_day_first(page, start) or read_numeric(page, start),
    )


def write_date(style: Style, month: int, day: int, year: int | None) -> str:
    if style.date_order == "dmy":
        return f"{day} {MONTHS[month - 1]} {year or ''}".strip()
    return f"{MONTHS[month - 1]} {day}" + (f", {year}" if year else "")


def dated(text: str, end: int, year: int | None, month: int, day: int) -> Reading:
    try:
        value = date(year or 2000, month, day).isoformat()
    except ValueError:
        return Reading(text, end, Kind.DATE, f"There is no such date as {text}.")
    return Reading(text, end, Kind.DATE, value=value if year else "")


def read_year(page: Page, start: int) -> Part | None:
    words = page.words
    century = VALUES.get(page.word(start))
    pair = read_pair(words, start + 1) if century in (19, 20) else None
    year = (century * 100 + pair[0], pair[1]) if century and pair else read_cardinal(words, start)
    if len(page.word(start)) == 4 and page.words[start].isdecimal():
        year = (int(words[start]), start + 1)
    return year if year and 1900 <= year[0] < 2100 and page.word(year[1]) not in UNIT_WORDS else None


def days_at(page: Page, start: int) -> Iterator[Part]:
    """Every way to read a day, longest first: "twenty two thousand eight" may be the 20th."""
    word = page.word(start)
    readings = (
        read_ordinal(page.words, start),
        read_tens(page.words, start),
        (VALUES.get(word, 0), start + 1),
    )
    typed = (int(word), start + 1) if word.isdecimal() and len(word) < 3 else None
    yield from (day for day in (*readings, typed) if day and 0 < day[0] < 40)


def year_after(page: Page, start: int) -> Part | None:
    return read_year(page, start + (page.word(start) in (",", "of")))


def read_month_first(page: Page, start: int) -> Reading | None:
    word, before, month = page.words[start], page.word(start - 1), MONTH_NUMBERS[page.words[start]]
    day_led = page.word(start - 1 - (before == "of")) in ORDINALS
    if day_led or (before in VALUES and read_year(page, start + 1)):
        return None
    days = list(days_at(page, start + 1 + (page.word(start + 1) == "the")))
    for day, end in days:
        if year := year_after(page, end):
            return dated(write_date(page.style, month, day, year[0]), year[1], year[0], month, day)
    if year := year_after(page, start + 1):
        link = " of" if page.word(start + 1) == "of" else ""
        return Reading(f"{word.title()}{link} {year[0]}", year[1], Kind.DATE)
    may_be_verb = word in ("may", "march")
    for day, end in days[:1]:
        # "In June two polyps were removed" gives no day.
        is_count = page.word(end) in AFTER_A_COUNT or (before == "in" and page.word(end - 1) not in ORDINALS)
        if not is_count and (not may_be_verb or before in BEFORE_A_DATE or not before):
            return dated(write_date(page.style, month, day, None), end, None, month, day)
    return Reading(word.title(), start + 1) if may_be_verb and before in BEFORE_A_MONTH else None


def read_day_first(page: Page, start: int) -> Reading | None:
    for day, end in days_at(page, start + (page.words[start] == "the")):
        has_of, is_ordinal = page.word(end) == "of", page.word(end - 1) in ORDINALS
        if month := MONTH_NUMBERS.get(page.word(end + has_of)):
            year = year_after(page, end + has_of + 1)
            if year or (is_ordinal and (has_of or month not in (3, 5))):
                value, end = year or (None, end + has_of + 1)
                return dated(write_date(page.style, month, day, value), end, value, month, day)
    return None


def parts_at(page: Page, start: int) -> list[tuple[str, int]]:
    """Every way to read one or two digits, with a leading zero if one was said."""
    word = page.word(start)
    if DIGITS.get(word) == "0":
        return [(f"0{DIGITS[page.words[start + 1]]}", start + 2)] if page.word(start + 1) in DIGITS else []
    readings = {read_tens(page.words, start), (VALUES[word], start + 1)} if word in VALUES else set()
    return [(str(value), end) for value, end in filter(None, readings)]


def read_numeric(page: Page, start: int) -> Reading | None:
    """Reads "three slash four slash nineteen fifty", and the same without slashes where a date is due."""
    before = page.word(start - 1)
    if before in NUMERALS or before == "/":
        return None
    label = start - 1 - (before in (":", "is", "was", "on"))
    # "On admission one twenty eighty" is a blood pressure.
    is_event = page.word(label) in DATED_EVENTS and (
        before == "on" or "date" in page.words[max(label - 3, 0) : label]
    )
    labelled = is_event or page.word(label) in DATE_LABELS
    readings = [
        numeric_date(page.style, first, second, year, end)
        for first, second, year, end, separated in numeric_parts(page, start)
        if separated or labelled or (before in ("on", "since", "from") and (len(year) == 4 or year[0] == "0"))
    ]
    longest = sorted(reading for reading in readings if reading.end == max(other.end for other in readings))
    if len(longest) > 1:
        doubt = f"This date may be {' or '.join(reading.text for reading in longest)}."
        return longest[0]._replace(doubt=doubt, value="")
    return longest[0] if longest else None


def numeric_parts(page: Page, start: int) -> Iterator[tuple[str, str, str, int, bool]]:
    """Every way to read a day, a month and a year; with its end, and whether separators were said."""
    for first, middle in parts_at(page, start):
        separated = page.word(middle) in SEPARATORS
        for second, last in parts_at(page, middle + separated):
            month, day = sorted([int(first), int(second)])
            if separated != (page.word(last) in SEPARATORS) or month > 12 or day > 31:
                continue
            full = read_year(page, last + separated)
            for year, end in [(str(full[0]), full[1])] if full else parts_at(page, last + separated):
                after = page.word(end)
                if len(year) > 1 and after not in UNIT_WORDS and (full or after not in NUMERALS):
                    yield first, second, year, end, separated


def numeric_date(style: Style, first: str, second: str, year: str, end: int) -> Reading:
    month, day = (int(first), int(second))[:: 1 if style.date_order == "mdy" else -1]
    # The text keeps the year as dictated. Only a field's value takes the latest century that has come.
    full = int(year) if len(year) == 4 else (this := date.today().year) - (this - int(year)) % 100
    return dated(f"{first}/{second}/{year}", end, full, month, day)
