"""Flags numbers that are unlikely. What was dictated is written all the same."""

from math import inf

from formatting.english.tables import DRUGS
from formatting.page import Page
from formatting.stages.figures.notation import TIME, N
from formatting.stages.figures.quantities import ALSO_DRUGS, DRUG, MEASURED, MEASURES, PRESSURE

LIMITS = {name.lower(): limit for name, limit in DRUGS.items()}
MILLIGRAMS = {"mcg": 0.001, "mg": 1.0, "g": 1000.0}
DOSE = r"(?P<it>(?P<amount>\d[\d,]*(?:\.\d+)?) (?P<unit>mcg|mg|g))"
DOSES = (rf"{DRUG}(?: (?:to|at|of|dose|is|was|p\.o\.|[A-Z]{{2}})){{0,2}} {DOSE}", rf"{DOSE} of {DRUG}")
FREQUENCY = r"(?:daily|nightly|once|twice|at bedtime|by mouth|p\.o\.|[btq]\.i\.d\.|PO|[BTQ]ID)"
ONLY_IN_MILLIGRAMS = 8  # With a lower limit than this, a dose with no unit may be in micrograms.
SMALLEST_SHARE = 1 / 2000  # Of a drug's limit: a dose below it was most likely said in the wrong unit.


def check_numbers(page: Page) -> None:
    check_measures(page)
    check_doses(page)


def check_measures(page: Page) -> None:
    for found in page.find(rf"{MEASURED} (?P<it>(?P<value>{N})%?)(?! (?:{TIME}|times) )"):
        name, value = found["name"].lower(), float(found["value"])
        is_dose = name in ALSO_DRUGS and (
            found.after() in ("mg", "mEq", "g", "mmol", "mL") or "%" in found.text
        )
        if MEASURES[name] and not is_dose and not any(low <= value <= high for low, high in MEASURES[name]):
            found.doubt("number", f"{found.text} is not a plausible {found['name']}.")
    for found in page.find(rf"{PRESSURE} (?P<it>(\d+)/(\d+))"):
        high, low = float(found[2]), float(found[3])
        if not (40 <= high <= 300 and 10 <= low <= 200 and low < high) and found.near("blood|BP|bp", 5):
            found.doubt("number", f"{found.text} is not a plausible blood pressure.")
    for found in page.find(rf"({N})\+?/(5|6|10)"):
        if float(found[1]) > int(found[2]) and found.near("pain|strength|murmur|scale|rate"):
            found.doubt("number", f"A score of {found.text} is above the top of its scale.")
    for found in page.find(r"\d{3,}(?= years? (?:old|of age) )"):
        if float(found.text) > 120:
            found.doubt("number", f"{found.text} is not a plausible age.")


def check_doses(page: Page) -> None:
    for found in page.find(r"(\d\S* (?:mcg|mg|g|mL|units)) \1"):
        found.doubt("number", f"{found[1]} was said twice.")
    for found in page.find(rf"{DRUG} (?P<it>{N})(?= {FREQUENCY} )"):
        if ONLY_IN_MILLIGRAMS <= LIMITS[found["drug"].lower()] < float(found.text):
            found.doubt("number", f"{found.text} is not a usual dose of {found['drug']}. Listen again.")
    for pattern in DOSES:
        for found in page.find(pattern):
            milligrams = float(found["amount"].replace(",", "")) * MILLIGRAMS[found["unit"]]
            limit = LIMITS[found["drug"].lower()]
            if limit < inf and not limit * SMALLEST_SHARE <= milligrams <= limit:
                found.doubt("number", f"{found.text} is not a usual dose of {found['drug']}. Listen again.")
