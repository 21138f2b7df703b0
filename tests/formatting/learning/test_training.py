from random import Random

import pytest

from formatting.formatter import format_transcript
from formatting.learning.model import FormatterModel
from formatting.learning.training import learn

PLACES = ["knee", "hip", "wrist", "ankle", "elbow", "neck", "back", "hand"]


def clinic_reports(count=20):
    """Reports from a fictional clinic with habits of its own."""
    random = Random(0)
    return [
        f"Story: She has {random.choice(PLACES)} pain for {random.randint(2, 9)} weeks. She takes Zorbexa, "
        f"and wears a slip-on brace. We await the lockout period. Sleep is poor; mood is fair.\n"
        f"Next Steps: 1. Rest the {random.choice(PLACES)}.\n2. Call the KZO team."
        for _ in range(count)
    ]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formatter")
    learn(clinic_reports()).save(folder)
    return FormatterModel.load(folder)


@pytest.mark.parametrize(
    ("spoken", "learned"),
    [
        ("he stopped zorbexa and called kzo period", "He stopped Zorbexa and called KZO."),
        ("he bought a slip on brace period", "He bought a slip-on brace."),
        ("he has toe pain for three weeks period", "He has toe pain for 3 weeks."),
        ("next steps colon number one rest period", "Next Steps: 1. Rest."),
        ("he rested period a lockout period was agreed period", "He rested. A lockout period was agreed."),
        (
            "story she has toe pain next steps number one rest",
            "Story: She has toe pain.\nNext Steps: 1. Rest.",
        ),
    ],
)
def test_twenty_reports_teach_a_clinics_habits(model, spoken, learned):
    assert format_transcript(spoken, model=model).text == learned
    assert format_transcript(spoken).text != learned


def test_a_damaged_model_is_refused_by_name(tmp_path):
    learn([]).save(tmp_path)
    (tmp_path / "gap.npy").write_bytes(b"")
    with pytest.raises(ValueError, match="cannot be read"):
        FormatterModel.load(tmp_path)


def edited(spoken, before, after, count=8):
    """Transcripts, with reports in which Crowd-R made the same edit each time."""
    transcripts = [f"the {place} is sore period {spoken} period" for place in PLACES[:count]]
    assert before in format_transcript(transcripts[0]).text
    return [(text, format_transcript(text).text.replace(before, after)) for text in transcripts]


def test_a_repeated_edit_becomes_a_rule(tmp_path):
    learn([], edited("she sees physio weekly", "physio", "physical therapy")).save(tmp_path)
    report = format_transcript("book physio period", model=FormatterModel.load(tmp_path))
    assert report.text == "Book physical therapy."
    assert [(removal.reason, removal.text) for removal in report.removed] == [("learned rule", "physio")]


def test_an_edit_made_twice_does_not():
    assert (
        learn(
            [], edited("she sees physio", "physio", "therapy", 2) + edited("she is well", "well", "well")
        ).rules
        == []
    )


def test_a_rule_that_costs_held_out_reports_an_edit_is_dropped():
    pairs = edited("she sees physio", "physio", "therapy")
    for held_out in (3, 7):
        pairs[held_out] = (pairs[held_out][0], format_transcript(pairs[held_out][0]).text)
    assert learn([], pairs).rules == []


@pytest.mark.parametrize(
    ("spoken", "before", "after"),
    [
        ("give five milligrams", "5 mg", "50 mg"),
        ("give five milligrams", "5 mg", "5 mcg"),
        ("rest for two days", "two days", "three days"),
        ("she has no fever", "no fever", "fever"),
        ("she has no fever", "no fever", "no. Fever"),
        ("she is afebrile", "afebrile", "febrile"),
        ("it is on the left", "left", "right"),
        ("she has hypertension", "hypertension", "hypotension"),
        ("take it b i d", "b.i.d.", "t.i.d."),
        ("start hydralazine", "hydralazine", "hydroxyzine"),
        ("history of m s", "MS", "multiple sclerosis"),
        ("the mass is benign", "benign", "malignant"),
    ],
)
def test_no_rule_changes_a_critical_word(spoken, before, after):
    assert learn([], edited(spoken, before, after)).rules == []


def test_no_clinic_teaches_a_capital_that_misleads():
    model = learn(["Vision was poor OS and she takes Metoprolol."] * 5)
    report = format_transcript("on metoprolol the cervical os closed period", model=model)
    assert report.text == "On metoprolol the cervical os closed."
