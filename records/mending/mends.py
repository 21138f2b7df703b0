"""Carries a misheard word that was put right in the report back into the transcript.

An edit for style must not go back, since the transcript is what was said. The audio tells the two apart.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from rapidfuzz.fuzz import ratio

from formatting.english.tables import BLANK
from records.mending.changes import Change, find_changes
from records.mending.layers import sources_of, word_bounds
from records.mending.reading import Reading
from records.models import Dictation, Kind, Revision, User
from records.workflow import add_revision
from scoring.normaliser import normalise

MOST_WORDS = 8
# In nats: the audio bears a mend out below the first, and may do below the second.
SUPPORTED, POSSIBLE = 8.0, 20.0
ALIKE = 60


@dataclass(frozen=True)
class Mend:
    """Replaces the transcript's `words[first:last]`. One that is not `sure` is put to the worker."""

    id: str
    first: int
    last: int
    before: str
    after: str
    sure: bool
    time: float | None


def flow_back(dictation: Dictation, before: str, after: str, *, actor: User) -> Revision | None:
    """Adds a transcript with those changes from one report to the next that the audio bears out, if any."""
    if not (transcript := dictation.latest(Kind.TRANSCRIPT)):
        return None
    mends = find_mends(Reading(dictation, transcript.text), before, after)
    if not (sure := [mend for mend in mends if mend.sure]):
        return None
    kept = {key: transcript.data[key] for key in ("failed_review", "second_listen") if key in transcript.data}
    return add_revision(
        dictation,
        kind=Kind.TRANSCRIPT,
        text=mended(transcript.text, sure),
        author=actor,
        parent=transcript,
        data=kept,
    )


def find_mends(reading: Reading, before: str, after: str) -> list[Mend]:
    """Where the report `before` already differed from the transcript, someone else has settled that."""
    if reading.is_consultation or before.split() == after.split():
        return []
    earlier, changes = (
        find_changes(reading.report.text, text, reading.lexicon, exact=False) for text in (before, after)
    )
    settled = {(change.old, change.after) for change in earlier}
    changes = [change for change in changes if (change.old, change.after) not in settled]
    sources = sources_of(reading.report)
    found = {mend.first: mend for change in changes for mend in _mend(reading, change, sources)}
    return sorted(found.values(), key=lambda mend: mend.first)


def _mend(reading: Reading, change: Change, sources: list[range]) -> Iterator[Mend]:
    from formatting.reverse import speak

    first, last = change.old
    written = reading.report.text.split()
    if change.is_cosmetic or BLANK in change.after or not sources:
        return
    if first == last:
        beside = sources[first - 1] if first else sources[0]
        if not beside:
            return
        start = stop = beside.stop if first else beside.start
    elif all(sources[first:last]):
        start, stop = (
            min(own.start for own in sources[first:last]),
            max(own.stop for own in sources[first:last]),
        )
    else:
        return
    # Words that were written from the same spoken words go together: "5 mg" may have one source.
    since, until = first, last
    while since and sources[since - 1] and start < sources[since - 1].stop <= stop:
        since -= 1
    while until < len(sources) and sources[until] and start <= sources[until].start < stop:
        until += 1
    typed = " ".join([*written[since:first], change.after, *written[last:until]])
    before, after = " ".join(reading.spoken.words[start:stop]), speak(typed, punctuation=False)
    if max(stop - start, len(after.split())) > MOST_WORDS or (
        normalise(before) == normalise(after) and BLANK not in before
    ):
        return
    cost, alike = reading.cost(reading.spoken, start, stop, after), ratio(before, after) >= ALIKE
    sure = BLANK in before or (cost is not None and cost < SUPPORTED and bool((before and after) or cost < 0))
    if (
        sure
        or alike
        or (before and after and change.critical)
        or (cost is not None and cost < POSSIBLE and after)
    ):
        time = reading.spoken.span(start, stop)[0] if reading.spoken.times else None
        yield Mend(f"{start}:{before}>{after}", start, stop, before, after, sure, time)


def mended(transcript: str, mends: list[Mend]) -> str:
    bounds = [*word_bounds(transcript), (len(transcript), len(transcript))]
    free = len(bounds)
    for mend in reversed(mends):
        if mend.last <= free:
            start = bounds[mend.first][0]
            end = bounds[mend.last - 1][1] if mend.last > mend.first else start
            transcript, free = f"{transcript[:start]} {mend.after} {transcript[end:]}", mend.first
    return "\n".join(" ".join(line.split()) for line in transcript.splitlines())
