"""A worker's own text expander."""

import re
from collections.abc import Iterable

from django.db import transaction

from crowd.models import Preferences
from crowd.work import clean
from formatting.files.sheets import find_header, read_rows, read_tables
from formatting.files.unpacking import MEGABYTE, decode
from records.models import User

MOST_BYTES = 10 * MEGABYTE
MOST_ENTRIES = 50_000
LONGEST_SHORT_FORM, LONGEST_EXPANSION = 40, 5000
COLUMNS = {
    "short form": ["short", "abbreviation", "abbr", "shortcut", "replace", "trigger"],
    "expansion": ["long form", "long", "with", "replacement", "text", "phrase"],
}
EQUALS = re.compile(r"([^\s=,;]+) *= *(.*)")


def read_expansions(data: bytes) -> dict[str, str]:
    """Takes lines of short=long, or a sheet of two columns with or without a header."""
    if len(data) > MOST_BYTES:
        raise ValueError(f"the file is larger than {MOST_BYTES // MEGABYTE} MB")
    if not data.startswith(b"PK"):
        lines = [
            (number, line.strip()) for number, line in enumerate(decode(data).splitlines(), 1) if line.strip()
        ]
        if lines and EQUALS.fullmatch(lines[0][1]):
            return checked((number, *line.partition("=")[::2]) for number, line in lines)
    tables = read_tables(data)
    if any(len(find_header(table, COLUMNS)[1]) == len(COLUMNS) for table in tables):
        return checked(
            (row.line, *(row.cells[key] for key in COLUMNS)) for row in read_rows(tables, COLUMNS, COLUMNS)
        )
    rows = [(line.number, [cell for cell in line.cells if cell]) for table in tables for line in table.lines]
    if wrong := next((number for number, cells in rows if len(cells) != 2), None):
        raise ValueError(f"row {wrong} should have two cells, a short form and its expansion")
    return checked((number, *cells) for number, cells in rows)


def checked(rows: Iterable[tuple]) -> dict[str, str]:
    found: dict[str, str] = {}
    for number, *cells in rows:
        short, long = (clean(cell, MOST_BYTES).strip() for cell in cells)
        if len(short.split()) != 1 or len(short) > LONGEST_SHORT_FORM:
            raise ValueError(
                f"row {number}: a short form is one word of up to {LONGEST_SHORT_FORM} characters"
            )
        if not 0 < len(long) <= LONGEST_EXPANSION:
            raise ValueError(f"row {number}: an expansion has from 1 to {LONGEST_EXPANSION:,} characters")
        if found.setdefault(short, long) != long:
            raise ValueError(f"row {number} gives “{short}” a second meaning")
    return found


@transaction.atomic
def add(worker: User, new: dict[str, str]) -> int:
    """Says how many older expansions were replaced."""
    own, _ = Preferences.objects.select_for_update().get_or_create(user=worker)
    replaced = sum(own.expansions.get(short, long) != long for short, long in new.items())
    own.expansions |= new
    if len(own.expansions) > MOST_ENTRIES:
        raise ValueError(f"an expander holds {MOST_ENTRIES:,} entries at most")
    own.save(update_fields=["expansions"])
    return replaced


@transaction.atomic
def remove(worker: User, short: str) -> None:
    own, _ = Preferences.objects.select_for_update().get_or_create(user=worker)
    own.expansions.pop(short, None)
    own.save(update_fields=["expansions"])
