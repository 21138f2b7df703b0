"""Lays the draft's times and doubts, and the formatter's flags, over a text however it has been edited.

Every position counts words, so that the browser and the server need not agree on what a character is.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from formatting.english.tables import BLANK
from formatting.report import Report
from records.mending.changes import bare, matches
from scoring.critical import critical_kind
from scoring.spellings import HESITATIONS
from scoring.terms import Lexicon

# A word is marked as doubtful below this confidence, and a critical word below the second.
DOUBTFUL, DOUBTFUL_IF_CRITICAL = 0.8, 0.9

Times = list[tuple[float, float]]


@dataclass(frozen=True)
class Mark:
    """Covers `words[first:last]`, or stands before word `first` if that is empty."""

    first: int
    last: int
    kind: str
    message: str
    options: list[str] = field(default_factory=list)
    # The audio to play, where it is not that of the words.
    audio: tuple[float, float] | None = None


@dataclass(frozen=True)
class Layer:
    words: list[str]
    # Empty if the words were never timed.
    times: Times = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)

    def over(self, text: str) -> "Layer":
        """A word that was changed loses its marks, and shares the time of the words that it replaced."""
        words = text.split()
        times: Times = []
        moved: dict[int, int] = {}
        for same, was, now in matches([*map(bare, self.words)], [*map(bare, words)]):
            if same:
                moved |= zip(was, now, strict=True)
            if self.times and len(was) == len(now):
                times += self.times[was.start : was.stop]
            elif self.times and now:
                start, end = self.span(was.start, was.stop)
                step = (end - start) / len(now)
                times += [
                    (round(start + step * at, 2), round(start + step * (at + 1), 2)) for at in range(len(now))
                ]
        marks = []
        moved |= {-1: -1, len(self.words): len(words)}
        for mark in self.marks:
            first, last = (
                (mark.first, mark.last - 1) if mark.first < mark.last else (mark.first - 1, mark.first)
            )
            if (
                all(at in moved for at in range(first, last + 1))
                and moved[last] - moved[first] == last - first
            ):
                shift = moved[first] - first
                marks.append(replace(mark, first=mark.first + shift, last=mark.last + shift))
        return Layer(words, times, marks)

    def span(self, first: int, last: int) -> tuple[float, float]:
        """When `words[first:last]` were said, or if there are none, the pause where they would be."""
        if first < last:
            start = self.times[first][0]
            return start, max(start, self.times[last - 1][1])
        start = self.times[first - 1][1] if first else 0.0
        return start, max(start, self.times[first][0]) if first < len(self.times) else start

    def to_json(self, lexicon: Lexicon) -> dict[str, Any]:
        critical = {word for word in set(self.words) if critical_kind(word, lexicon)}
        return {
            "times": self.times,
            "critical": [at for at, word in enumerate(self.words) if word in critical],
            "marks": [asdict(mark) for mark in self.marks],
        }


def draft_layer(draft: dict[str, Any], lexicon: Lexicon) -> Layer:
    """From a correction.drafting.Draft as it is stored."""
    words = draft.get("words", [])
    times = [(word["start"], word["end"]) for word in words]
    marks = list(_edit_marks(draft.get("edits", [])))
    covered = {at for mark in marks for at in range(mark.first, mark.last)}
    disputed = set(draft.get("disputed", []))
    marks += [
        mark
        for at, word in enumerate(words)
        if at not in covered and (mark := _word_mark(at, word, at in disputed, lexicon))
    ]
    for start, end in draft.get("gaps", []):
        at = bisect_right(times, (start, start))
        marks.append(
            Mark(at, at, "gap", "A voice is heard here, but no words came of it.", audio=(start, end))
        )
    return Layer([word["text"] for word in words], times if any(end for _, end in times) else [], marks)


def _edit_marks(edits: list[dict[str, Any]]) -> Iterator[Mark]:
    for edit in edits:
        place, why = (edit["first"], edit["last"]), f"{edit['source']}: {edit['reason']}"
        if edit["applied"]:
            yield Mark(*place, "edit", f"Changed by the machine ({why})", [edit["before"]])
        else:
            yield Mark(*place, "offer", f"Suggested by the machine ({why})", [edit["after"]])


def _word_mark(at: int, word: dict[str, Any], disputed: bool, lexicon: Lexicon) -> Mark | None:
    text, heard, options = word["text"], word.get("heard"), word.get("alternatives", [])
    sure = word["confidence"]
    if text in HESITATIONS and not any(critical_kind(option, lexicon) for option in options):
        return None
    if disputed or sure < DOUBTFUL or (sure < DOUBTFUL_IF_CRITICAL and critical_kind(text, lexicon)):
        message = "The engines disagree here." if disputed else f"The recogniser is {sure:.0%} sure of this."
        return Mark(at, at + 1, "doubt", message, list(dict.fromkeys([*options, *filter(None, [heard])])))
    return None


def report_layer(report: Report, spoken: Layer) -> Layer:
    """`spoken` lies over the transcript that the report was made from."""
    bounds = word_bounds(report.text)
    times: Times = []
    if spoken.times:
        for sources in sources_of(report):
            end = times[-1][1] if times else 0.0
            times.append(spoken.span(sources.start, sources.stop) if sources else (end, end))
    marks = [
        Mark(
            *words_between(bounds, flag.start, flag.end),
            "flag",
            flag.message,
            audio=spoken.span(flag.first, flag.last + 1)
            if 0 <= flag.first <= flag.last < len(spoken.times)
            else None,
        )
        for flag in report.flags
        if flag.kind != "blank"
    ]
    return Layer(report.text.split(), times, marks)


def sources_of(report: Report) -> list[range]:
    """For each word of the report, the words of the transcript that it came from."""
    bounds = word_bounds(report.text)
    sources = [range(0)] * len(bounds)
    # The widest first, so that a word's own span wins over its sentence's.
    for span in sorted(report.spans, key=lambda span: span.start - span.end):
        written = report.text[span.start : span.end]
        # A full stop has a span of its own, but is not what the word that it follows came from.
        if not (any(map(str.isalnum, written)) or BLANK in written):
            continue
        first, stop = span.first, span.last + 1
        for at in range(*words_between(bounds, span.start, span.end)):
            own = sources[at]
            narrower = not own or (own.start <= first and stop <= own.stop)
            sources[at] = (
                range(first, stop) if narrower else range(min(own.start, first), max(own.stop, stop))
            )
    return sources


def word_bounds(text: str) -> list[tuple[int, int]]:
    return [match.span() for match in re.finditer(r"\S+", text)]


def words_between(bounds: list[tuple[int, int]], start: int, end: int) -> tuple[int, int]:
    """The words that a range of characters touches."""
    last = bisect_left(bounds, end, key=lambda word: word[0])
    return bisect_right(bounds, start, key=lambda word: word[1]) if start < end else last, last
