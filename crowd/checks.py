"""Named checks between the machine's work and the worker's, each of which the worker may dismiss."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date

from crowd.desk import Desk
from crowd.models import Turn
from formatting.english.tables import BLANK
from formatting.report import FIELDS
from records.mending.changes import bare, find_changes
from records.mending.layers import word_bounds, words_between
from records.reports import details_of
from records.templatetags.pages import clock
from scoring.critical import critical_kinds
from scoring.normaliser import normalise

# Typed words are queried when the audio makes them this many nats less likely than the draft's.
UNSUPPORTED = 20.0
# A longer change is a passage typed afresh, which the draft is no measure of.
MOST_WORDS = 60
# Unplayed stretches shorter than this, in seconds, or with no word in them, do not count.
SHORTEST_UNPLAYED = 2.0
# A report that is submitted within this many seconds has had a key pressed twice.
GLANCE = 3.0
FIELD = re.compile(r"\[[^\[\]\n]{0,80}\]")
IDENTIFIERS = ["patient_name", "date_of_birth", "record_number"]


@dataclass(frozen=True)
class Finding:
    """About the typed text's `words[first:last]`, or about the audio at `time`, or neither."""

    name: str
    message: str
    first: int | None = None
    last: int | None = None
    time: float | None = None

    @property
    def id(self) -> str:
        return f"{self.name}: {self.message}"


def unplayed_audio(desk: Desk) -> Iterator[Finding]:
    dictation = desk.job.dictation
    if not dictation.playback:
        return
    turn = Turn.objects.get(job=desk.job, worker=desk.job.worker_id)
    played = turn.played
    if desk.job.makes_report:
        # Crowd-R and reviewers listen where they doubt, so they are asked only if they have heard nothing.
        own = Turn.objects.filter(job__dictation=dictation, worker=desk.job.worker_id)
        if not any(own.values_list("played", flat=True)):
            yield Finding("Audio not played", "You have played none of the recording.", time=0)
        elif not played and turn.active_seconds < GLANCE:
            yield Finding("Just opened", "This report was opened only a moment ago.")
        return
    edges = [0, *(time for stretch in played for time in stretch), dictation.duration]
    speech = [*desk.drafted.times, *desk.draft.get("gaps", [])] or [(0, dictation.duration)]
    missed = [
        (start, end)
        for start, end in zip(edges[::2], edges[1::2], strict=True)
        if end - start >= SHORTEST_UNPLAYED and any(start < until and since < end for since, until in speech)
    ]
    if missed:
        total = sum(end - start for start, end in missed)
        message = f"{clock(total)} of the recording was never played, first from {clock(missed[0][0])}."
        yield Finding("Audio not played", message, time=missed[0][0])


def unsupported_words(desk: Desk) -> Iterator[Finding]:
    for change in find_changes(" ".join(desk.drafted.words), desk.work.text, desk.lexicon, exact=False):
        typed = [word for word in change.after.split() if not word.endswith(":")]
        if (
            not typed
            or BLANK in change.after
            or len(typed) > MOST_WORDS
            or any(map(str.isdigit, change.after))
        ):
            continue
        cost = desk.cost(desk.drafted, *change.old, " ".join(map(bare, typed)))
        if cost is not None and cost > UNSUPPORTED:
            yield Finding("Not heard", f"The audio does not seem to say “{change.after}”.", *change.new)


def digits(desk: Desk) -> Iterator[Finding]:
    words = desk.work.text.split()
    if found := [
        at for at, word in enumerate(words) if any(map(str.isdigit, word)) and not word.endswith(":")
    ]:
        message = f"A transcript spells numbers as they were said, but this one has “{words[found[0]]}”."
        yield Finding("Digits", message, found[0], found[0] + 1)


def critical_differences(desk: Desk) -> Iterator[Finding]:
    """Moving a sentence changes no critical word, but swapping two does, so both order and number count."""
    if desk.is_consultation:
        return
    changes = [
        change
        for change in find_changes(desk.report.text, desk.work.text, desk.lexicon, exact=False)
        if change.critical
    ]
    cut = {" ".join(map(bare, change.before.split())) for change in changes if not change.after}
    moved = cut & {" ".join(map(bare, change.after.split())) for change in changes if not change.before}
    for change in changes:
        before, after = _short(change.before), _short(change.after)
        whole = " ".join(map(bare, f"{change.before} {change.after}".split()))
        if (whole in moved and len(whole.split()) > 3) or FIELD.fullmatch(change.before.rstrip(".,;")):
            continue
        if before and after:
            message = f"The transcript has “{before}” where the report has “{after}”."
        elif before:
            message = f"The report leaves out “{before}”."
        else:
            message = f"The report has “{after}”, which the transcript does not."
        yield Finding(f"{change.critical.capitalize()} differs", message, *change.new)


