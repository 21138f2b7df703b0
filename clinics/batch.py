"""A batch sheet: one row of details for each recording."""

from collections import Counter
from collections.abc import Callable
from pathlib import PureWindowsPath
from typing import Any

from clinics.uploads import find_author
from formatting.files.sheet_dates import Order, read_dates
from records.models import Clinic, WorkType

MOST_ROWS = 2000
COLUMNS = {
    "file": ["file name", "filename", "recording", "audio", "audio file", "dictation"],
    "patient_name": ["patient", "patient name", "name", "full name"],
    "first_name": ["first name", "given name", "forename", "patient first name"],
    "last_name": ["last name", "family name", "surname", "patient last name"],
    "birth_date": ["date of birth", "birth date", "dob", "born"],
    "record_number": ["record number", "mrn", "medical record number", "patient id", "chart", "nhs number"],
    "service_date": ["date of service", "service date", "dos", "visit date", "date"],
    "author": ["doctor", "provider", "clinician", "physician", "dictated by"],
    "work_type": ["work type", "type", "report type", "document type"],
    "stat": ["priority", "urgent"],
}
DATES = ("birth_date", "service_date")
WORK_TYPES = {
    **{name.lower(): kind.value for kind in WorkType for name in (kind.value, kind.label)},
    **dict.fromkeys(["progress note", "office note", "soap note"], WorkType.NOTE.value),
    **dict.fromkeys(["h&p", "history & physical"], WorkType.HISTORY.value),
    **dict.fromkeys(["op note", "operative report"], WorkType.OPERATION.value),
    "radiology": WorkType.IMAGING.value,
}
STAT = {
    **dict.fromkeys(["stat", "urgent", "high", "yes", "y", "x", "true", "1"], True),
    **dict.fromkeys(["routine", "normal", "low", "no", "n", "-", "false", "0"], False),
}


def read_batch(clinic: Clinic, name: str, data: bytes, order: Order | None = None) -> list[dict[str, Any]]:
    """Each row's file, the details that could be read, and a problem for each that could not.

    Raises AmbiguousDate if nothing in the sheet tells day from month and `order` does not.
    """
    from formatting.files.sheets import read_sheet

    rows = read_sheet(name, data, columns=COLUMNS, required=["file"])
    if not 0 < len(rows) <= MOST_ROWS:
        raise ValueError(
            f"{name} has {len(rows):,} rows under its header, and needs from 1 to {MOST_ROWS:,}."
        )
    tidied = [{column: " ".join(text.split()) for column, text in row.cells.items()} for row in rows]
    texts = [cells[column] for cells in tidied for column in DATES]
    dates = {
        text.lower(): day.isoformat()
        for text, day in zip(texts, read_dates(texts, order), strict=True)
        if day
    }
    authors = list(clinic.authors.all())
    readers: dict[str, Callable[[str], Any]] = {
        **dict.fromkeys(DATES, lambda text: _look_up(dates, text, "clearly a date")),
        "author": lambda text: str(find_author(authors, text).public_id),
        "work_type": lambda text: _look_up(WORK_TYPES, text, "a work type"),
        "stat": lambda text: _look_up(STAT, text, "yes or no"),
        "record_number": str,
        "patient_name": str,
    }
    files = [PureWindowsPath(row.cells["file"]).name for row in rows]
    counts = Counter(file.casefold() for file in files)
    found = []
    for row, cells, file in zip(rows, tidied, files, strict=True):
        if cells["last_name"]:
            given = cells["first_name"] or cells["patient_name"]
            cells["patient_name"] = ", ".join(filter(None, [cells["last_name"], given]))
        details, problems = {}, []
        if file and counts[file.casefold()] > 1:
            problems.append("The sheet has several rows for this file, so none was used.")
        else:
            for column, read in readers.items():
                try:
                    if cells[column]:
                        details[column] = read(cells[column])
                except ValueError as error:
                    problems.append(f"Line {row.line} of the sheet: {error}")
                    # Emptied, so that the page's own default does not pass for what the sheet said.
                    details[column] = ""
        found.append({"file": file, "details": details, "problems": problems})
    return found


def _look_up(table: dict[str, Any], text: str, expected: str) -> Any:
    if text.lower() not in table:
        raise ValueError(f"“{text}” is not {expected}.")
    return table[text.lower()]
