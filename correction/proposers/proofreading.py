"""The LLM as a proposer: which passages it sees, and what its replies propose."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from correction.case import Case
from correction.edits import Edit
from correction.guard import split_proposal
from correction.llm import Llm, LlmError, LlmUnreachable
from correction.proposers.examples import PromptExample, closest
from correction.proposers.prompts import PROMPT_VERSION, Request, read_reply, request
from correction.words.tokens import bare


class Mode(NamedTuple):
    words: int  # in a passage
    examples: bool
    rewrite: bool  # whether the reply is the passage again, and not a list of edits


# A passage is about ten lines. A whole transcript is cut only where few models could hold it.
MODES = {
    "zero-shot": Mode(80, examples=False, rewrite=False),
    "examples": Mode(80, examples=True, rewrite=False),
    "zero-shot rewrite": Mode(80, examples=False, rewrite=True),
    "examples rewrite": Mode(80, examples=True, rewrite=True),
    "whole transcript": Mode(4000, examples=True, rewrite=False),
}
SENTENCE_ENDS = {"period", "paragraph"}
CONTEXT_WORDS = 8
EXAMPLES_SHOWN = 3
CHARACTERS_PER_TOKEN = 4
DOUBTFUL = 0.5


@dataclass(frozen=True)
class LlmStage:
    """The stage runs only with the model and prompt version that were gated."""

    model: str
    prompt_version: int = PROMPT_VERSION
    mode: str = "examples"
    doubt: float = 0.0  # a passage is sent if its words' mean doubt is at least this
    shortest: int = 0  # and it has at least this many words


@dataclass
class Proofread:
    edits: list[Edit] = field(default_factory=list)
    note: str = ""
    unreachable: bool = False


@dataclass(frozen=True)
class Proofreader:
    stage: LlmStage
    examples: Sequence[PromptExample]
    records: Mapping[str, float]
    is_word: Callable[[str], bool]

    def propose(self, case: Case, llm: Llm | None) -> Proofread:
        if llm is None:
            return Proofread(note="Not corrected by the LLM: none is set or allowed.")
        if (llm.model, PROMPT_VERSION) != (self.stage.model, self.stage.prompt_version):
            note = f"Not corrected by the LLM: the release was gated with {self.stage.model} and prompt"
            return Proofread(note=f"{note} version {self.stage.prompt_version}. Train and gate it again.")
        result = Proofread()
        doubts = word_doubts(case, self.is_word)
        for first, last in passages(case.texts, MODES[self.stage.mode].words):
            messages, schema, max_tokens = self._ask_about(case, first, last, doubts)
            if last - first < self.stage.shortest or sum(doubts[first:last]) < self.stage.doubt * (
                last - first
            ):
                llm.usage.calls_saved += 1
                llm.usage.tokens_saved += sum(len(m["content"]) for m in messages) // CHARACTERS_PER_TOKEN
                continue
            try:
                reply = llm.ask(messages, max_tokens=max_tokens, schema=schema)
                result.edits += _edits(case, first, last, reply, doubts)
            except LlmUnreachable as error:
                return Proofread(note=f"Not corrected by the LLM: {error}.", unreachable=True)
            except LlmError as error:
                result.note = f"Not wholly corrected by the LLM: {error}."
        return result

    def _ask_about(self, case: Case, first: int, last: int, doubts: list[float]) -> Request:
        passage = " ".join(case.texts[first:last])
        runs = (
            list(run) for odd, run in groupby(range(first, last), lambda at: doubts[at] >= DOUBTFUL) if odd
        )
        others = [
            {"engine": name, "word error rate": round(self.records[name], 3), "heard": text.strip()}
            for name, text in zip(case.others, case.heard_near(first, last, reach=0), strict=True)
            if name in self.records
        ]
        question = {
            "before": " ".join(case.texts[max(0, first - CONTEXT_WORDS) : first]),
            "after": " ".join(case.texts[last : last + CONTEXT_WORDS]),
            "other engines": others,
            "word error rate": round(self.records.get(case.engine, 0), 3) if others else 0,
            "doubtful": [" ".join(case.texts[run[0] : run[-1] + 1]) for run in runs],
            "passage": passage,
        }
        mode = MODES[self.stage.mode]
        shown = closest(self.examples, passage, EXAMPLES_SHOWN) if mode.examples else []
        return request(question, shown, rewrite=mode.rewrite)


def word_doubts(case: Case, is_word: Callable[[str], bool]) -> list[float]:
    """From 0 to 1: the recogniser's own doubt, or 1 for a non-word or one that the engines dispute."""
    disputed = set(case.disputed)
    return [
        1.0 if at in disputed or not is_word(bare(word.text)) else 1 - word.confidence
        for at, word in enumerate(case.words)
    ]


def passages(words: Sequence[str], size: int) -> list[tuple[int, int]]:
    """About `size` words each, ending with a sentence where one ends near enough."""
    cuts = [0]
    while len(words) - cuts[-1] > size * 1.25:
        ends = range(cuts[-1] + size, cuts[-1] + size // 2, -1)
        cuts.append(
            next((at for at in ends if words[at - 1] in SENTENCE_ENDS or words[at - 1][-1] in ".?!"), ends[0])
        )
    return list(pairwise([*cuts, len(words)])) if words else []


def _edits(case: Case, first: int, last: int, reply: str, doubts: list[float]) -> Iterator[Edit]:
    words = [bare(text) for text in case.texts[first:last]]
    fixes = read_reply(reply)
    if isinstance(fixes, str):
        if 2 * Levenshtein.similarity(words, [bare(word) for word in fixes.split()][: 2 * len(words)]) < len(
            words
        ):
            raise LlmError("the LLM answered with something other than corrections")
        yield from split_proposal(case, first, last, fixes, "llm", "from the LLM's rewrite")
        return
    for fix in fixes:
        heard = [word for word in map(bare, fix.heard.split()) if word]
        places = [first + at for at in range(len(words)) if heard and words[at : at + len(heard)] == heard]
        if places:
            # A quotation may fit several places, and the LLM most likely meant the doubtful one.
            at = max(places, key=lambda at: sum(doubts[at : at + len(heard)]))
            yield from split_proposal(
                case, at, at + len(heard), fix.said, "llm", fix.why or "proposed by the LLM"
            )