def lost_in_formatting(desk: Desk) -> Iterator[Finding]:
    """Checks the formatter itself: each negation, side and drug is in the report, or among its removals."""
    if desk.is_consultation:
        return
    removed = {at for removal in desk.report.removed for at in range(removal.first, removal.last + 1)}
    said = " ".join(word for at, word in enumerate(desk.spoken.words) if at not in removed)
    written = f"{desk.report.text} {' '.join(desk.report.fields.values())}"
    lost = _critical(said, desk) - (_critical(written, desk) | _critical(desk.work.text, desk))
    for kind, word in lost:
        at = next((at for at, own in enumerate(desk.spoken.words) if own == word and at not in removed), None)
        time = desk.spoken.times[at][0] if at is not None and desk.spoken.times else None
        yield Finding(
            f"{kind.capitalize()} differs",
            f"“{word}” is in the transcript more often than in the report.",
            time=time,
        )


def _critical(text: str, desk: Desk) -> Counter[tuple[str, str]]:
    words = normalise(text, commands=False)
    kinds = zip(critical_kinds(words, desk.lexicon), words, strict=True)
    return Counter((kind, word) for kind, word in kinds if kind in ("negation", "side", "drug"))


def unfilled_fields(desk: Desk) -> Iterator[Finding]:
    bounds = word_bounds(desk.work.text)
    for match in FIELD.finditer(desk.work.text):
        yield Finding(
            "Unfilled field", f"{match[0]} has not been filled in.", *words_between(bounds, *match.span())
        )


def patient_mismatch(desk: Desk) -> Iterator[Finding]:
    for flag in desk.report.flags:
        if flag.kind == "mismatch":
            places = [(mark.first, mark.last) for mark in desk.written.marks if mark.message == flag.message]
            first, last = places[0] if places else (None, None)
            yield Finding("Patient mismatch", flag.message, first, last)
    uploaded = details_of(desk.job.dictation)
    for key in IDENTIFIERS:
        ours, theirs = desk.work.fields.get(key, ""), uploaded.get(key, "")
        if ours and theirs and ours != desk.report.fields.get(key) and _parts(ours) != _parts(theirs):
            yield Finding(
                "Patient mismatch", f"{FIELDS[key]} is “{ours}” here, but the clinic sent “{theirs}”."
            )


def unreadable_dates(desk: Desk) -> Iterator[Finding]:
    for key, typed in desk.work.fields.items():
        try:
            if typed and key.startswith("date_"):
                date.fromisoformat(typed)
        except ValueError:
            yield Finding("Unreadable date", f"Write {FIELDS[key].lower()} as year-month-day, not “{typed}”.")


def unsupported_sentences(desk: Desk) -> Iterator[Finding]:
    messages = {flag.message for flag in desk.checked.flags if flag.kind == "unsupported"}
    for mark in desk.written.marks:
        if mark.message in messages:
            sentence = _short(" ".join(desk.written.words[mark.first : mark.last]))
            yield Finding("Unsupported sentence", f"“{sentence}” {mark.message}", mark.first, mark.last)


def _parts(text: str) -> list[str]:
    """Names may come in any order, and numbers may not."""
    return sorted(re.findall(r"\w+", text.casefold()), key=lambda part: "" if part.isdigit() else part)


def _short(text: str) -> str:
    return text if len(text) <= 160 else f"{text[:100]} … {text[-50:]}"


Check = Callable[[Desk], Iterator[Finding]]
OF_TRANSCRIPTS: list[Check] = [unsupported_words, digits, unplayed_audio]
OF_REPORTS: list[Check] = [
    patient_mismatch,
    critical_differences,
    lost_in_formatting,
    unsupported_sentences,
    unfilled_fields,
    unreadable_dates,
    unplayed_audio,
]


def run_checks(desk: Desk) -> list[Finding]:
    checks = OF_REPORTS if desk.job.makes_report else OF_TRANSCRIPTS
    return list({finding.id: finding for check in checks for finding in check(desk)}.values())
