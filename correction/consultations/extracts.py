"""The note without an LLM: what was said, word for word, sorted under the clinic's headings."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import dropwhile
from typing import NamedTuple

import numpy as np

from correction.consultations.labelling import asks
from correction.consultations.speakers import SENTENCE_END, is_filler
from correction.consultations.support import EXTRACTS
from correction.consultations.wording import AGREEMENT, DENIALS, mentions, read_lines
from correction.words.tokens import bare
from formatting.english.tables import HEADINGS, word_set
from formatting.formatter import format_transcript
from formatting.learning.classifier import Scores
from formatting.learning.habits import default_model
from formatting.learning.model import GAPS, FormatterModel
from formatting.style import Style
from scoring.speakers import DOCTOR, Turn, name_of, read_turns
from scoring.terms import Lexicon

SOAP = ("Subjective", "Objective", "Assessment", "Plan")
# Unpunctuated speech is cut before these, once a passage has so many words, and anywhere at the most.
OPENERS = re.compile(
    r"(?:so|okay|alright|now|please|and then"
    r"|(?:and )?(?:i think|i'd like|i want|i'm going|we will|we'll|we're going)"
    r"|for your|on your \w+ exam|do you|have you|are you)\b"
)
SHORTEST, LONGEST = 5, 70
IDLE = word_set("okay ok alright so well and now great good perfect mm-hmm uh-huh")
LINKS = word_set("and but because that if or")
ALSO_MEANT = word_set("er m mm")  # The formatter tells these from hesitations by their neighbours.
ANSWERS = AGREEMENT | DENIALS


class Topic(NamedTuple):
    headings: list[str]
    doctors: bool  # whether only the doctor's own statements belong to it
    cues: list[str]


@dataclass(frozen=True)
class Passage:
    role: str
    words: list[str]
    asks: bool


class Unpunctuating(FormatterModel):
    """Where reports take their commas and stops is no guide to conversation, so this model adds none."""

    def gaps(self, keys: Sequence[str]) -> Scores:
        return np.eye(len(GAPS), dtype=np.float32)[[0] * len(keys)]


@cache
def topics() -> dict[str, Topic]:
    rows = (line.split(" | ") for line in read_lines("sections.txt"))
    return {
        name: Topic(headings.split(", "), who == "doctor", [_plain(cue) for cue in cues.split(", ")])
        for name, headings, who, cues in rows
    }


def headings_of(style: Style) -> Sequence[str]:
    return style.headings or SOAP


def write_extracts(transcript: str, style: Style, lexicon: Lexicon) -> str:
    exchanges = list(_exchanges(read_turns(transcript)))
    sorted_ = [
        (exchange, topic)
        for exchange, topic in zip(exchanges, _topics(exchanges, lexicon), strict=True)
        if topic
    ]
    # A visit in which nothing is recognised is given whole, sooner than not at all.
    chosen = sorted_ or [(exchange, "complaint") for exchange in exchanges]
    written = iter(_written([passage for exchange, _ in chosen for passage in exchange], style))
    sections: dict[str, list[str]] = {heading: [] for heading in headings_of(style)}
    for exchange, topic in chosen:
        line = " ".join(next(written) for _ in exchange)
        sections.setdefault(_heading_for(topics()[topic], list(sections)), []).append(line)
    return f"{EXTRACTS}\n{lay_out(sections)}".strip()


def lay_out(sections: dict[str, list[str]]) -> str:
    return "\n".join(
        "\n".join([f"{heading.upper()}:", *lines]) for heading, lines in sections.items() if lines
    )


def _heading_for(topic: Topic, headings: Sequence[str]) -> str:
    """The clinic's fittest heading. If it has none for this topic, the topic brings its own."""
    meanings = {HEADINGS[name].meaning: own for own in headings if (name := own.lower()) in HEADINGS}
    return next((meanings[name] for name in topic.headings if name in meanings), topic.headings[0])


