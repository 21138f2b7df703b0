import pytest

from formatting.formatter import format_transcript

NORMALS = {
    "Normal exam": "GENERAL: No distress.\nLUNGS: Clear. Pulse [pulse].",
    "my closing statement": "Thank you for referring [patient name].",
    "2-week check": "The wound has healed.",
    "knee": "The knee is stable.",
}


@pytest.mark.parametrize(
    ("spoken", "name"),
    [
        ("insert my normal exam", "Normal exam"),
        ("please use my normal exam template", "Normal exam"),
        ("my closing statement", "my closing statement"),
        ("enter my two week check template", "2-week check"),
        ("use my normal knee", "knee"),
    ],
)
def test_a_normal_is_inserted_and_marked(spoken, name):
    report = format_transcript(f"she is well period {spoken} period we will call period", normals=NORMALS)
    (insertion,) = report.inserted
    assert (insertion.name, report.text[insertion.start : insertion.end]) == (name, NORMALS[name])
    assert report.text.split() == f"She is well. {NORMALS[name]} We will call.".split()


def test_fields_are_filled_from_the_details_or_flagged():
    spoken = "insert my normal exam my closing statement"
    report = format_transcript(spoken, normals=NORMALS, details={"patient_name": "Jo Fiction"})
    assert report.text.endswith("Pulse [pulse].\nThank you for referring Jo Fiction.")
    assert [flag.message for flag in report.flags] == ["Fill in: pulse."]


def test_a_change_to_a_normal_is_flagged():
    report = format_transcript("insert my knee template except for a small effusion period", normals=NORMALS)
    assert [flag.kind for flag in report.flags] == ["normal"]
    assert "small effusion" in report.text


@pytest.mark.parametrize("spoken", ["he may use the knee period", "she said my knee hurts period"])
def test_ordinary_words_insert_nothing(spoken):
    assert format_transcript(spoken, normals=NORMALS).inserted == []
