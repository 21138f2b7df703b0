import json
from pathlib import Path

import pytest

from formatting.formatter import MOST_WORDS, format_transcript
from formatting.report import Report
from formatting.style import Style

CASES = [
    line.split("\t")
    for line in Path(__file__).with_name("cases.tsv").read_text(encoding="utf-8").splitlines()
    if not line.startswith("#")
]


def linked(transcript, report, written):
    """The source words of the spans that the written text touches."""
    start = report.text.index(written)
    spans = [span for span in report.spans if span.start < start + len(written) and span.end > start]
    return " ".join(transcript.split()[min(s.first for s in spans) : max(s.last for s in spans) + 1])


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0][:50])
def test_cases_hold_with_no_release(case):
    spoken, written, *flags = case
    report = format_transcript(spoken)
    assert written.replace("\\n", "\n") in f"^{report.text}$"
    assert {flag.kind for flag in report.flags} == set(flags)


@pytest.mark.parametrize(
    ("settings", "spoken", "written"),
    [
        ({"date_order": "dmy"}, "seen on march third twenty twenty six period", "Seen on 3 March 2026."),
        (
            {"frequencies": "plain"},
            "take it p o b i d p r n period",
            "Take it by mouth twice daily as needed.",
        ),
        ({"frequencies": "plain"}, "take it q four to six h period", "Take it every 4 to 6 hours."),
        ({"frequencies": "capitals"}, "take it p o q d and q six h period", "Take it PO daily and Q6H."),
        ({"small_numbers": "digits"}, "one of three visits was late period", "One of 3 visits was late."),
        (
            {"small_numbers": "words"},
            "take two tablets of five milligrams period",
            "Take two tablets of 5 mg.",
        ),
        ({"spelling": "uk"}, "anesthesia colon edema and anemia period", "ANAESTHESIA: Oedema and anaemia."),
        ({"spelling": "uk"}, "oedema with erythema and a tumor period", "Oedema with erythema and a tumour."),
        ({}, "the hospitalist saw oedema period", "The hospitalist saw edema."),
        ({"sentence_spaces": 2}, "he is well period she is not period", "He is well.  She is not."),
        ({"pressure_unit": True}, "blood pressure one ten over sixty period", "Blood pressure 110/60 mmHg."),
        (
            {"expand_diagnoses": True},
            "history colon c h f period impression colon c h f and m s period",
            "HISTORY: CHF.\nIMPRESSION: Congestive heart failure and MS.",
        ),
        (
            {"headings": ("Assessment", "History", "Foot Care")},
            "foot care colon daily period history colon cough period neck colon stiff period "
            "impression colon flu period",
            "Assessment: Flu.\nHistory: Cough. Neck: Stiff.\nFoot Care: Daily.",
        ),
        (
            {"headings": ("PLAN", "ASSESSMENT")},
            "assessment colon flu period plan colon rest period "
            "assessment colon gout period plan colon ice period",
            "ASSESSMENT: Flu.\nPLAN: Rest.\nASSESSMENT: Gout.\nPLAN: Ice.",
        ),
    ],
)
def test_the_style_decides(settings, spoken, written):
    assert format_transcript(spoken, style=Style(**settings)).text == written


@pytest.mark.parametrize(
    "settings",
    [
        {"spelling": "french"},
        {"colour": "red"},
        {"headings": "PLAN"},
        {"headings": [3]},
        {"pressure_unit": "no"},
    ],
)
def test_a_bad_style_is_refused_by_name(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        Style.from_json(settings)


def test_style_and_report_survive_json():
    style = Style(headings=("Plan:",), spelling="uk", letterhead="A fictional clinic")
    assert Style.from_json(json.loads(json.dumps(style.to_json()))) == style
    spoken = "this is doctor lee dictating um history of m s period insert my sign off"
    report = format_transcript(spoken, normals={"sign off": "Yours, [name]"})
    assert all([report.fields, report.flags, report.removed, report.spans, report.inserted])
    assert Report.from_json(json.loads(json.dumps(report.to_json()))) == report


def test_spans_lead_to_the_words_said_even_after_a_move():
    spoken = (
        "medications colon aspirin period plan colon um check blood pressure one twenty over eighty period "
        "add to the medications warfarin five milligrams period"
    )
    report = format_transcript(spoken)
    assert linked(spoken, report, "120/80") == "one twenty over eighty"
    assert linked(spoken, report, "Warfarin 5 mg") == "warfarin five milligrams"
    assert [(r.reason, r.text) for r in report.removed] == [
        ("hesitation", "um"),
        ("move", "add to the medications"),
    ]
    assert report.text[: report.removed[0].start].endswith("PLAN:")


def test_a_flag_covers_its_text_and_its_words():
    spoken = "she takes two twenty milligram tablets period"
    report = format_transcript(spoken)
    (flag,) = report.flags
    assert report.text[flag.start : flag.end].startswith("two 20")
    assert spoken.split()[flag.first : flag.last + 1] == ["two", "twenty"]


@pytest.mark.parametrize(
    "typed",
    [
        "GIVE WARFARIN FIVE MILLIGRAMS B I D PERIOD SHE IS TWENTY FIVE PERIOD",
        "\ufeffgive warfarin five\r\nmilligrams  b i d period\tshe is twenty-five period\r\n\r\n",
        "Give warfarin 5.0mg b.i.d. period She is 25.",
    ],
)
def test_a_transcript_as_people_type_it_gives_the_same_report(typed):
    assert format_transcript(typed).text == "Give warfarin 5 mg b.i.d. She is 25."


def test_a_name_that_is_also_a_word_lends_it_no_capital():
    report = format_transcript("the patient had a test period", details={"patient_name": "Test Patient"})
    assert report.text == "The patient had a test."


def test_typed_capitals_and_accents_stay():
    assert format_transcript("seen with José at Mc-Allen period").text == "Seen with José at Mc-Allen."


def test_a_consultation_keeps_its_turns_and_takes_no_commands():
    report = format_transcript("D: um when was your period\nP: scratch that two weeks ago")
    doctor, patient = report.text.splitlines()
    assert doctor == "Doctor: When was your period?"
    assert patient.lower().startswith("patient: scratch that")
    assert (report.spans[-2].first, report.spans[-2].last) == (11, 11)


@pytest.mark.parametrize("nothing", ["", " \n ", "um uh"])
def test_nothing_said_is_an_empty_report(nothing):
    assert format_transcript(nothing).text == ""


def test_too_long_a_transcript_is_refused():
    with pytest.raises(ValueError, match="takes 500,000"):
        format_transcript("a " * (MOST_WORDS + 1))
