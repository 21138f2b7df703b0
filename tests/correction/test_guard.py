import random

import pytest

from correction.case import Case
from correction.edits import settle
from correction.guard import Guard, overruled, split_proposal
from hearing import dictation, hear
from lm_training.corrections.lessons import write_language
from speech.words import Word

NON_WORDS = {"metformen", "hydroxazine", "abdoman", "hipertension"}


def is_word(word):
    return word not in NON_WORDS


def review(heard, proposal):
    case = Case.open(hear(heard), None, {}, {})
    edits = Guard(case, 6.0, None, is_word).review(
        split_proposal(case, 0, len(case.words), proposal, "llm", "why")
    )
    words, edits, _ = settle(case.words, edits)
    return " ".join(word.text for word in words), edits


def test_only_the_edits_that_the_audio_supports_are_taken_from_a_rewrite():
    text, edits = review("the pane|pain is in the chest today", "The pain is in the abdomen today.")
    assert text == "the pain is in the chest today"
    assert [(e.before, e.after, e.source, e.reason, e.applied) for e in edits] == [
        ("pane", "pain", "llm", "why", True)
    ]


@pytest.mark.parametrize(("heard", "said"), [
    ("fifteen", "fifty"), ("milligrams", "micrograms"), ("left", "right"), ("no", "now"), ("now", "no"),
    ("can", "can't"), ("hypertension", "hypotension"), ("hipertension", "hypertension"), ("he", "she"),
    ("hydralazine", "hydroxyzine"), ("twice", "once"), ("not", ""), ("aspiring", "aspirin"),
    ("increase", "decrease"), ("abduction", "adduction"), ("intubated", "extubated"),
])  # fmt: skip
def test_a_critical_edit_is_only_offered_however_well_the_audio_supports_it(heard, said):
    text, (edit,) = review(f"we said {heard}|{said} today", f"we said {said} today")
    assert text == f"we said {heard} today"
    assert (edit.after, edit.applied, edit.critical) == (said, False, True)


@pytest.mark.parametrize(("heard", "said", "applied"), [
    ("metformen", "metformin", True), ("metformen", "metoprolol", False),
    ("hydroxazine", "hydralazine", False),
])  # fmt: skip
def test_a_non_word_may_become_only_the_drug_that_it_sounds_most_like(heard, said, applied):
    _, (edit,) = review(f"takes {heard}|{said} today", f"takes {said} today")
    assert edit.applied == applied


def test_two_edits_cannot_make_a_drug_between_them():
    text, _ = review("start frolic|folic acrid|acid today", "start folic acid today")
    assert "folic acid" not in text


@pytest.mark.parametrize("proposal", ["he is well it is cancer today", "", "I cannot help with that."])
def test_invented_and_dropped_sentences_are_not_applied(proposal):
    assert review("he is well today", proposal)[0] == "he is well today"


def test_an_invention_is_not_applied_even_where_the_audio_is_too_poor_to_object():
    assert review("all well |it |is |cancer today", "all well it is cancer today")[0] == "all well today"


def test_digits_are_offered_as_they_were_spoken():
    _, (edit,) = review("take fifteen|fifty today", "take 50 today")
    assert (edit.after, edit.applied) == ("fifty", False)


def test_a_passage_that_other_engines_skipped_is_not_dropped(tmp_path):
    said = "the nurse reports swelling of the knee and aching and cramping of the wrist"
    language = write_language([said.split()], tmp_path / "language")
    case = Case.open(None, None, {"a": said}, {})
    proposals = [case.edit(2, 14, "", "engines", "")]
    assert [edit.applied for edit in Guard(case, 8, language, is_word).review(proposals)] == [False]


@pytest.mark.parametrize(("extra", "kept"), [(20, True), (21, False), (5000, False)])
def test_output_that_runs_on_is_cut_where_it_stops_following_the_draft(extra, kept):
    case = Case.open(None, None, {"a": "the pane is in the chest today"}, {})
    edits = split_proposal(case, 0, 7, "the pain is in the chest today" + " again" * extra, "llm", "")
    assert [edit.after.split()[0] for edit in edits] == ["pain", "again"][: 1 + kept]


def test_both_readings_are_shown_where_the_language_model_overruled_a_critical_word():
    plain = Case.open(hear("the right|left need|knee and metformen|metformin"), None, {}, {})
    fused = {"right": "left", "need": "knee", "metformen": "metformin"}
    words = [
        Word(fused[w.text], w.start, w.end, 1, heard=w.text) if w.text in fused else w for w in plain.words
    ]
    case = Case("dictaloop", words, plain.evidence)
    (edit,) = Guard(case, 6.0, None, is_word).review(overruled(case))
    assert (edit.before, edit.after, edit.applied, edit.critical) == ("left knee", "right need", False, True)


@pytest.mark.parametrize(("draft", "other", "proposal", "applied"), [
    ("there is no pane in the left", "", "there is no pain in the left", True),
    ("there is no pain in the left", "", "there is no pane in the left", False),
    ("there is no joy in the left", "", "there is no pain in the left", False),
    ("there is no joy in the left", "there is no pain in the left", "there is no pain in the left", True),
])  # fmt: skip
def test_without_audio_an_edit_needs_backing_and_a_gain(tmp_path, draft, other, proposal, applied):
    language = write_language([dictation(seed).split() for seed in range(9)], tmp_path / "language")
    case = Case.open(None, None, {"a": draft, "b": other}, {})
    edits = Guard(case, 6.0, language, language.knows).review(split_proposal(case, 0, 7, proposal, "llm", ""))
    assert [edit.applied for edit in edits] == [True] * applied


def test_every_edit_points_at_its_words_and_undoing_them_all_restores_the_draft():
    case = Case.open(
        hear("the pane|pain is in the left|right need|knee and the| wrist |is sore"), None, {}, {}
    )
    guard, pick = Guard(case, 1e9, None, is_word), random.Random(1)
    made = 0
    for _ in range(150):
        spans = [(at := pick.randrange(11), min(at + pick.randrange(3), 10)) for _ in range(5)]
        proposals = [
            case.edit(*span, pick.choice(["", "a", "pain", "no", "is it"]), "engines", "") for span in spans
        ]
        words, edits, moved = settle(case.words, guard.review(proposals))
        texts = [word.text for word in words]
        assert all(" ".join(texts[e.first : e.last]) == (e.after if e.applied else e.before) for e in edits)
        assert all(words[new] is case.words[old] for old, new in moved.items())
        assert [word.start for word in words] == sorted(word.start for word in words)
        for edit in reversed([edit for edit in edits if edit.applied]):
            texts[edit.first : edit.last] = edit.before.split()
            made += 1
        assert texts == case.texts
    assert made > 50
