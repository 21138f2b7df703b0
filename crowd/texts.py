"""The texts that a job starts from."""

from itertools import zip_longest
from typing import Any

from crowd.models import Job, Queue
from crowd.work import Work
from records.mending.reading import Reading
from records.models import Dictation, Kind

LINE_ENDS = {("new", "paragraph"), ("next", "paragraph"), ("new", "line"), ("next", "line"), ("full", "stop")}
# A line of at least so many words ends at a pause of so many seconds.
PAUSES = [(20, 0.6), (50, 0.2), (120, 0.0)]


def latest_text(dictation: Dictation, kind: Kind) -> str:
    revision = dictation.latest(kind)
    return revision.text if revision else ""


def current_work(job: Job) -> Work:
    return Work(**job.work) if job.work else starting_work(job)


def starting_work(job: Job) -> Work:
    dictation = job.dictation
    if not job.makes_report:
        start = (
            dictation.latest(Kind.DRAFT)
            if job.gold
            else dictation.latest(Kind.TRANSCRIPT) or dictation.latest(Kind.DRAFT)
        )
        if not start:
            return Work("")
        return Work(in_lines(start.text, start.data.get("words", [])), blanks=start.data.get("blanks", []))
    spoken = latest_text(dictation, Kind.TRANSCRIPT)
    report = dictation.latest(Kind.REPORT, Kind.SIGNED)
    retyped = dictation.jobs.filter(queue=Queue.TRANSCRIBE, submitted=True, gold=False)
    if report and not job.gold and not retyped.filter(ended_at__gt=report.created_at).exists():
        return Work(
            report.text, in_lines(spoken), report.data.get("fields", {}), report.data.get("blanks", [])
        )
    made = Reading(dictation, spoken).report
    return Work(made.text, in_lines(spoken), made.fields)


def in_lines(text: str, timed: list[dict[str, Any]] | None = None) -> str:
    """Breaks one long line at its sentences and pauses, which is easier to read and quicker to paint."""
    words = text.split()
    if "\n" in text:
        return text
    timed = timed if timed and len(timed) == len(words) else []
    out, length = [], 0
    for at, (word, following) in enumerate(zip_longest(words, words[1:], fillvalue="")):
        length += 1
        pause = max(0, timed[at + 1]["start"] - timed[at]["end"]) if timed and following else 0
        ends = word == "period" or (words[at - 1], word) in LINE_ENDS
        commands_follow = following == "period" or tuple(words[at + 1 : at + 3]) in LINE_ENDS
        if not commands_follow and (ends or any(length >= most and pause >= gap for most, gap in PAUSES)):
            length = 0
        out.append(word + (" " if length else "\n"))
    return "".join(out).rstrip()
