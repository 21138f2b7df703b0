"""The one drafting function of production, the gate and the commands."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any, Self

from correction.case import Case
from correction.edits import Edit, settle
from correction.guard import Guard, overruled
from correction.llm import Llm, Usage
from correction.proposers.proofreading import Proofread, Proofreader
from correction.release import Release
from correction.stages import Corrections
from correction.words.language import is_known
from scoring.speakers import group_turns, write_turns
from speech.evidence import Evidence
from speech.words import Word, find_gaps


@dataclass(frozen=True)
class Draft:
    words: list[Word]
    edits: list[Edit] = field(default_factory=list)
    gaps: list[tuple[float, float]] = field(default_factory=list)  # speech with no words, in seconds
    disputed: list[int] = field(default_factory=list)  # words on which the engines disagree
    note: str = ""  # why a stage that is switched on did not run in full
    llm_unreachable: bool = False
    usage: Usage = field(default_factory=Usage)
    speakers: list[str] = field(default_factory=list)  # of a consultation, the role that said each word

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def turns(self) -> str:
        """A consultation's text with one turn a line. A dictation's has no turns."""
        if not self.speakers:
            return self.text
        return write_turns(group_turns((word.text for word in self.words), self.speakers))

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        parts: dict[str, Any] = {
            "words": [Word(**word) for word in saved["words"]],
            "edits": [Edit(**edit) for edit in saved["edits"]],
            "gaps": [(start, end) for start, end in saved["gaps"]],
            "usage": Usage(**saved["usage"]),
        }
        return cls(**saved | parts)


def draft(
    evidence: Evidence | None,
    release: Release,
    *,
    author: str = "",
    hypotheses: Mapping[str, str] | None = None,
    llm: Llm | None = None,
    text_only: bool = False,
    consultation: bool = False,
) -> Draft:
    """With `text_only` the text is the same, but the search for gaps is spared."""
    corrections = release.corrections
    fusion = None if evidence is None else release.fusion(author)
    case = Case.open(evidence, fusion, hypotheses or {}, corrections.records)
    if consultation:
        drafted = _draft_turns(case, release, llm)
    else:
        drafted = correct(case, corrections, release.vocabulary, llm)
    if text_only or evidence is None:
        return drafted
    return replace(drafted, gaps=find_gaps(evidence, drafted.words))


def _draft_turns(case: Case, release: Release, llm: Llm | None) -> Draft:
    """Punctuation and speakers come before correction, and the words are those that a dictation would get."""
    llm = llm and llm.caching_in(llm.replies)
    assigned = release.consulting.assign(case.words, case.evidence, llm)
    drafted = correct(case, release.corrections, release.vocabulary, llm)
    return replace(
        drafted,
        speakers=assigned.roles_of(drafted.words),
        note=f"{assigned.note} {drafted.note}".strip(),
        llm_unreachable=assigned.unreachable or drafted.llm_unreachable,
        usage=drafted.usage + llm.usage if llm else drafted.usage,
    )


def correct(case: Case, corrections: Corrections, vocabulary: Sequence[str], llm: Llm | None = None) -> Draft:
    """Asks each stage that is switched on for its proposals, and lets the guard settle them."""
    language = corrections.language
    is_word = partial(is_known, vocabulary, language)
    proposals = list(overruled(case))
    stages: list[Any] = [corrections.chooser, corrections.rewriters.get(case.engine)]
    for stage in filter(None, stages):
        proposals += stage.propose(case, stage.rank(case, language))
    llm = llm and llm.caching_in(llm.replies)
    proofread = Proofread()
    if corrections.llm:
        proofread = Proofreader(corrections.llm, corrections.examples, corrections.records, is_word).propose(
            case, llm
        )
    reviewed = Guard(case, corrections.threshold, language, is_word).review([*proposals, *proofread.edits])
    words, edits, moved = settle(case.words, reviewed)
    return Draft(
        words,
        edits,
        disputed=[moved[at] for at in case.disputed if at in moved],
        note=proofread.note,
        llm_unreachable=proofread.unreachable,
        usage=llm.usage if llm else Usage(),
    )
