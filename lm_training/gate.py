"""The decision between a candidate release and the live one."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from correction.llm import Llm, LlmUnreachable
from correction.release import Release
from lm_training.consultations.gate import judge_consultations
from lm_training.drafts import draft_example
from lm_training.material import Example, Progress
from lm_training.splits import Minimum, Tally
from scoring.bootstrap import paired_bootstrap
from scoring.scores import Scores, score
from scoring.terms import Lexicon

logger = logging.getLogger(__name__)

# One more term error, and one more critical error, for each whole 2,000 words of the dev set. As a rate
# that is rounded down, the margin never loosens as the set shrinks.
WORDS_PER_EXTRA_ERROR = 2000
GUARDED = {"term_errors": "medical-term", "critical_errors": "critical-word"}
MOST_WORSE_WORDS = 50
USUAL_MINIMUM = Minimum()


@dataclass(frozen=True)
class WorseWord:
    word: str
    live: int  # times missed
    candidate: int


@dataclass(frozen=True)
class Verdict:
    deploy: bool
    reason: str
    candidate: dict[str, Any] = field(default_factory=dict)  # as `measure` gives; empty if drafting failed
    live: dict[str, Any] = field(default_factory=dict)
    difference_interval: tuple[float, float] | None = None  # 95%, of candidate WER less live WER
    worse_words: list[WorseWord] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def judge(
    candidate: Release,
    live: Release,
    dev: Sequence[Example],
    *,
    anchors: Sequence[Release] = (),
    minimum: Minimum = USUAL_MINIMUM,
    lexicon: Lexicon | None = None,
    llm: Llm | None = None,
    progress: Progress | None = None,
) -> Verdict:
    """Whatever goes wrong is a refusal with its reason, never a pass and never an exception.

    `anchors` are releases that were live before. The margin is counted from the best of them and the
    live one, so that it cannot be spent again with each release.
    """
    # Any two releases tie on a dictation that has nothing to draft from.
    dev = [example for example in dev if example.evidence is not None or example.hypotheses]
    if not dev:
        return Verdict(False, minimum.lack(Tally()))
    releases = [candidate, live, *(anchor for anchor in anchors if anchor.folder != live.folder)]
    try:
        scores = [
            _draft_and_score(release, dev, lexicon, llm, _part(progress, at, len(releases)))
            for at, release in enumerate(releases)
        ]
        figures = [_figures(each) for each in scores]
        more, about_consultations = judge_consultations(candidate, live, dev, llm, lexicon)
    except LlmUnreachable:
        return Verdict(False, "The LLM could not be reached, so the drafts are not those that would ship.")
    except Exception as error:
        # The message could hold a patient's words, so only the kind of error is told.
        logger.error("The gate could not draft the dev set: %s", type(error).__name__)
        return Verdict(False, f"Drafting the dev set failed ({type(error).__name__}).")
    new, old = scores[:2]
    _, low, high = paired_bootstrap(_errors(old), _errors(new), _words(new))
    objections = _objections(figures[0], figures[1:], minimum) + about_consultations
    reason = " ".join(objections) or (
        f"WER is {new.wer:.2%} against the live release's {old.wer:.2%}, and medical-term and critical-word "
        "errors are within their margin."
    )
    return Verdict(
        not objections,
        reason,
        figures[0] | more[0],
        figures[1] | more[1],
        (low, high),
        _worse_words(old, new),
    )


def measure(
    release: Release,
    dev: Sequence[Example],
    *,
    lexicon: Lexicon | None = None,
    llm: Llm | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """One release's figures on a dev set, with none of its text."""
    return _figures(_draft_and_score(release, dev, lexicon, llm, progress))


def _draft_and_score(
    release: Release,
    dev: Sequence[Example],
    lexicon: Lexicon | None = None,
    llm: Llm | None = None,
    progress: Progress | None = None,
) -> Scores:
    pairs = []
    for done, example in enumerate(dev, start=1):
        pairs.append((example.text, draft_example(example, release, llm).text))
        if progress:
            progress("drafting the dev set", done / len(dev))
    return score(pairs, lexicon)


def _objections(new: dict[str, Any], earlier: list[dict[str, Any]], minimum: Minimum) -> list[str]:
    if lack := minimum.lack(Tally(new["recordings"], new["words"])):
        return [lack]
    live = earlier[0]
    objections = []
    if new["errors"] > live["errors"]:
        objections.append(f"WER would rise from {live['wer']:.2%} to {new['wer']:.2%}.")
    margin = new["words"] // WORDS_PER_EXTRA_ERROR
    for key, kind in GUARDED.items():
        best = min(figures[key] for figures in earlier)
        if new[key] > best + margin:
            whose = "the live release" if best == live[key] else "an earlier release"
            objections.append(
                f"It makes {new[key]} {kind} errors where {whose} makes {best}, and the margin is {margin}."
            )
    return objections


def _figures(scores: Scores) -> dict[str, Any]:
    _, low, high = paired_bootstrap([0] * len(scores.recordings), _errors(scores), _words(scores))
    return scores.to_json() | {
        "recordings": len(scores.recordings),
        "errors": scores.errors,
        "wer_interval": [low, high],
        "term_errors": scores.term_errors,
    }


def _errors(scores: Scores) -> list[int]:
    return [recording.errors for recording in scores.recordings]


def _words(scores: Scores) -> list[int]:
    return [recording.words for recording in scores.recordings]


def _worse_words(live: Scores, candidate: Scores) -> list[WorseWord]:
    before, after = _missed(live), _missed(candidate)
    return [
        WorseWord(word, before[word], after[word])
        for word, _ in (after - before).most_common(MOST_WORSE_WORDS)
    ]


def _missed(scores: Scores) -> Counter[str]:
    return Counter(
        word
        for recording in scores.recordings
        for step in recording.alignment.operations
        if step.kind != "equal"
        for word in recording.alignment.reference[step.reference]
    )


def _part(progress: Progress | None, at: int, parts: int) -> Progress | None:
    return (lambda stage, done: progress(stage, (at + done) / parts)) if progress else None
