import json
from dataclasses import replace

import pytest

from correction.proposers.prompts import PROMPT_VERSION
from correction.release import CORRECTIONS, Release
from correction.stages import Corrections, LlmStage
from hearing import MISHEARD, documents, examples, hear
from lm_training.gate import judge, measure
from lm_training.material import Document, Example, Material
from lm_training.splits import Minimum
from lm_training.training import train
from scripted_llm import serving

DEV = examples(12)


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    def build(swaps):
        texts = [" ".join(swaps.get(word, word) for word in d.text.split()) for d in documents(150)]
        return train(Material(clinic=[Document(text) for text in texts]), tmp_path_factory.mktemp("release"))

    return build


@pytest.fixture(scope="module")
def good(release):
    return release({})


def test_a_better_candidate_is_deployed(good):
    verdict = judge(good, Release.none(), DEV)
    assert verdict.deploy
    assert verdict.candidate["wer"] < verdict.live["wer"] / 2
    assert verdict.difference_interval[1] < 0
    assert json.loads(json.dumps(verdict.to_json()))["candidate"] == measure(good, DEV)


def test_an_equal_candidate_is_deployed(good):
    assert judge(good, good, DEV).deploy


def test_a_harmful_candidate_is_refused_with_the_words_that_got_worse(good, release):
    verdict = judge(release(MISHEARD), good, DEV)
    assert not verdict.deploy
    assert "WER would rise" in verdict.reason
    assert verdict.worse_words[0].word == "pain"


def with_side_errors(count, padding=0):
    """A dev set in which the clinic's habit of "left" overrules a faint "right" so many times."""
    said, heard = "there is no pain in the right elbow", "there is no pain in the right|left elbow"
    return [*DEV, *examples(padding, 2000), *[Example("side", said, hear(heard))] * count]


def test_lower_wer_does_not_excuse_more_critical_errors(good):
    baseline = measure(Release.none(), DEV)["critical_errors"]
    verdict = judge(good, Release.none(), with_side_errors(baseline + 1))
    assert verdict.candidate["wer"] < verdict.live["wer"]
    assert not verdict.deploy
    assert "critical-word errors" in verdict.reason


def test_the_margin_grows_only_with_the_dev_set(good):
    baseline = measure(Release.none(), with_side_errors(0, padding=8))["critical_errors"]
    assert judge(good, Release.none(), with_side_errors(baseline + 1, padding=8)).deploy
    assert not judge(good, Release.none(), with_side_errors(baseline + 2, padding=8)).deploy


def test_the_margin_does_not_add_up_over_releases(good):
    dev = with_side_errors(measure(Release.none(), DEV)["critical_errors"] + 1)
    assert judge(good, good, dev).deploy
    verdict = judge(good, good, dev, anchors=[Release.none()])
    assert not verdict.deploy
    assert "an earlier release" in verdict.reason


@pytest.mark.parametrize(
    ("dev", "minimum"), [([], Minimum(0, 0)), (DEV, Minimum(13, 100)), (DEV, Minimum(2, 100_000))]
)
def test_too_small_a_dev_set_is_never_a_pass(good, dev, minimum):
    verdict = judge(good, Release.none(), dev, minimum=minimum)
    assert not verdict.deploy
    assert "too small" in verdict.reason


def test_a_crash_is_never_a_pass(good, tmp_path):
    verdict = judge(replace(good, folder=tmp_path), Release.none(), DEV)
    assert not verdict.deploy
    assert "failed" in verdict.reason


def test_an_unreachable_llm_is_never_a_pass(release):
    folder = release({}).folder
    with serving() as server:
        llm = server.llm({"status": 503}, retries=0)
        Corrections(llm=LlmStage(llm.model, PROMPT_VERSION)).save(folder / CORRECTIONS)
        verdict = judge(Release(folder, Release.load(folder).manifest), Release.none(), DEV, llm=llm)
    assert not verdict.deploy
    assert "could not be reached" in verdict.reason


def test_dictations_with_nothing_to_draft_from_are_no_evidence(good):
    verdict = judge(good, Release.none(), [replace(example, evidence=None) for example in DEV])
    assert not verdict.deploy
    assert "too small" in verdict.reason
