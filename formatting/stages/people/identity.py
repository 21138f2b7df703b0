"""Holds what was dictated against the upload's details. A report on the wrong patient is the worst error."""

import re
from datetime import date

from formatting.english.lexicon import NAMES
from formatting.english.tables import any_of
from formatting.page import Page, Token
from formatting.report import FIELDS
from formatting.stages.figures.dates import write_date
from formatting.stages.people.names import NOT_NAMES, fix_name, name_parts

NAME = r"[\w']+"
TITLED = (
    rf"(?:mister|mr|missus|mrs|miss|ms) (?P<it>{NAME}(?: {NAME})?)(?= (?:is|was|presents|returns|comes|,) )"
)
INTRODUCED = (
    rf"(?P<it>{any_of(NAMES)} {NAME})(?= is an? (?:\S+ ){{0,2}}\d+ year old )",
    rf"patient is (?P<it>{any_of(NAMES)} {NAME})(?= [.,] )",
)
AGED = r"(?<!who )(?:is an?|this)(?: [a-z]+){0,3} (?P<it>\d{1,3})(?= year old )"
OPENING = 60  # Tokens. Later names and ages may be other people's.


def agrees(name: str, said: str, expected: str) -> bool:
    if name in ("patient_name", "author"):
        ours, theirs = name_parts(said), name_parts(expected)
        return ours <= theirs or (len(theirs) > 1 and theirs <= ours)
    if name == "record_number":
        return len({re.sub(r"[\W_]", "", value).upper().lstrip("0") for value in (said, expected)}) == 1
    return not name.startswith("date") or said == expected


def check_field(page: Page, name: str, value: str, tokens: list[Token]) -> None:
    earlier, expected = page.fields.get(name), page.details.get(name)
    if earlier and not agrees(name, value, earlier):
        page.doubt(tokens, "mismatch", f"{FIELDS[name]} was dictated as both {earlier} and {value}.")
    day = iso_date(expected) if name.startswith("date") else None
    only_lacks_year = day and value == write_date(page.style, day.month, day.day, None)
    if expected and not agrees(name, value, expected) and not only_lacks_year:
        page.doubt(
            tokens, "mismatch", f"{FIELDS[name]} was dictated as {value}, but the upload says {expected}."
        )


def check_subject(page: Page) -> None:
    """Most dictations have no preamble, so the name and the age that open the story are checked too."""
    known = page.fields | {name: value for name, value in page.details.items() if value}
    introduced = [found for pattern in INTRODUCED for found in page.find(pattern)]
    introduced = [found for found in introduced if NOT_NAMES.isdisjoint(found.text.split())]
    for found in introduced:
        fix_name(page, found.start, found.end)
    named = min([*page.find(TITLED), *introduced], key=lambda found: found.start, default=None)
    if named and named.start < OPENING and (expected := known.get("patient_name")):
        said = " ".join(word for word in named.text.split() if word.lower() not in NOT_NAMES)
        if not agrees("patient_name", said, expected):
            named.doubt("mismatch", f"The dictation speaks of {said.title()}, but the patient is {expected}.")
    aged, born = next(page.find(AGED), None), iso_date(known.get("date_of_birth"))
    if aged and born:
        age = ((iso_date(known.get("date_of_service")) or date.today()) - born).days / 365.25
        if abs(age - 0.5 - int(aged.text)) > 1.1:
            aged.doubt(
                "mismatch", f"The age was dictated as {aged.text}, but the date of birth gives {int(age)}."
            )


def iso_date(value: str | None) -> date | None:
    try:
        return date.fromisoformat(value or "")
    except ValueError:
        return None
