"""Times of day. Without a sign that it is one, "five thirty" stays the number 530."""

from formatting.english.numbers import VALUES, read_pair
from formatting.english.tables import DRUG_NAMES, UNIT_WORDS, any_of, word_set
from formatting.page import Kind, Page, Reading
from formatting.stages.figures.dates import NUMERALS, parts_at

BEFORE_A_TIME = word_set("at around about until till by approximately")
AFTER_A_NUMBER = UNIT_WORDS | NUMERALS | word_set("over point beats")
TIMED_EVENTS = word_set(
    "began arrived appointment awoke woke admitted onset pronounced scheduled born came seen"
)
HALF_DAYS = {"am": "a.m.", "pm": "p.m.", "a.m.": "a.m.", "p.m.": "p.m."}
UNTIL_A_TIME = rf"(?:to|until) (?:\S+ ){{1,3}}{any_of(HALF_DAYS)}"
PART_OF_DAY = r"(?:in the|this|that|yesterday|tomorrow) (?:morning|afternoon|evening)|(?:last|at) night"


def write_times(page: Page) -> None:
    page.scan(NUMERALS, lambda start: read_time(page, start))


def read_time(page: Page, start: int) -> Reading | None:
    """A drug's name is followed by its dose: "lasix one twenty a m" holds no time."""
    before = page.word(start - 1)
    if before in ("point", "hundred", "over") or before in DRUG_NAMES or VALUES.get(before, 0) >= 20:
        return None
    return read_military_time(page, start) or read_clock(page, start)


def read_clock(page: Page, start: int) -> Reading | None:
    hour, before = VALUES.get(page.words[start], 0), page.word(start - 1)
    if not 0 < hour <= 12:
        return None
    pair = read_pair(page.words, start + 1 + (page.word(start + 1) == ":"))
    minute, end = pair if pair and pair[0] < 60 else (None, start + 1)
    clock, after = str(hour) if minute is None else f"{hour}:{minute:02}", page.word(end)
    if after in HALF_DAYS:
        return Reading(f"{clock} {HALF_DAYS[after]}", end + 1)
    if after == "o'clock" or (minute is not None and page.match(UNTIL_A_TIME, end)):
        return Reading(clock, end)
    if minute is None or before not in BEFORE_A_TIME or after in AFTER_A_NUMBER:
        return None
    if TIMED_EVENTS.intersection(page.words[max(start - 4, 0) : start]):
        return Reading(clock, end)
    doubt = f"This may be the time {clock} or the number {hour}{minute:02}."
    if page.match(PART_OF_DAY, end):
        # A blood sugar may well be "at one twenty this morning", and hardly 645.
        return Reading(clock, end, doubt=doubt if hour < 5 else "")
    if hour > 9:
        return Reading(clock, end, doubt=doubt)
    return Reading(f"{hour}{minute:02}", end, Kind.NUMBER, doubt) if before == "at" else None


def read_military_time(page: Page, start: int) -> Reading | None:
    for hour, middle in parts_at(page, start):
        rest = (0, middle + 1) if page.word(middle) == "hundred" else read_pair(page.words, middle)
        if rest and rest[0] < 60 and int(hour) < 24 and (hour.startswith("0") or int(hour) > 12):
            after = page.word(rest[1])
            is_cued = page.word(start - 1) in BEFORE_A_TIME and after not in AFTER_A_NUMBER | {"and"}
            if len(hour) == 2 and (is_cued or after == "hours"):
                return Reading(f"{hour}{rest[0]:02}", rest[1])
    return None
