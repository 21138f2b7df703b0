"""What a release is trained, tuned and judged on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from correction.llm import Llm, Replies
from formatting.style import Style
from speech.evidence import Evidence

# Called with the name of the stage in hand and how much of that stage is done, from 0 to 1.
Progress = Callable[[str, float], None]


@dataclass(frozen=True)
class Document:
    """A transcript or, if `written`, a report, which training turns back into spoken form."""

    text: str
    name: str = ""
    author: str = ""
    written: bool = False


@dataclass(frozen=True)
class Example:
    """A dictation whose true transcript is known, with its audio's scores or other engines' drafts."""

    name: str
    text: str
    evidence: Evidence | None = None
    author: str = ""
    hypotheses: dict[str, str] = field(default_factory=dict)
    report: str = ""
    replies: Replies | None = None  # where the LLM's replies about this dictation are kept
    turns: str = ""  # a consultation's text with its speakers, if `text` lacks them
    note: str = ""  # a consultation's note, which unlike a report nobody spoke

    @property
    def labelled(self) -> str:
        return self.turns or self.text

    def reader(self, llm: Llm) -> Llm:
        """The LLM, keeping its replies with this dictation."""
        return llm if self.replies is None else llm.caching_in(self.replies)


@dataclass(frozen=True)
class Material:
    base: Sequence[Document] = ()  # the admin's, shared by every clinic
    clinic: Sequence[Document] = ()
    terms: Sequence[str] = ()  # new drugs and surnames that no text has yet
    pairs: Sequence[Example] = ()  # for the corrections and the formatter
    tune: Sequence[Example] = ()
    held_out: Sequence[str] = ()  # dev transcripts and reports: nothing like them may be learned
    vetoed: frozenset[str] = frozenset()  # prompt examples that an admin has struck out
    style: Style = field(default_factory=Style)  # the house style in which the reports were drafted
