import json
import random
import subprocess
import sys
from dataclasses import replace

import pytest

from correction.drafting import draft
from correction.release import Release
from hearing import dictation, examples
from lm_training.corrections.learning import learn_corrections
from lm_training.material import Example, Material
from lm_training.training import train
from scoring.scores import score

HABITS = {
    "swelling": "swellin",
    "shoulder": "sholder",
    "reports": "report",
    "warfarin": "warferin",
    "left": "lift",
}


def poor(text):
    return " ".join(HABITS.get(word, word) for word in text.split())


def noisy(text, seed):
    pick = random.Random(seed)
    return " ".join(
        pick.choice(["", "thing", "blue"]) if pick.random() < 0.1 else word for word in text.split()
    )


def pairs(seeds):
    texts = {seed: dictation(seed) for seed in seeds}
    return [
        Example(str(seed), text, hypotheses={name: noisy(text, f"{name}{seed}") for name in "abc"})
        for seed, text in texts.items()
    ]


def dictaloop(*arguments):
    command = [sys.executable, "-c", "from dictaloop.cli import main; main()", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


def test_the_choice_beats_every_engine_and_no_chooser_beats_the_best_possible(tmp_path):
    release = train(Material(pairs=pairs(range(12))), tmp_path / "release")
    trials = {trial.mode: trial for trial in release.corrections.trials if trial.stage == "engines"}
    assert trials["best possible choice"].wer < trials["learned choice"].wer < trials["a alone"].wer / 2
    unseen = pairs(range(50, 55))
    drafts = [draft(None, release, hypotheses=each.hypotheses) for each in unseen]
    assert score(zip((each.text for each in unseen), (each.text for each in drafts), strict=True)).wer < 0.05
    assert all(edit.applied != edit.critical for each in drafts for edit in each.edits)
    assert draft(None, release, hypotheses={"a": "", "new": "the knee"}).text == "the knee"
    assert draft(None, release, hypotheses={"a": " "}).text == ""


def test_the_commands_learn_rewrites_only_for_the_engine_that_needs_them(tmp_path):
    rows = [
        {"text": (text := dictation(seed)), "hypotheses": {"good": text, "poor": poor(text)}}
        for seed in range(12)
    ]
    (tmp_path / "pairs.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert dictaloop("train", "--pairs", tmp_path / "pairs.jsonl", "--out", tmp_path / "out").returncode == 0
    assert list(Release.load(tmp_path / "out").corrections.rewriters) == ["poor"]

    heard = "The nurse report swellin of the sholder. There is no pain in the lift knee."
    said = "The nurse reports swelling of the shoulder. There is no pain in the lift knee."
    rows = [{"text": said, "hypotheses": {"poor": heard}}, {"text": "", "hypotheses": {"poor": ""}}]
    (tmp_path / "new.jsonl").write_text("\n".join(map(json.dumps, rows)))
    arguments = tmp_path / "new.jsonl", "--release", tmp_path / "out"
    assert dictaloop("correct", *arguments).stdout == f"{said}\n\n"
    offered = json.loads(dictaloop("correct", "--json", *arguments).stdout.splitlines()[0])["edits"][-1]
    assert (offered["after"], offered["applied"]) == ("left", False)
    assert json.loads(dictaloop("evaluate", "--json", *arguments).stdout)["wer"] == 0


def test_correct_says_that_audio_is_for_transcribe(tmp_path):
    (tmp_path / "audio.jsonl").write_text('{"audio_filepath": "a.wav"}')
    result = dictaloop("correct", tmp_path / "audio.jsonl")
    assert (result.returncode, result.stderr.count("\n"), "transcribe" in result.stderr) == (1, 1, True)


def test_rewrites_of_our_own_drafts_need_a_tune_set_to_win_on():
    assert learn_corrections(examples(8), [], Release.none()).enabled == []
    corrections = learn_corrections(examples(8), examples(5, start=2000), Release.none())
    (trial,) = corrections.trials
    assert (corrections.enabled, trial.wer < trial.wer_before / 2) == (["rewrites"], True)


def test_the_bank_is_varied_and_a_veto_holds_in_a_later_cycle():
    bank = learn_corrections(examples(8), [], Release.none()).examples
    assert len({example.after for example in bank}) == len(bank) > 1
    assert all(example.before in example.passage and example.rationale for example in bank)
    later = learn_corrections(examples(8, start=3000), [], Release.none(), vetoed={bank[0].id}).examples
    assert {example.id for example in later} == {example.id for example in bank[1:]}


@pytest.mark.parametrize("odd", [{}, {"text": ""}, {"hypotheses": {"a": ""}}, {"hypotheses": {"z": "?!"}}])
@pytest.mark.parametrize("count", [0, 1])
def test_too_little_to_learn_from_switches_nothing_on(odd, count):
    few = [*pairs(range(count)), replace(pairs([9])[0], **odd)]
    assert learn_corrections(few, [], Release.none()).enabled == []
