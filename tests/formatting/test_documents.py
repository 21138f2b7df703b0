import io
from dataclasses import replace

import docx
import pytest
from pypdf import PdfReader

from formatting.documents import MEDIA_TYPES, Addendum, Document, render
from formatting.files.extraction import extract_text

# A fictional patient.
LETTER = Document(
    body="HISTORY: No chest pain.\nPLAN:\n1. Aspirin 81 mg daily.\n3. Review in ___ weeks.",
    title="Consultation",
    letterhead="Riverside Clinic\n12 Example Street",
    patient="Ann Example",
    identifiers={"Record number": "0048213"},
    fields={"Copy to": "Dr. Elm", "Visit": ""},
    status="signed",
    author="Dr. Oak",
    signed_at="2027-01-02 14:05",
)
every_kind = pytest.mark.parametrize("kind", MEDIA_TYPES)


def text_of(document, kind):
    return " ".join(extract_text(render(document, kind), f".{kind}").split())


@every_kind
def test_every_part_is_there_in_order(kind):
    text = text_of(replace(LETTER, addenda=[Addendum("The test was normal.", "Dr. Ash", "2027-01-05")]), kind)
    parts = [
        "Consultation", "Ann Example", "HISTORY: No chest pain.", "1. Aspirin 81 mg daily.",
        "3. Review in ___", "Electronically signed by Dr. Oak on 2027-01-02 14:05", "Addendum 1",
        "The test was normal.", "Dr. Ash",
    ]  # fmt: skip
    places = [text.index(part) for part in parts]
    assert places == sorted(places)
    assert all(part in text for part in ("12 Example Street", "0048213", "Dr. Elm", "has 1 addendum"))
    assert "Visit" not in text


@every_kind
@pytest.mark.parametrize(
    ("status", "stamp"), [("draft", "DRAFT"), ("unsigned", "NOT SIGNED"), ("retracted", "RETRACTED")]
)
def test_only_a_signed_report_looks_final(kind, status, stamp):
    text = text_of(replace(LETTER, status=status), kind)
    assert text.index(stamp) < text.index("HISTORY")
    assert "Electronically signed" not in text
    assert stamp not in text_of(LETTER, kind)


def test_every_page_names_the_patient_the_status_and_its_number():
    long = replace(LETTER, body="The lungs are clear.\n" * 120, status="draft")
    pages = [page.extract_text() for page in PdfReader(io.BytesIO(render(long, "pdf"))).pages]
    assert len(pages) > 2
    for number, page in enumerate(pages, 1):
        assert all(
            part in page for part in ("Ann Example", "0048213", "DRAFT", f"Page {number} of {len(pages)}")
        )
    [section] = docx.Document(io.BytesIO(render(long, "docx"))).sections
    assert all(part in section.header.paragraphs[0].text for part in ("Ann Example", "0048213", "DRAFT"))
    for footer in (section.footer, section.first_page_footer):
        assert footer._element.xpath("//w:fldSimple/@w:instr") == ["PAGE", "NUMPAGES"]


@every_kind
@pytest.mark.parametrize(
    "name",
    ["Nguyễn", "Γιώργος", "Щербакова", "王秀英", "さくら", "김민준", "سلمى", "שרה", "प्रिया", "สมชาย", "ሰላም"],
)
def test_any_script_in_a_name(kind, name):
    """PDF/A refuses to draw an empty box, so a PDF that is written at all has real glyphs."""
    assert set(name) <= set(text_of(replace(LETTER, patient=name), kind))


def test_a_character_that_no_font_has_is_written_as_its_code():
    assert "[U+13E3][U+F0B7]" in text_of(replace(LETTER, patient="Ꮳ\uf0b7"), "pdf")


@every_kind
def test_text_stays_text(kind):
    markup = '#read("a") $x$ *b* <w:p/> &amp; \\n // @c'
    assert text_of(replace(LETTER, body=f"{markup}\0\x0b\ud800", patient=markup), kind).count(markup) == 2


def test_an_unknown_kind_is_refused():
    with pytest.raises(ValueError, match="not as 'layout'"):
        render(LETTER, "layout")
