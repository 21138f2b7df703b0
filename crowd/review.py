"""Which reports are reviewed, and how work is scored."""

import random
from collections.abc import Mapping
from dataclasses import asdict
from enum import StrEnum

from crowd.models import Assessment, Job, Policy, Queue
from crowd.models.quality import accuracy
from formatting.english.tables import BLANK
from records.mending.changes import Change, find_changes
from records.models import Dictation, User
from records.vocabulary import lexicon_for
from scoring.normaliser import normalise

# A worker's standing is their accuracy over this many of their latest scored jobs.
RECENT = 5


class Grade(StrEnum):
    CRITICAL = "critical"
    MINOR = "minor"
    NONE = "none"


def jobs_checked(dictation: Dictation) -> dict[str, Job]:
    """The latest submitted Crowd-T and Crowd-R jobs, by queue."""
    done = dictation.jobs.filter(submitted=True, gold=False, queue__in=[Queue.TRANSCRIBE, Queue.EDIT])
    return {job.queue: job for job in done.select_related("worker").order_by("pk")}


def reason_to_review(dictation: Dictation, report: str) -> str:
    jobs, policy = jobs_checked(dictation).values(), Policy.current()
    workers = {job.worker for job in jobs if job.worker}
    if BLANK in report:
        return "The report has a blank."
    if any(worker.is_trainee for worker in workers):
        return "A trainee worked on it."
    if any(job.note for job in jobs):
        return "It was sent back, and has been done again."
    if any((recent := standing(worker)) is not None and not policy.passes(recent) for worker in workers):
        return "A worker's recent accuracy is below the pass mark."
    return "It was sampled at random." if random.random() * 100 < policy.sample_percent else ""


def standing(worker: User) -> float | None:
    recent = (
        Assessment.objects.filter(job__worker=worker).order_by("-pk").values_list("points", "words")[:RECENT]
    )
    return accuracy(*map(sum, zip(*recent, strict=True))) if recent else None


def find_errors(job: Job, answer: str) -> list[Change]:
    """In a transcript, two ways to write the same words are both right."""
    lexicon = lexicon_for(job.clinic)
    changes = find_changes(job.work["text"], answer, lexicon, exact=job.makes_report)
    return [
        change
        for change in changes
        if job.makes_report or normalise(change.before) != normalise(change.after)
    ]


def suggested_grade(change: Change) -> Grade:
    """An honest blank is no error: a worker must never gain by guessing."""
    if BLANK in change.before or change.is_cosmetic:
        return Grade.NONE
    return Grade.CRITICAL if change.critical else Grade.MINOR


def assess(
    job: Job,
    answer: str,
    *,
    reviewer: User | None = None,
    grades: Mapping[str, str] | None = None,
    comment: str = "",
    sent_back: bool = False,
) -> Assessment:
    """`grades` overrules the suggested grade of a change, by its key. A job is scored once."""
    policy = Policy.current()
    weights = {Grade.CRITICAL: policy.critical_weight, Grade.MINOR: policy.minor_weight, Grade.NONE: 0}
    graded = [
        (change, Grade((grades or {}).get(change.key) or suggested_grade(change)))
        for change in find_errors(job, answer)
    ]
    # A missing sentence is worse than a missing word: each word past the first counts as a minor error.
    points = sum(
        weights[grade]
        + policy.minor_weight * (max(len(change.before.split()), len(change.after.split())) - 1)
        for change, grade in graded
        if grade != Grade.NONE
    )
    words = len(answer.split())
    found = {
        "reviewer": reviewer,
        "errors": [asdict(change) | {"grade": grade} for change, grade in graded],
        "words": words,
        "points": points,
        "passed": not sent_back and policy.passes(accuracy(points, words)),
        "comment": comment,
    }
    return Assessment.objects.get_or_create(job=job, defaults=found)[0]
