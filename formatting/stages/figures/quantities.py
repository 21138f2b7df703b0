"""Amounts with their units, ages, and dosing intervals."""

import re

from formatting.english.tables import DRUG_NAMES, UNITS, any_of, read_table, word_set
from formatting.page import Found, Kind, Page
from formatting.stages.figures.notation import NO_UNIT, TIME, N, grouped

SYMBOLS = {word: unit for unit in reversed(UNITS) if unit.kind in ("dose", "measure") for word in unit.spoken}
SYMBOL = any_of(SYMBOLS)
PER_TIME = {"minute": "min", "hour": "h", "day": "day", "dose": "dose"}
PER = rf"(?: (?:per|/) {SYMBOL}(?: (?:per|/) (?:{SYMBOL}|{any_of(PER_TIME)}))?| / {any_of(PER_TIME)})?"
AMOUNT = (
    rf"(?P<amounts>-?[\d/]*{N}(?: (?:to|or) {N})?(?: million| billion)?) (?P<unit>{SYMBOL})(?P<per>{PER})"
)
WORD_UNIT = any_of(
    [
        *word_set("beats breaths teaspoon teaspoons"),
        *(word for unit in UNITS if unit.kind in ("word", "size") for word in unit.spoken),
    ]
)
# What is measured, with the spans of its plausible values.
MEASURES = {
    name: [tuple(map(float, span.split("-"))) for span in spans[0].split(", ")] if spans else []
    for names, *spans in read_table("measures.tsv")
    for name in names.split(", ")
}
LINKS = word_set("level count rate today of is was were are at now about : ,")
MEASURED = rf"(?P<name>(?i:{any_of(MEASURES)}))(?: {any_of(LINKS)}){{0,3}}"
ALSO_DRUGS = word_set(
    "potassium sodium chloride bicarbonate bicarb calcium magnesium digoxin lithium glucose albumin"
)
DRUG = rf"(?P<drug>(?i:{any_of(DRUG_NAMES)}))"
LABEL = any_of(word_set("type grade level gravida para room bed page zone cycle station figure"))
PRESSURE = r"(?:pressure|BP|bp)(?: \D\S*){0,3}"
AGE_OR_SIZE = rf"(?:{WORD_UNIT}|{TIME} (?:old|of age)|\d+%|(?:feet|foot) \d+|x|[/+=–-])"
LABELLED = rf"(?:{MEASURED}|{LABEL}|(?<! a )(?<!per )(?<!each )(?:day|week)|feet|foot|x|[/+=–-])"
RANGE = rf"(?P<it>{N}(?: (?:to|or|and) {N})?)"
ALWAYS_DIGITS = (
    rf"{RANGE}(?= {AGE_OR_SIZE} )",
    rf"(?:[3-9]|{N} to {N})(?= feet )",
    rf"{LABELLED} {RANGE}(?! (?:{TIME}|times?|of the|tablets?) )",
    r"\d\d weeks (?:and )?(?P<it>\d)(?= days? )",
    rf"every {RANGE}(?= (?:hours|minutes) )",
)


def write_quantities(page: Page) -> None:
    page.rewrite(AMOUNT, write_amount)
    page.rewrite(rf"(-?{N}) (?:percent|per cent|%)", r"\1%")
    page.rewrite(rf"q (\d+)(?: to (\d+))? (h|hourly|{TIME})", write_interval)
    page.rewrite(r"q (\d+)", r"q.\1")
    page.rewrite(rf"({N}(?: \d/\d)?) (year|month|week|day) (olds?)", r"\1-\2-\3")
    page.rewrite(r"(\d+) (?:y / o|YO|yo)", r"\1-year-old")
    page.rewrite(r"\d[\d.:]* (?P<it>([ap])m)", r"\2.m.")
    page.rewrite(rf"{N} degrees (?P<it>[fc])", lambda found: found.text.upper())
    page.rewrite(rf"{N} (?P<it>french)", "French")
    page.rewrite(rf"{DRUG} (?P<it>\d+\.\d*0){NO_UNIT}", write_bare_dose)
    if page.style.pressure_unit:
        page.rewrite(rf"{PRESSURE} (?P<it>\d{{2,3}}/\d{{2,3}})(?! mmHg )", r"\g<it> mmHg")


def without_trailing_zeros(amount: str) -> str:
    return amount.rstrip("0").rstrip(".") if "." in amount else amount


def write_bare_dose(found: Found) -> str | None:
    return None if found["drug"] in ALSO_DRUGS else without_trailing_zeros(found.text)


def write_amount(found: Found) -> str | None:
    """A dose loses its trailing zero, since 5.0 is misread as 50. A lab value or a size keeps its own."""
    unit, amounts = SYMBOLS[found["unit"]], found["amounts"]
    if unit.written == "Gy" and found.after() in ("matter", "hair", "white"):
        return None
    per = [PER_TIME.get(name) or SYMBOLS[name].written for name in re.split(" (?:per|/) ", found["per"])[1:]]
    if unit.kind == "dose" and not {"dL", "L", "µL"}.intersection(per) and not is_lab_value(found):
        amounts = re.sub(N, lambda amount: grouped(without_trailing_zeros(amount[0]), 1000), amounts)
    written = unit.written
    if written.endswith("units") and (amounts == "1" or found["unit"].endswith("unit")):
        written = written.removesuffix("s")
    return f"{amounts} {'/'.join([written, *per])}"


def is_lab_value(found: Found) -> bool:
    """Only links may stand between the test's name and its value: "hemoglobin is 12.0 g"."""
    for distance in range(1, 5):
        word = found.before(distance).lower()
        if word == "level" or word not in LINKS - {","}:
            return word == "level" or word in MEASURES.keys() - ALSO_DRUGS
    return False


def write_interval(found: Found) -> str:
    least, most, unit = found[1], found[2], found[3]
    style = found.page.style.frequencies
    if style == "plain":
        return f"every {least}{f' to {most}' if most else ''} {'hours' if unit == 'h' else unit}"
    span = f"{least}-{most}" if most else least
    if unit == "h":
        return f"q.{span}h." if style == "latin" else f"Q{span}H"
    return f"q.{span} {unit}" if style == "latin" else f"Q{span} {unit}"


def keep_digits(page: Page) -> None:
    """Measurements, ages and labels take digits however small, so no later stage may spell them."""
    for pattern in ALWAYS_DIGITS:
        for found in page.find(pattern):
            for token in found.tokens:
                if token.kind is Kind.NUMBER:
                    token.kind = Kind.FIXED
