import io
import random
import zipfile
from contextlib import suppress
from datetime import date, datetime

import pytest
from openpyxl import Workbook

from formatting.files import sheets
from formatting.files.sheet_dates import AmbiguousDate, read_dates
from formatting.files.sheets import read_sheet, write_csv

COLUMNS = {"file": ["recording"], "patient": ["patient name", "name"], "record": ["mrn"]}
CLEAN = 'file,patient,record\na.wav,"Núñez, José",0042\nb.wav,Zoë O’Neil,\n'
EXPECTED = [
    {"file": "a.wav", "patient": "Núñez, José", "record": "0042"},
    {"file": "b.wav", "patient": "Zoë O’Neil", "record": ""},
]


def read(data):
    return [row.cells for row in read_sheet("batch.csv", data, COLUMNS, required=["file"])]


def saved(workbook):
    out = io.BytesIO()
    workbook.save(out)
    return out.getvalue()


@pytest.mark.parametrize("data", [
    *(CLEAN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
    *(CLEAN.replace("\n", end).encode() for end in ("\r\n", "\r", "\n\n,,\n")),
    f"Monday's batch, ward 3\n\n{CLEAN}".encode(),
    "sep=;\nMRN;Patient Name (required);RECORDING\n0042;Núñez, José;a.wav\n;Zoë O’Neil;b.wav".encode(),
    " File \tName\tM.R.N.\tNote\na.wav\t Núñez, José \t0042\tx\nb.wav\tZoë O’Neil\n".encode(),
    CLEAN.replace("0042", "００４２.0").replace("é", "e\u0301").replace("ë ", "ë\xa0").encode(),
    CLEAN.replace("b.wav", "file,patient,record\nb.wav").encode(),
])  # fmt: skip
def test_a_sheet_is_read_as_people_save_it(data):
    assert read(data) == EXPECTED


def test_a_workbook_gives_what_its_author_saw():
    workbook = Workbook()
    workbook.active.append(["Read me first"])
    sheet = workbook.create_sheet()
    for row in (["Batch"], [], [None, "File", "MRN", "Name"], [None, "a.wav", 42, datetime(2024, 2, 1)]):
        sheet.append(row)
    sheet["C4"].number_format = "0000"
    [row] = read_sheet("batch.xlsx", saved(workbook), COLUMNS, ["file"])
    assert row == (4, {"file": "a.wav", "patient": "2024-02-01", "record": "0042"})


@pytest.mark.parametrize(("data", "message"), [
    (b"\n,,\n", "the sheet is empty"),
    (b"patient\nAnn", 'no column is headed "file" or "recording"'),
    (b"file,name,Name\na,b,c", 'two columns are headed "name"'),
    (b"file,name,mrn\na.wav,Ann,1\nb.wav,Doe, Jane,2\nc.wav,Bo,3", "row 3 has more cells than the header"),
    (b'file,name\na.wav,"Ann\nb.wav,Bo\n', "row 2 has a quote that is not closed"),
    (b"\xd0\xcf\x11\xe0....", "old .xls"),
    (b"file,mrn\na.wav,4.82E+11", 'row 2 has "4.82E.11", which may have lost digits'),
    (b"PK\x03\x04 and no more", "damaged"),
    (b"\x89PNG\0\0", "not a text file"),
])  # fmt: skip
def test_a_bad_sheet_says_why(data, message):
    with pytest.raises(ValueError, match=f"batch.csv: .*{message}"):
        read(data)


@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_ROWS", "MOST_CELLS"])
def test_limits(monkeypatch, limit):
    monkeypatch.setattr(sheets, limit, 2)
    with pytest.raises(ValueError, match="split it"):
        read(CLEAN.encode())


def test_a_workbook_that_swells_is_refused_unopened():
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(20_000_000))
    with pytest.raises(ValueError, match="200 times its size"):
        read(out.getvalue())


def test_damage_is_only_ever_a_value_error():
    generator, workbook = random.Random(6), Workbook()
    workbook.active.append(["file"])
    for sample in [CLEAN.encode()] * 400 + [saved(workbook)] * 60:
        data = bytearray(sample)
        for _ in range(3):
            data[generator.randrange(len(data))] = generator.choice(b'",;\t\n\r\0\xff\xfe\x81a')
        with suppress(ValueError):
            assert all(row.keys() == COLUMNS.keys() for row in read(bytes(data)))


def test_written_text_cannot_act_as_a_formula():
    data = write_csv([["=1+1", " @x", "a;=1", "José", -1.5]])
    assert data.decode() == '\ufeff"\'=1+1","\' @x","a;=1","José",-1.5\r\n'


@pytest.mark.parametrize("text", [
    "2024-03-25", "2024/3/25", "20240325", "2024-03-25 14:05:00", "2024-03-25T14:05:00Z",
    "25/03/2024", "3/25/24", "25.3.2024",
    "25-Mar-24", "March 25th, 2024", "Monday, 25 March 2024", "25MAR2024", "3/25/2024 2:05 PM",
])  # fmt: skip
def test_dates_as_people_type_them(text):
    assert read_dates([text, " "]) == [date(2024, 3, 25), None]


def test_the_order_of_day_and_month_is_never_guessed():
    with pytest.raises(AmbiguousDate, match="01/02/2024"):
        read_dates(["03/03/2024", "01/02/2024"])
    assert read_dates(["01/02/2024"], "mdy") == [date(2024, 1, 2)]
    assert read_dates(["01/02/2024", "25/03/60"]) == [date(2024, 2, 1), date(1960, 3, 25)]
    with pytest.raises(ValueError, match="another order"):
        read_dates(["25/03/2024", "03/25/2024"])
    assert read_dates(["31/02/2024"]) == [None]


def test_excels_numbers_are_dates_unless_they_could_be_something_else():
    assert read_dates(["21269", "45376.58"]) == [date(1958, 3, 25), date(2024, 3, 25)]
    assert read_dates(["21269", "1958", "99999"]) == [None] * 3
