"""The one reader of the CSV, TSV and XLSX that users bring, and the one writer of the CSV they take away."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime, time
from itertools import islice
from typing import Any, NamedTuple
from unicodedata import normalize

from formatting.files.unpacking import MEGABYTE, OLD_OFFICE, damage_reported, decode, open_zip

MOST_BYTES = 200 * MEGABYTE
MOST_WORKBOOK_XML = 500 * MEGABYTE
MOST_ROWS = 1_100_000  # A little over a full worksheet.
MOST_CELLS = 10_000_000
HEADER_WITHIN = 30  # Rows with anything in them.
SEPARATORS = "\t;|,"

csv.field_size_limit(MOST_BYTES)


class Line(NamedTuple):
    """A row that has something in it, under the number that a spreadsheet shows beside it."""

    number: int
    cells: list[str]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


class Row(NamedTuple):
    line: int
    cells: dict[str, str]


class Table(NamedTuple):
    """A worksheet, or a text file, in which a stray separator can push cells under the wrong header."""

    lines: list[Line]
    separated: bool

    def below(self, header: Line) -> Iterator[Line]:
        for line in self.lines:
            if line.number > header.number and line.cells != header.cells:
                if self.separated and any(line.cells[len(header.cells) :]):
                    raise ValueError(
                        f"row {line.number} has more cells than the header: "
                        "put quotes round any text that holds the separator"
                    )
                yield line


def read_sheet(
    name: str, data: bytes, columns: Mapping[str, Sequence[str]], required: Collection[str] = ()
) -> list[Row]:
    """The rows under the header, from every worksheet that has one, with a cell for each key of `columns`.

    `columns` gives each key's other names, best first. Case, spacing and punctuation do not matter.
    """
    try:
        return read_rows(read_tables(data), columns, required)
    except ValueError as error:
        raise ValueError(f"{name}: {error}.") from error


def read_rows(
    tables: Sequence[Table], columns: Mapping[str, Sequence[str]], required: Collection[str] = ()
) -> list[Row]:
    headed = [(table, *find_header(table, columns)) for table in tables]
    complete = [
        (table, header, places) for table, header, places in headed if places and set(required) <= set(places)
    ]
    if not complete:
        found = max((places for _, _, places in headed), key=len)
        missing = next(key for key in (*required, *columns) if key not in found)
        names = " or ".join(f'"{name}"' for name in (missing, *columns[missing][:2]))
        raise ValueError(f"no column is headed {names}")
    rows = (
        Row(line.number, {key: _as_typed(line, places.get(key)) for key in columns})
        for table, header, places in complete
        for line in table.below(header)
    )
    return [row for row in rows if any(row.cells.values())]


def _as_typed(line: Line, column: int | None) -> str:
    """Undoes what a spreadsheet does to a record number that it takes for an amount, where it can."""
    cell = line.cell(column)
    if re.fullmatch(r"\d(?:[.,]\d+)?[eE]\+\d+", cell):
        raise ValueError(
            f'row {line.number} has "{cell}", which may have lost digits: format its column as text'
        )
    return normalize("NFKC", whole[1]) if (whole := re.fullmatch(r"(\d+)(?:\.0)?", cell)) else cell


def find_header(table: Table, columns: Mapping[str, Sequence[str]]) -> tuple[Line, dict[str, int]]:
    """The first row that names the most columns, and where each of them is."""
    names = {key: [plain_name(name) for name in (key, *others)] for key, others in columns.items()}

    def match(line: Line) -> dict[str, str]:
        headings = set(map(plain_name, line.cells))
        best = {key: next((name for name in own if name in headings), "") for key, own in names.items()}
        return {key: name for key, name in best.items() if name}

    header = max(table.lines[:HEADER_WITHIN], key=lambda line: len(match(line)))
    headings, places = list(map(plain_name, header.cells)), {}
    for key, name in match(header).items():
        places[key] = headings.index(name)
        if headings.count(name) > 1:
            raise ValueError(f'two columns are headed "{header.cells[places[key]]}": rename or remove one')
    return header, places


def plain_name(heading: str) -> str:
    """Makes one name of "Date of Birth (optional) *" and "date_of_birth"."""
    return re.sub(r"\([^()]*\)|[\W_]", "", heading[:200].casefold())


def read_tables(data: bytes) -> list[Table]:
    """Goes by the content, since files are often saved under the wrong extension."""
    if len(data) > MOST_BYTES:
        raise ValueError(f"the sheet is larger than {MOST_BYTES // MEGABYTE} MB: split it")
    if data.startswith(OLD_OFFICE):
        raise ValueError("this workbook has a password or is an old .xls: save it as XLSX or CSV without one")
    separated = not data.startswith(b"PK\x03\x04")
    tables, rows, cells = [], 0, 0
    for grid in [_text_rows(decode(data))] if separated else _worksheets(data):
        lines = []
        for number, row in enumerate(grid, 1):
            rows, cells = rows + 1, cells + len(row)
            if rows > MOST_ROWS or cells > MOST_CELLS:
                raise ValueError(
                    f"the sheet has more than {MOST_ROWS:,} rows or {MOST_CELLS:,} cells: split it"
                )
            if any(stripped := [normalize("NFC", cell).replace("\xa0", " ").strip() for cell in row]):
                lines.append(Line(number, stripped))
        if lines:
            tables.append(Table(lines, separated))
    if not tables:
        raise ValueError("the sheet is empty")
    return tables


def write_csv(rows: Iterable[Iterable[object]]) -> bytes:
    """A file that Excel opens in the right encoding, and in which no text can act as a formula."""
    out = io.StringIO()
    # Quoted throughout, so that where ";" is the separator a cell still cannot be split to start a formula.
    csv.writer(out, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_defused, row) for row in rows)
    return out.getvalue().encode("utf-8-sig")


def _defused(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return f"'{cell}" if is_formula else cell


def _text_rows(text: str) -> Iterator[list[str]]:
    separator = max(SEPARATORS, key=lambda one: _regularity(text[:MEGABYTE], one))
    # Without `strict`, a quote that is never closed would swallow every row after it.
    lines = (line[0] for line in re.finditer(".*\n|.+", text))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    number = 1
    try:
        for row in reader:
            yield row
            number += 1
    except csv.Error as error:
        raise ValueError(f"row {number} has a quote that is not closed at the end of its cell") from error


def _regularity(sample: str, separator: str) -> float:
    """The share of rows that a separator cuts into equally many cells. A lone column goes to the comma."""
    rows = islice(
        filter(None, csv.reader(io.StringIO(sample), delimiter=separator, skipinitialspace=True)), 200
    )
    widths = Counter(map(len, rows))
    share = max((count / widths.total() for width, count in widths.items() if width > 1), default=0)
    return share if share > 0.25 else 0.25 * (separator == ",")


def _worksheets(data: bytes) -> Iterator[Iterator[list[str]]]:
    from openpyxl import load_workbook

    open_zip(data, MOST_WORKBOOK_XML)
    with damage_reported("a workbook"):
        workbook = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    return (_worksheet_rows(sheet) for sheet in workbook.worksheets if sheet.sheet_state == "visible")


def _worksheet_rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # Some programs declare too small a range.
    with damage_reported("a workbook"):
        for row in sheet.iter_rows():
            yield [_shown(cell) for cell in row]


def _shown(cell: Any) -> str:
    """A cell as its author saw it, but with dates in the one order that cannot be misread."""
    value = cell.value
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, int | float) and not isinstance(value, bool) and float(value).is_integer():
        # A record number keeps the leading zeros that its format gives it.
        return str(int(value)).zfill(0 if cell.number_format.strip("0") else len(cell.number_format))
    return "" if value is None else str(value)
