import random

import pytest

from correction.case import Case
from correction.proposers.choice import edits_for
from correction.words.slots import line_up, readings
from correction.words.tokens import tokenise


def test_slots_hold_every_engines_words_in_order():
    pick = random.Random(0)
    for _ in range(200):
        said = pick.choices(["the", "pain", "pane", "I've", "um", "no", "25"], k=pick.randrange(30))
        texts = [tokenise([word for word in said + said[:3] if pick.random() < 0.8]) for _ in range(3)]
        slots = line_up(texts)
        assert all(any(slot) for slot in slots)
        assert [[slot[engine] for slot in slots if slot[engine]] for engine in range(3)] == texts


@pytest.mark.parametrize(("draft", "other", "disputed"), [
    ("Um, I've diarrhoea, and a cough.", "i have diarrhea and a cold", [5]),
    ("take one hundred twenty five milligrams period new paragraph plan", "Take 125 mg. Plan", []),
    ("take fifteen milligrams", "Take 50 mg.", [1]),
    ("he has fever today", "He has no fever today.", [2]),
])  # fmt: skip
def test_only_real_disagreement_marks_words(draft, other, disputed):
    assert Case.open(None, None, {"a": draft, "b": other}, {}).disputed == disputed


@pytest.mark.parametrize(("draft", "other", "taken", "edit"), [
    ("Well, it's sore.", "Well, it was sore.", {"was"}, ("it's", "it was")),
    ("Hello. Thanks.", "Hello. I've pain. Thanks.", {"i", "have", "pain"}, ("", "I've pain.")),
    ("hello thanks", "Hello. I have no pain. Thanks.", {"i", "have", "pain"}, ("", "i have no pain")),
    ("hello no fever thanks", "hello thanks", {"fever"}, ("no fever", "")),
])  # fmt: skip
def test_choices_become_whole_words_and_never_leave_a_negation_behind(draft, other, taken, edit):
    case = Case.open(None, None, {"a": draft, "b": other}, {})
    rows = enumerate(map(readings, case.slots))
    chosen = {at: row[1] for at, row in rows if row[0] != row[1] and taken & set(row)}
    assert [(each.before, each.after) for each in edits_for(case, chosen)] == [edit]
