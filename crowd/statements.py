"""What each worker did and each clinic received, frozen at delivery."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet, Sum
from django.utils import timezone

from crowd.models import Assessment, Entry, Job, Queue, Turn
from crowd.texts import latest_text
from records.models import Dictation, Genre, Kind

SUMMED = ["audio_seconds", "characters", "visible_characters", "active_seconds", "scored_words", "points"]
COLUMNS = [
    "Date",
    "Dictation",
    "Clinic",
    "Worker",
    "Job",
    "STAT",
    "Audio minutes",
    "65-character lines",
    "Visible characters",
    "Active minutes",
    "Accuracy percent",
]


def record_delivery(dictation: Dictation) -> None:
    """A report that comes back is not billed again, nor paid again to the same worker."""
    paid = _earned(dictation)
    bill = _measure(dictation, latest_text(dictation, Kind.REPORT))
    bill.active_seconds = sum(entry.active_seconds for entry in paid)
    for entry in paid:
        if entry.queue == Queue.EDIT:
            bill.scored_words += entry.scored_words
            bill.points += entry.points
    Entry.objects.bulk_create([bill, *paid], ignore_conflicts=True)


def record_cancellation(dictation: Dictation) -> None:
    """Work that was submitted is paid, though the clinic gets no report and no bill."""
    Entry.objects.bulk_create(_earned(dictation), ignore_conflicts=True)


def record_unbilled(job: Job) -> None:
    """A gold job or a second listen: the worker is paid, and the clinic is not billed."""
    Entry.objects.bulk_create([_entry(job)], ignore_conflicts=True)


def _earned(dictation: Dictation) -> list[Entry]:
    """One row for each worker in each queue, however often the work was sent back to them."""
    rows: dict[tuple[int | None, str], Entry] = {}
    for job in dictation.jobs.filter(submitted=True, gold=False).defer("work"):
        entry, earlier = _entry(job), rows.get((job.worker_id, job.queue))
        rows[job.worker_id, job.queue] = _add(entry, earlier) if earlier else entry
    return list(rows.values())


def _measure(dictation: Dictation, text: str) -> Entry:
    return Entry(
        clinic_id=dictation.clinic_id,
        dictation=dictation,
        reference=str(dictation),
        stat=dictation.stat,
        audio_seconds=dictation.duration,
        characters=sum(len(" ".join(line.split())) for line in text.splitlines()),
        visible_characters=len("".join(text.split())),
    )


def _entry(job: Job) -> Entry:
    dictation = job.dictation
    # A consultation's note is a summary, and no measure of what it took to transcribe.
    summarised = dictation.genre == Genre.CONSULTATION and not job.makes_report
    report = "" if summarised else latest_text(dictation, Kind.REPORT)
    entry = _measure(dictation, report or latest_text(dictation, Kind.TRANSCRIPT))
    entry.worker_id, entry.queue, entry.stat = job.worker_id, job.queue, job.stat
    entry.active_seconds = Turn.objects.get(job=job, worker=job.worker_id).active_seconds
    if scored := Assessment.objects.filter(job=job).values_list("words", "points").first():
        entry.scored_words, entry.points = scored
    return entry


def _add(entry: Entry, earlier: Entry) -> Entry:
    entry.active_seconds += earlier.active_seconds
    entry.scored_words += earlier.scored_words
    entry.points += earlier.points
    return entry


def sums() -> dict[str, Sum]:
    return {f"all_{name}": Sum(name, default=0) for name in SUMMED}


def as_entry(summed: dict[str, Any]) -> Entry:
    """Totals in the shape of one row, so that they are worked out and shown as rows are."""
    return Entry(**{name: summed[f"all_{name}"] for name in SUMMED})


def sheet(entries: QuerySet[Entry]) -> Iterator[list[object]]:
    yield list(COLUMNS)
    for entry in entries.select_related("clinic", "worker").iterator():
        yield [
            timezone.localtime(entry.at).strftime("%Y-%m-%d %H:%M"),
            # Led by a sign, or a spreadsheet would read a reference such as 12345E67 as a number.
            f"#{entry.reference}",
            entry.clinic.name,
            entry.worker.name if entry.worker else "",
            entry.get_queue_display() or "Report",
            "yes" if entry.stat else "no",
            round(entry.minutes, 2),
            round(entry.lines, 2),
            entry.visible_characters,
            round(entry.active_seconds / 60, 2),
            "" if entry.accuracy is None else round(entry.accuracy * 100, 2),
        ]
