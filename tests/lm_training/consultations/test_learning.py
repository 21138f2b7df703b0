import json
from dataclasses import replace

import pytest

from correction.consultations.consulting import Consulting
from correction.consultations.notes import NotePrompt
from correction.consultations.speakers import learn_speakers
from correction.drafting import draft
from correction.release import CONSULTATIONS, Release
from lm_training.gate import judge
from lm_training.material import Document, Example, Material
from lm_training.splits import Minimum
from lm_training.training import train
from scoring.manifests import read_manifest
from scoring.speakers import read_turns
from scripted_llm import serving
from visits import NOTE, SPEECH, VISIT, knowing

FINISHED = "SUBJECTIVE:\nLeft knee swelling. Denies fever.\nPLAN:\nNaproxen 250 mg."
HELD = Example("held", VISIT, hypotheses={"engine": SPEECH}, note=FINISHED)
EAR = "D: is the ear still blocked\nP: completely since swimming\nD: olive oil drops should shift the wax"
PAIR = Example("ear", EAR, note="SUBJECTIVE:\nThe ear is blocked.\nPLAN:\nOlive oil drops.")
SHORT = {"Subjective": NOTE["Subjective"], "Plan": NOTE["Plan"]}


@pytest.fixture
def server():
    with serving() as server:
        yield server


def release_with(folder, consulting):
    consulting.save(folder / CONSULTATIONS)
    return Release(folder, {})


def test_a_release_learns_speakers_from_labelled_transcripts_and_from_no_others(tmp_path):
    visits = [Document(f"{EAR}\nP: visit {'abcdefghijkl'[n]}") for n in range(12)]
    release = train(Material(clinic=visits), tmp_path / "visits")
    said = " ".join(turn.text for turn in read_turns(EAR))
    assert draft(None, release, hypotheses={"engine": said}, consultation=True).turns == EAR
    assert not train(Material(clinic=[Document(said)]), tmp_path / "dictations").consulting.speakers


@pytest.mark.parametrize("helps", [True, False])
def test_the_llms_steps_and_a_clinics_example_note_must_earn_their_place(tmp_path, server, helps):
    def note(request):
        taught = "Olive oil" in request["messages"][2]["content"]
        return SHORT if taught == helps else SHORT | {"Plan": ["Warfarin 5 mg."]}

    llm = server.llm(knowing(VISIT if helps else "D: nothing", note))
    learned = train(Material(pairs=[PAIR], tune=[HELD]), tmp_path / "release", llm=llm).consulting
    assert list(learned.trials) == ["no LLM", "10 lines", "whole"]
    assert bool(learned.labeller) == (learned.note != NotePrompt()) == helps
    if helps:
        assert learned.labeller.examples[0].startswith("D: is the ear still blocked?\nP: completely")


def test_the_gate_refuses_a_release_that_mixes_the_speakers_up(tmp_path):
    swapped = [turn._replace(role="P" if turn.role == "D" else "D") for turn in read_turns(VISIT)]
    candidate = release_with(tmp_path, Consulting(learn_speakers([swapped] * 20)))
    verdict = judge(candidate, Release.none(), [HELD], minimum=Minimum(1, 1))
    assert not verdict.deploy and "right speaker would fall" in verdict.reason
    assert judge(Release.none(), candidate, [HELD], minimum=Minimum(1, 1)).deploy


@pytest.mark.parametrize(
    ("plan", "deploys"),
    [(["Naproxen 250 mg twice daily."], True), (["Naproxen 250 mg.", "Start warfarin."], False), ([], False)],
)
def test_a_new_note_prompt_ships_only_with_no_more_invented_and_no_less_covered(
    tmp_path, server, plan, deploys
):
    def note(request):
        return SHORT | {"Plan": plan} if request["messages"][0]["content"] == "You write anew." else SHORT

    candidate = release_with(tmp_path, Consulting(note=NotePrompt("You write anew.")))
    options = {"minimum": Minimum(1, 1), "llm": server.llm(knowing(note=note))}
    verdict = judge(candidate, Release.none(), [HELD], **options)
    assert verdict.deploy == deploys and verdict.candidate["notes"]["facts"]
    assert "no notes to try" in judge(candidate, Release.none(), [replace(HELD, note="")], **options).reason


def test_a_manifest_gives_turns_as_lines_or_as_a_list(tmp_path):
    rows = [{"turns": "doctor: hello"}, {"turns": [{"speaker": "doctor", "text": "hello"}]}]
    path = tmp_path / "visits.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    assert {row.turns for row in read_manifest(path, drafts=False)} == {"doctor: hello"}
    path.write_text('{"turns": ["hello"]}')
    with pytest.raises(ValueError, match='line 1: "turns"'):
        read_manifest(path, drafts=False)
