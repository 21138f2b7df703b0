import io
import shutil
import textwrap
import zipfile

import docx
import pytest
from pypdf import PdfWriter

from formatting.documents import Document, render
from formatting.files import archives, unpacking
from formatting.files.archives import read_archive

HISTORY = "HISTORY: " + "Her café visits bring on a cough that lasts for several days and then settles. " * 4
REPORT = f"{HISTORY.strip()}\nPLAN: Rest."


def as_docx():
    file, out = docx.Document(), io.BytesIO()
    file.add_paragraph(HISTORY)
    file.add_table(1, 1).cell(0, 0).text = "PLAN: Rest."
    file.save(out)
    return out.getvalue()


def blank_pdf(password=None):
    writer, out = PdfWriter(), io.BytesIO()
    writer.add_blank_page(100, 100)
    if password:
        writer.encrypt(password)
    writer.write(out)
    return out.getvalue()


def read(tmp_path, name, data, /, **options):
    (tmp_path / name).write_bytes(data)
    return read_archive(tmp_path / name, **options)


@pytest.mark.parametrize("zipped", [False, True])
def test_unreadable_files_are_listed_and_the_rest_go_on(tmp_path, zipped):
    good = {
        "2023/a.TXT": REPORT.replace("\n", "\r\n\r\n").encode("cp1252"),
        "b.docx": as_docx(),
        "c.doc": ("{\\rtf1\\ansi " + REPORT.replace("é", "\\'e9").replace("\n", "\\par ") + "}").encode(),
        "d.txt": f"{textwrap.fill(HISTORY, 72)}\nPage 1 of 1\nPLAN: Rest.".encode("utf-16"),
    }
    bad = {
        "cut.docx": (as_docx()[:900], "damaged"), "cut.pdf": (b"%PDF-1.7 no", "damaged"),
        "empty.txt": (b" ", "empty"), "inner.zip": (b"PK", "unpack it"),
        "locked.pdf": (blank_pdf("x"), "password"),
        "old.doc": (b"\xd0\xcf\x11\xe0", "save it as DOCX"), "photo.jpg": (b"\xff\xd8", "not a TXT"),
        "scan.pdf": (blank_pdf(), "text recognition"),
    }  # fmt: skip
    clutter = {".DS_Store": b"\0", "__MACOSX/b.docx": b"\0", "~$b.docx": b"\0"}
    folder = tmp_path / "reports"
    for name, data in (good | clutter | {name: data for name, (data, _) in bad.items()}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    archive = read_archive(shutil.make_archive(folder, "zip", folder) if zipped else folder)
    assert {report.name: report.text for report in archive.reports} == dict.fromkeys(good, REPORT)
    assert [name for name, _ in archive.unreadable] == list(bad)
    assert all(bad[name][1] in reason for name, reason in archive.unreadable)


def test_a_pdf_gives_whole_paragraphs(tmp_path):
    [report] = read(tmp_path, "a.pdf", render(Document(REPORT, status="signed"), "pdf")).reports
    assert REPORT in report.text
    assert "Page 1" not in report.text


@pytest.mark.parametrize(("sheet", "column"), [
    ('specialty,report\nENT,"{}"\nENT,\n', None),
    ('Export of letters\n\nid;Befund\n1;"{}"', None),
    ('"{}"\n', None),
    ('transcript,Report\n"{0} period period","{0}"', None),
    ('draft,Final Text\n"{0} and more","{0}"', "final text"),
])  # fmt: skip
def test_the_column_of_reports_is_found_or_named(tmp_path, sheet, column):
    archive = read(tmp_path, "a.csv", sheet.format(REPORT).encode(), column=column)
    assert [report.text for report in archive.reports] == [REPORT]


def test_a_sheet_gives_each_report_its_row_and_author(tmp_path):
    archive = read(tmp_path, "upload", b"Dictated by,Report\nDr. Oak,Normal chest film.", name="a.csv")
    assert archive.reports == [("a.csv row 2", "Normal chest film.", "Dr. Oak")]


@pytest.mark.parametrize(("name", "data", "column", "message"), [
    ("a.csv", b"id,age\n1,40", None, "no column holds reports"),
    ("a.csv", b"id,report\n1,text", "letter", 'no column is headed "letter"'),
    ("a.zip", b"not a zip", None, "damaged"),
])  # fmt: skip
def test_an_archive_with_no_reports_says_why(tmp_path, name, data, column, message):
    with pytest.raises(ValueError, match=f"{name}: .*{message}"):
        read(tmp_path, name, data, column=column)


@pytest.mark.parametrize(("module", "limit", "value", "message"), [
    (unpacking, "MOST_MEMBERS", 1, "more than 1 files"),
    (unpacking, "HARMLESS", 1, "200 times its size"),
    (archives, "MOST_CHARACTERS", 1000, "1,000 characters"),
])  # fmt: skip
def test_limits(tmp_path, monkeypatch, module, limit, value, message):
    monkeypatch.setattr(module, limit, value)
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("a.txt", "b.txt"):
            archive.writestr(name, "a" * 100_000)
    with pytest.raises(ValueError, match=message):
        read_archive(tmp_path / "a.zip")
