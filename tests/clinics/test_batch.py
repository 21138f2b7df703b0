import io
from datetime import datetime

import openpyxl
import pytest

from clinics.batch import read_batch
from clinics.uploads import find_author
from formatting.files.sheet_dates import AmbiguousDate
from records.models import Author

CLEAN = "File,Patient,Date of birth,Record number,Author,Work type,STAT\n"
CLEAN += 'a.wav,"Roe, Zoë",1958-03-25,007,Ada Okafor,letter,yes\n'
TYPED = "Monday\r\n\r\nPRIORITY;MRN;dob;Name;Filename;Doctor;Type\r\n"
TYPED += "STAT;007;25.03.1958;Roe, Zoë;E:\\DSS\\a.wav;Dr. Okafor;Letter\r\n;;\r\n"


def workbook(*rows):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(out)
    return out.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        TYPED.encode("utf-8-sig"),
        workbook(
            ["Recording", "Last name", "First name", "DOB", "MRN", "Provider", "Type", "Urgent"],
            ["a.wav", "Roe", "Zoë", datetime(1958, 3, 25), "007", "OKAFOR, ADA", "LETTER", True],
        ),
    ],
    ids=["clean", "typed", "workbook"],
)
def test_sheets_as_people_save_them_read_alike(clinic, doctor, data):
    details = {"patient_name": "Roe, Zoë", "birth_date": "1958-03-25", "record_number": "007"}
    details |= {"author": str(doctor.author.public_id), "work_type": "letter", "stat": True}
    assert read_batch(clinic, "sheet", data) == [{"file": "a.wav", "details": details, "problems": []}]


def test_an_ambiguous_date_is_asked_about(clinic):
    data = b"file,dob\na.wav,03/04/1960\n"
    with pytest.raises(AmbiguousDate):
        read_batch(clinic, "sheet.csv", data)
    read = [
        read_batch(clinic, "sheet.csv", data, order)[0]["details"]["birth_date"] for order in ("dmy", "mdy")
    ]
    assert read == ["1960-04-03", "1960-03-04"]


@pytest.mark.parametrize(
    ("sheet", "problem"),
    [
        ("file,author\na.wav,Nobody", "no author called “Nobody”"),
        ("file,dob\na.wav,31/02/1960", "“31/02/1960” is not clearly a date"),
        ("file,stat\na.wav,maybe", "“maybe” is not yes or no"),
        ("file,patient\na.wav,One\nA.WAV,Two", "several rows"),
    ],
)
def test_what_cannot_be_read_is_named_and_not_guessed(clinic, sheet, problem):
    row = read_batch(clinic, "sheet.csv", sheet.encode())[0]
    assert problem in row["problems"][0] and not any(row["details"].values())


def test_dates_that_lost_their_format_or_have_stray_spaces_are_read(clinic):
    rows = read_batch(
        clinic, "a", workbook(["file", "dob", "dos"], ["a", 21269, 45376], ["b", "25  March 1958"])
    )
    assert [row["details"] for row in rows] == [
        {"birth_date": "1958-03-25", "service_date": "2024-03-25"},
        {"birth_date": "1958-03-25"},
    ]


def test_a_shared_surname_names_no_author():
    authors = [Author(name="Ada Okafor"), Author(name="Ben Okafor")]
    assert find_author(authors, "okáfor, ben MD") is authors[1]
    with pytest.raises(ValueError, match="could be Ada Okafor or Ben Okafor"):
        find_author(authors, "Dr Okafor")
