import pytest

from formatting.formatter import format_transcript

# A fictional patient.
DETAILS = {
    "patient_name": "Núñez, Maria Elena",
    "date_of_birth": "1950-03-04",
    "record_number": "00-482-105",
    "date_of_service": "2026-06-16",
    "author": "Jane Okafor, MD",
}


@pytest.mark.parametrize("stop", ["period", ""])
def test_the_preamble_becomes_fields(stop):
    report = format_transcript(
        f"good morning this is doctor jane okafor dictating a follow up visit on maria nunez {stop} "
        f"date of birth march fourth nineteen fifty {stop} "
        f"medical record number four eight two one oh five {stop} "
        f"date of service june sixteenth twenty twenty six {stop} she is well {stop} "
        f"please send a copy to doctor patel and doctor john lee {stop} end of dictation",
        details=DETAILS,
    )
    assert report.text == "She is well."
    assert report.flags == []
    assert report.fields == {
        "author": "Dr. Jane Okafor",
        "visit_type": "Follow up visit",
        "patient_name": "Maria Nunez",
        "date_of_birth": "1950-03-04",
        "record_number": "482105",
        "date_of_service": "2026-06-16",
        "copy_to": "Dr. Patel; Dr. John Lee",
    }


@pytest.mark.parametrize(
    ("spoken", "field", "value"),
    [
        ("patient name is tomasz wrobel w r o b e l period", "patient_name", "Tomasz Wrobel"),
        ("the patient is john doe date of birth may first nineteen sixty", "patient_name", "John Doe"),
        ("doctor smith dictating on john doe chief complaint cough", "patient_name", "John Doe"),
        ("doctor smith dictating on john doe chief complaint cough", "author", "Dr. Smith"),
        ("d o b three four nineteen fifty period", "date_of_birth", "1950-03-04"),
        ("date of birth oh three slash oh four slash fifty period", "date_of_birth", "1950-03-04"),
        ("m r n is twelve thirty four double five period", "record_number", "123455"),
        ("m r n one two three four sixty four year old man", "record_number", "1234"),
        ("visit type new patient visit period", "visit_type", "New patient visit"),
        ("he is well period c c doctor o'brien", "copy_to", "Dr. O'Brien"),
    ],
)
def test_fields_are_read(spoken, field, value):
    assert format_transcript(spoken).fields[field] == value


@pytest.mark.parametrize(
    "spoken",
    [
        "patient name maria gomez period",
        "this is doctor okafor dictating on john smith period",
        "date of birth april third nineteen fifty period",
        "she is well period record number four eight two one oh six period",
        "date of service june fifteenth twenty twenty six period",
        "this is doctor lee dictating period",
        "missus gomez is here for a checkup period",
        "john smith is a seventy six year old man period",
        "the patient is john doe period",
        "the patient is a forty six year old woman period",
        "patient name maria nunez period she is well period patient name john smith period",
    ],
)
def test_another_patient_is_flagged(spoken):
    assert "mismatch" in [flag.kind for flag in format_transcript(spoken, details=DETAILS).flags]


@pytest.mark.parametrize(
    "spoken",
    [
        "missus nunez is a seventy six year old woman period her son is a fifty year old man period",
        "this is doctor okafor dictating period for chest pain she takes aspirin period",
        "this is a follow up visit for chest pain period",
        "she was seen by doctor lee on may first twenty twenty period",
        "she cares for her son who is a fifty year old man period",
    ],
)
def test_the_right_patient_is_not(spoken):
    assert format_transcript(spoken, details=DETAILS).flags == []


def test_a_field_laid_out_with_a_colon_stays_in_the_text():
    report = format_transcript("patient name colon john doe period he is well period")
    assert (report.text, report.fields) == (
        "PATIENT NAME: John Doe. He is well.",
        {"patient_name": "John Doe"},
    )