def _passages(turn: Turn) -> Iterator[Passage]:
    punctuated, start = any(map(SENTENCE_END.search, turn.words)), 0
    for at, word in enumerate(turn.words, 1):
        ahead = " ".join(turn.words[at : at + 4])
        opens = at - start >= SHORTEST and OPENERS.match(ahead) and word not in LINKS
        overdue = at - start >= LONGEST and ahead.startswith("and ")
        if not ahead or overdue or (SENTENCE_END.search(word) if punctuated else opens):
            words, start = list(dropwhile(lambda word: bare(word) in IDLE, turn.words[start:at])), at
            if words:
                yield Passage(
                    turn.role, words, "?" in word and bare(word) not in IDLE if punctuated else asks(words)
                )


def _tidied(turns: Sequence[Turn]) -> list[Turn]:
    """With no hesitations, and with no murmurs of assent that only break into the doctor's statements."""
    kept: list[Turn] = []
    for turn in turns:
        words = [word for word in turn.words if not is_filler(word) or bare(word) in ALSO_MEANT]
        before = list(_passages(kept[-1])) if kept and turn.role != DOCTOR else []
        if all(bare(word) in IDLE for word in words) and not (words and before and before[-1].asks):
            continue
        if kept and kept[-1].role == turn.role:
            kept[-1].words.extend(words)
        else:
            kept.append(Turn(turn.role, words))
    return kept


def _exchanges(turns: Sequence[Turn]) -> Iterator[list[Passage]]:
    """Each of the doctor's statements alone, and whatever was answered together with the whole answer."""
    held: list[Passage] = []
    for turn in _tidied(turns):
        passages = list(_passages(turn))
        if turn.role == DOCTOR:
            for passage in passages:
                if held and held[0].asks and passage.asks:
                    passage = replace(passage, words=[*held.pop().words, *passage.words])
                yield from [held] * bool(held)
                held = [passage]
            continue
        answer = Passage(turn.role, turn.words, len(passages) == 1 and passages[0].asks)
        # A statement that is met with a yes or a no was a question, and would mislead without its answer.
        if held and not held[0].asks and not ANSWERS.intersection(map(bare, turn.words[:3])):
            yield held
            held = []
        yield [*held, answer]
        held = []
    yield from [held] * bool(held)


def _topics(exchanges: Sequence[list[Passage]], lexicon: Lexicon) -> Iterator[str]:
    """Goes by telling words. An exchange with none stays with the doctor's last topic, if it is medical."""
    last = "complaint"
    for at, exchange in enumerate(exchanges):
        text = _plain(" ".join(word for passage in exchange for word in passage.words))
        stated = exchange[0].role == DOCTOR and not exchange[0].asks
        terms = lexicon.find(text.split())
        # A doctor's statements are findings and advice only once the history has been taken.
        late = at > len(exchanges) / 3
        votes = Counter(
            {
                name: sum(cue in text for cue in topic.cues) * (2 if topic.doctors else 1)
                for name, topic in topics().items()
                if not topic.doctors or (stated and late) or (name == "findings" and late and "press" in text)
            }
        )
        best, count = votes.most_common(1)[0]
        if stated and topics()[last].doctors and not topics()[best].doctors:
            best, count = last, 0
        if count and len(text.split()) > 3 and (terms or not stated or len(text.split()) > 8):
            last = best if stated or not topics()[last].doctors else last
            yield best
        elif terms or any(map(str.isdigit, text)):
            yield last if stated or not topics()[last].doctors else "complaint"
        else:
            yield ""


def _plain(text: str) -> str:
    return f" {' '.join(m.word for m in mentions(text, Lexicon({})) if m.word[0].isalnum())} "


def _written(passages: Sequence[Passage], style: Style) -> list[str]:
    """With numbers, units and capitals in the clinic's style."""
    model = Unpunctuating(default_model().weights)
    lines = []
    for passage in passages:
        said = " ".join(passage.words)
        report = format_transcript(f"D: {said}", style=style, model=model)
        text = " ".join(report.text.split()[1:]) or said.capitalize()
        lines.append(f"{name_of(passage.role)}: {text.rstrip('.?') + '?' if passage.asks else text}")
    return lines
