"""What the gate asks of a release for consultations, beyond its words: the speakers, and the note."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from correction.consultations.extracts import headings_of
from correction.consultations.judging import facts_covered
from correction.consultations.notes import NotePrompt, sections_of, summarise
from correction.consultations.support import check_note
from correction.llm import Llm, LlmError, LlmUnreachable
from correction.release import Release
from formatting.style import Style
from lm_training.drafts import draft_example
from lm_training.material import Example
from scoring.speakers import SpeakerScores, is_consultation, score_speakers
from scoring.terms import Lexicon

# Retraining moves a few words at the edges of turns either way, which should not hold a release back.
SPEAKER_MARGIN = 0.005


@dataclass
class NoteScores:
    unsupported: int = 0  # sentences
    covered: int = 0  # facts of Crowd-R's notes
    facts: int = 0
    failed: int = 0  # visits for which the LLM gave no note


def measure_notes(
    prompt: NotePrompt, examples: Sequence[Example], llm: Llm, lexicon: Lexicon | None = None
) -> NoteScores:
    """Notes are written from the true transcripts, as they are in production, under Crowd-R's headings."""
    scores, lexicon = NoteScores(), lexicon or Lexicon.default()
    for example in examples:
        headings = headings_of(Style(headings=tuple(sections_of(example.note))))
        try:
            note = summarise(example.labelled, prompt, example.reader(llm), headings)
        except LlmUnreachable:
            raise
        except LlmError:
            note, scores.failed = "", scores.failed + 1
        covered, facts = facts_covered(example.note, note, lexicon)
        scores.unsupported += len(check_note(note, example.labelled, lexicon).flags)
        scores.covered, scores.facts = scores.covered + covered, scores.facts + facts
    return scores


def is_no_worse(new: NoteScores, old: NoteScores) -> bool:
    return new.unsupported <= old.unsupported and new.covered >= old.covered


def measure_speakers(release: Release, dev: Sequence[Example], llm: Llm | None) -> SpeakerScores:
    drafts = (draft_example(example, release, llm, consultation=True) for example in dev)
    return score_speakers(
        (example.labelled, drafted.turns) for example, drafted in zip(dev, drafts, strict=True)
    )


def judge_consultations(
    candidate: Release, live: Release, dev: Sequence[Example], llm: Llm | None, lexicon: Lexicon | None
) -> tuple[list[dict[str, Any]], list[str]]:
    """More figures for the candidate and the live release, and the objections that they raise."""
    if not (dev := [example for example in dev if is_consultation(example.labelled)]):
        return [{}, {}], []
    new, old = (measure_speakers(release, dev, llm) for release in (candidate, live))
    figures = [{"speakers": asdict(each) | {"right_speaker": each.right_speaker}} for each in (new, old)]
    objections = []
    if new.right_speaker < old.right_speaker - SPEAKER_MARGIN:
        fall = f"from {old.right_speaker:.1%} to {new.right_speaker:.1%}"
        objections.append(f"Words with the right speaker would fall {fall}.")
    prompts = [release.consulting.note for release in (candidate, live)]
    # With no LLM no note is written by either prompt, and the candidate has learned no examples.
    if llm and prompts[0] != prompts[1]:
        if not (noted := [example for example in dev if example.note]):
            return figures, [
                *objections,
                "The note's prompt would change, and the dev set has no notes to try it on.",
            ]
        after, before = (measure_notes(prompt, noted, llm, lexicon) for prompt in prompts)
        figures[0]["notes"], figures[1]["notes"] = asdict(after), asdict(before)
        if not is_no_worse(after, before):
            objections.append(
                f"Its notes have {after.unsupported} unsupported sentences and {after.covered} of Crowd-R's "
                f"facts, where the live release's have {before.unsupported} and {before.covered}."
            )
    return figures, objections
