import json

import pytest

from correction.consultations.judging import facts_covered, judge_note
from correction.consultations.notes import NotePrompt, sections_of, write_note
from correction.consultations.support import EXTRACTS
from correction.llm import LlmError
from formatting.style import Style
from scoring.speakers import read_turns
from scoring.terms import Lexicon
from visits import NOTE, VISIT, knowing


def test_without_an_llm_the_turns_are_sorted_under_the_headings():
    note = write_note(VISIT, NotePrompt()).text
    sections = {heading: " ".join(lines) for heading, lines in sections_of(note).items()}
    assert note.startswith(EXTRACTS) and list(sections) == ["Subjective", "Objective", "Assessment", "Plan"]
    assert "Doctor: Have you had any chest pain or a fever? Patient: No." in sections["Subjective"]
    assert "no redness" in sections["Objective"] and "arthritis" in sections["Assessment"]
    assert "naproxen 250 mg" in sections["Plan"]


def test_extracts_take_the_clinics_headings_and_add_any_that_it_lacks():
    note = write_note(
        VISIT, NotePrompt(), style=Style(headings=("Drug history", "HPI", "Impression and plan"))
    ).text
    sections = {heading: " ".join(lines) for heading, lines in sections_of(note).items()}
    assert list(sections)[:3] == ["Drug history", "Hpi", "Impression and plan"]
    assert "metformin" in sections["Drug history"] and "no redness" in sections["Physical examination"]


def test_the_llms_note_is_checked(server):
    note = NOTE | {"Plan": ["Start naproxen 750 mg"]}
    report = write_note(VISIT, NotePrompt(), server.llm(f"Here it is:\n```json\n{json.dumps(note)}\n```"))
    assert report.text.startswith("SUBJECTIVE:\nLeft knee swelling for 3 weeks. Denies")
    assert [report.text[flag.start : flag.end] for flag in report.flags] == ["Start naproxen 750 mg."]
    assert len(report.spans) == 5


@pytest.mark.parametrize(
    "reply",
    [
        "I cannot help.",
        "{}",
        '{"Plan": 7}',
        '{"Billing": ["Code 9."]}',
        {"status": 503},
        {"content": "{", "finish": "length"},
    ],
)
def test_a_useless_reply_leaves_extracts_and_says_why(server, reply):
    report = write_note(VISIT, NotePrompt(), server.llm(reply))
    assert report.text.startswith(EXTRACTS)
    assert "These are extracts, because the LLM" in report.flags[0].message


def test_a_visit_too_long_for_the_context_is_divided_between_turns(server):
    long, taken = "\n".join([VISIT] * 8), []

    def small_context(request):
        said = request["messages"][-1]["content"].split("\n\n")[0].splitlines()[1:]
        if len(said) > 30:
            return {"status": 400}
        taken.append(said)
        return json.dumps({"Plan": [f"Part {len(taken)}.", "Start naproxen."]})

    report = write_note(long, NotePrompt(), server.llm(small_context))
    assert [line for part in taken for line in part] == [turn.named for turn in read_turns(long)]
    assert len(taken) == 4 and all(part[0].startswith("Doctor:") for part in taken)
    assert report.text == "PLAN:\nPart 1. Start naproxen. Part 2. Part 3. Part 4."


def test_half_a_visit_is_never_passed_off_as_its_summary(server):
    llm = server.llm({"status": 400}, {"status": 400}, knowing(), {"status": 503})
    assert write_note("\n".join([VISIT] * 4), NotePrompt(), llm).text.startswith(EXTRACTS)


def test_a_fact_is_covered_only_with_its_stance_and_number():
    true, lexicon = "No fever. Naproxen 250 mg.", Lexicon.default()
    covered, facts = facts_covered(true, "Afebrile. Takes naproxen 250 milligrams.", lexicon)
    assert covered == facts > 2
    assert facts_covered(true, "Fever. Naproxen 500 mg.", lexicon)[0] == 1


def test_the_judge_gives_the_share_of_yes_for_each_quality(server):
    answers = {str(number): "no" if number in (3, 4, 8) else "Yes" for number in range(1, 9)}
    shares = judge_note("A note.", VISIT, server.llm(json.dumps(answers)))
    assert shares == {"coherence": 1, "consistency": 0, "fluency": 1, "relevance": 0.5}
    with pytest.raises(LlmError):
        judge_note("A note.", VISIT, server.llm('{"1": "yes"}'))


def test_extracts_lose_stammers_but_keep_words_that_look_like_hesitations():
    visit = "D: What happened?\nP: I, I, I went to the ER, um, for chest pain and had an m r i."
    assert "Patient: I went to the ER" in (note := write_note(visit, NotePrompt()).text)
    assert "had an MRI." in note
