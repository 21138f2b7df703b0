"""A clinic's written reports as it keeps them: a folder, a zip, one document, or a column of a sheet."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import dropwhile, islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from zipfile import ZipFile, ZipInfo

from formatting.files import sheets
from formatting.files.extraction import extract_text
from formatting.files.unpacking import MEGABYTE, MOST_MEMBERS, damage_reported, open_zip

MOST_CHARACTERS = 500_000_000
SHEET_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls")
CLUTTER = ("__MACOSX", "Thumbs.db", "desktop.ini")
REPORT_HEADINGS = (
    "report text", "text", "transcription", "transcript", "note", "notes", "note text", "letter", "body",
    "content", "narrative", "document", "reports",
)  # fmt: skip
AUTHOR_HEADINGS = ("dictated by", "clinician", "physician", "doctor", "provider")
SHORTEST_REPORT = 40  # Characters. In a column with no known heading, shorter cells at the top are its title.


class Report(NamedTuple):
    name: str
    text: str
    author: str = ""


class Unreadable(NamedTuple):
    name: str
    reason: str


class File(NamedTuple):
    name: str
    size: int
    read: Callable[[], bytes]


@dataclass
class Archive:
    reports: list[Report] = field(default_factory=list)
    unreadable: list[Unreadable] = field(default_factory=list)


def read_archive(
    path: Path,
    column: str | None = None,
    name: str | None = None,
    progress: Callable[[float], object] | None = None,
) -> Archive:
    """An unreadable file is listed and the rest go on; only an archive with nothing readable is an error.

    `column` names the sheets' column of reports. `name` is the user's name for a file kept under another.
    """
    path = Path(path)
    name = name or path.name
    try:
        if path.is_dir():
            return _read_files(_in_folder(path), column, progress)
        if not name.lower().endswith(".zip"):
            return Archive(_read_file(File(name, path.stat().st_size, path.read_bytes), column))
        with path.open("rb") as stream:
            return _read_files(_in_zip(open_zip(stream)), column, progress)
    except ValueError as error:
        raise ValueError(f"{name}: {error}.") from error


def _in_folder(folder: Path) -> list[File]:
    paths = list(islice((path for path in folder.rglob("*") if path.is_file()), MOST_MEMBERS + 1))
    if len(paths) > MOST_MEMBERS:
        raise ValueError(f"it holds more than {MOST_MEMBERS:,} files: split it")
    return [File(path.relative_to(folder).as_posix(), path.stat().st_size, path.read_bytes) for path in paths]


def _in_zip(archive: ZipFile) -> list[File]:
    members = (member for member in archive.infolist() if not member.is_dir())
    return [File(member.filename, member.file_size, partial(_unzip, archive, member)) for member in members]


def _unzip(archive: ZipFile, member: ZipInfo) -> bytes:
    if member.flag_bits & 1:
        raise ValueError("it has a password")
    with damage_reported("part of a zip"), archive.open(member) as stream:
        return stream.read(
            member.file_size
        )  # A bare read() would first inflate all there is, declared or not.


def _read_files(files: list[File], column: str | None, progress: Callable[[float], object] | None) -> Archive:
    archive, characters = Archive(), 0
    wanted = sorted((file for file in files if not _is_clutter(file.name)), key=lambda file: file.name)
    for done, file in enumerate(wanted):
        if progress:
            progress(done / len(wanted))
        try:
            reports = _read_file(file, column)
        except (ValueError, OSError) as error:
            archive.unreadable.append(Unreadable(file.name, getattr(error, "strerror", None) or str(error)))
            continue
        archive.reports += reports
        characters += sum(len(report.text) for report in reports)
        if characters > MOST_CHARACTERS:
            raise ValueError(f"it holds more than {MOST_CHARACTERS:,} characters of text: split it")
    if not archive.reports:
        reasons = "; ".join(f"{name}: {reason}" for name, reason in archive.unreadable[:3])
        raise ValueError(f"no report in it can be read ({reasons})" if reasons else "it holds no files")
    return archive


def _is_clutter(name: str) -> bool:
    """What operating systems and Word leave beside the real files."""
    parts = PurePosixPath(name).parts
    return any(part in CLUTTER or (part.startswith((".", "~$")) and part != "..") for part in parts)


def _read_file(file: File, column: str | None) -> list[Report]:
    suffix = PurePosixPath(file.name).suffix.lower()
    if suffix == ".zip":
        raise ValueError("it is a zip inside the archive: unpack it")
    if file.size > sheets.MOST_BYTES:
        raise ValueError(f"it is larger than {sheets.MOST_BYTES // MEGABYTE} MB: split it")
    if suffix not in SHEET_SUFFIXES:
        return [Report(file.name, _tidy(extract_text(file.read(), suffix)))]
    reports = [
        Report(f"{file.name} row {number}", _tidy(text), author)
        for number, text, author in _sheet_reports(sheets.read_tables(file.read()), column)
        if text
    ]
    if not reports:
        raise ValueError("its column of reports is empty")
    return reports


def _sheet_reports(tables: list[sheets.Table], column: str | None) -> Iterator[tuple[int, str, str]]:
    """With no `column` named, the reports are in the one that holds the most text."""
    if not column:
        sizes = Counter[tuple[int, int]]()
        for index, table in enumerate(tables):
            for line in table.lines:
                sizes.update({(index, place): len(cell) for place, cell in enumerate(line.cells)})
        for index, table in enumerate(tables):
            # Beside a column of transcripts, which are longer, the one that is headed "report" must win.
            for place in sheets.find_header(table, {"report": ()})[1].values():
                sizes[index, place] *= 3
        index, place = max(sizes, key=sizes.__getitem__)
        lines = [line for line in tables[index].lines if line.cell(place)]
        known = {sheets.plain_name(heading) for heading in ("report", *REPORT_HEADINGS)}
        top = (line.cell(place) for line in lines[: sheets.HEADER_WITHIN])
        column = next((cell for cell in top if sheets.plain_name(cell) in known), None)
        if not column:
            if not (lines := list(dropwhile(lambda line: len(line.cell(place)) < SHORTEST_REPORT, lines))):
                raise ValueError('no column holds reports: head theirs "report"')
            return ((line.number, line.cell(place), "") for line in lines)
    rows = sheets.read_rows(tables, {"author": AUTHOR_HEADINGS, column: ()}, required=[column])
    return ((row.line, row.cells[column], row.cells["author"]) for row in rows)


def _tidy(text: str) -> str:
    return "\n".join(" ".join(words) for line in text.splitlines() if (words := line.split()))
