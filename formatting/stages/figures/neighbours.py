"""Two numbers said one after the other, which the grammar would run together or a reader would."""

from formatting.english.numbers import VALUES, Number, read_number, read_tens, say_cardinal
from formatting.english.tables import DOSE_FORMS, DOSE_UNITS, DRUG_NAMES, UNIT_WORDS, UNITS, word_set
from formatting.page import Edit, Kind, Page, Reading
from formatting.stages.figures.quantities import LINKS, MEASURES

SPANS = frozenset(unit.spoken[0] for unit in UNITS if unit.kind == "time")
SPAN = frozenset(unit.spoken[1] for unit in UNITS if unit.kind == "time")
TAKEN = DOSE_FORMS | word_set("puff puffs spray sprays drop drops")
COUNTED = SPANS | TAKEN | word_set("times refill refills")
BESIDE_VITALS = word_set("liters litres plus")  # "Saturation ninety two liters".
TESTS = MEASURES.keys() - {"age", "aged"}
SCALES = {"hundred": 100, "thousand": 1000}
MOST_AT_ONCE = 4  # Tablets or puffs.


def read_before_a_count(page: Page, start: int, number: Number) -> Reading | None:
    """The last word of "five hundred three times a day" counts the times, and is no part of the dose."""
    end = number.end - 1
    head, count, thing = (
        read_number(page.words[start:end], 0),
        VALUES.get(page.words[end]),
        page.word(end + 1),
    )
    if not head or head.end != end - start or not count or len(head.digits) < 2:
        return None
    if count > 14 and "." not in head.digits:
        return None
    is_last_span = thing in SPAN and page.word(end + 2) == "ago"
    is_counted = (thing in COUNTED or is_last_span) and (count == 1) != thing.endswith("s")
    if not is_counted and thing not in BESIDE_VITALS:
        return None
    is_apart = stands_apart(page, start, number, count)
    if not is_apart and (page.word(start - 1).lower() not in DRUG_NAMES or thing in ("hours", "minutes")):
        return None
    whole, first = number.written, head.written
    doubt = f"This may be {whole} {thing}, or {first} and then {page.words[end]} {thing}."
    return (
        Reading(first, end, Kind.NUMBER, doubt) if is_apart else Reading(whole, end + 1, Kind.NUMBER, doubt)
    )


def stands_apart(page: Page, start: int, number: Number, count: int) -> bool:
    """Whether the whole number would be an unlikely count of what follows it."""
    thing, following = page.word(number.end), page.word(number.end + 1)
    lead = [word.lower() for word in page.words[max(start - 8, 0) : start]]
    subject = next((word for word in reversed(lead) if word not in LINKS), "")
    decimals = number.digits.partition(".")[2]
    is_long = bool(decimals) or float(number.digits) > 100
    if thing in BESIDE_VITALS:
        return subject in TESTS and count < (5 if thing == "plus" else 10)
    if thing.startswith("refill"):
        return True
    if thing in TAKEN:
        return count == 1 or (is_long and count <= MOST_AT_ONCE)
    if thing == "times":
        is_rate = following in word_set("a per each every daily weekly")
        return is_rate and (is_long or subject in DRUG_NAMES)
    if subject == "over":
        return following == "ago" and not word_set("pressure bp").isdisjoint(lead)
    is_value = subject in DRUG_NAMES or subject in TESTS
    return thing != "seconds" and ((is_long and is_value) or decimals not in ("", "25", "75"))


def read_range_start(page: Page, start: int) -> Reading | None:
    """ "Two to three hundred" starts at 200. "One to two hundred thousand" is a dilution."""
    if not (low := read_tens(page.words, start)) or not (high := read_tens(page.words, low[1] + 1)):
        return None
    link, scale = page.word(low[1]), SCALES.get(page.word(high[1]))
    is_range = link in ("to", "or") or (link == "and" and page.word(start - 1) == "between")
    if not is_range or not scale or not low[0] < high[0] <= 3 * low[0] or page.word(high[1] + 1) in SCALES:
        return None
    if word_set("ratio titer titre dilution").intersection(page.words[max(start - 3, 0) : start]):
        return None
    doubt = f"This range may start at {low[0] * scale} or at {low[0]}."
    return Reading(f"{low[0] * scale:,}", low[1], Kind.NUMBER, doubt)


def part_numbers(page: Page) -> None:
    """Spells out a count, or puts in a comma. Any other pair may be one number, misheard."""
    commas: list[Edit] = []
    for index, first in enumerate(page.tokens[:-1]):
        if not (page.words[index + 1][0].isdigit() and first.text[-1].isdigit()):
            continue
        if first.kind is Kind.DATE or (first.kind is Kind.NUMBER and takes_comma(page, index)):
            commas.append((index + 1, index + 1, [first.beside(",", Kind.MARK)]))
        elif first.kind is Kind.NUMBER:
            settle_pair(page, index)
    page.put(page.tokens)
    page.splice(commas)


def takes_comma(page: Page, index: int) -> bool:
    """After a year, or between the guesses of "two, three days"."""
    first = page.words[index]
    if page.word(index - 1) in ("in", "since") and len(first) == 4 and first.startswith(("19", "20")):
        return True
    ahead = (page.word(at) for at in range(index + 2, index + 8))
    is_span = next((word for word in ahead if not word.isdecimal()), "") in SPANS
    return is_span and not len(first) > len(page.words[index + 1]) == 1


def settle_pair(page: Page, index: int) -> None:
    first, second = page.tokens[index : index + 2]
    unit, thing = page.word(index + 2), page.word(index + 3)
    if len(first.text) > len(second.text) == 1 and (
        unit in COUNTED | {"half"} or (unit in SPAN and thing == "ago")
    ):
        return  # A number under ten that follows another is spelled out later.
    is_dose = unit.lower() in DOSE_UNITS
    is_size = thing in DOSE_FORMS if is_dose else "-" in second.text or unit in UNIT_WORDS | {"x", "French"}
    if len(first.text) == 1 and is_size and page.word(index - 1) not in DRUG_NAMES:
        first.text, first.kind = say_cardinal(int(first.text)), Kind.WORD
        second.kind, second.glue = Kind.FIXED, " "
    elif "/" not in second.text:
        first.kind = Kind.FIXED
        if unit != "times" and not page.word(index + 2)[:1].isdigit():
            second.kind = Kind.FIXED
        page.doubt([first, second], "number", f"{first.text} and {second.text} stand side by side.")
