"""Takes in a finished job, and sends its dictation on."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from django.db import transaction

from crowd import review, statements
from crowd.jobs import LeaseLost, assign, end, follow, is_theirs, lock_job
from crowd.models import Job, Queue
from crowd.qualifications import may_do
from crowd.texts import latest_text
from crowd.work import Work, tidy_transcript
from formatting.english.tables import BLANK
from records import audit
from records.models import Dictation, Kind, Normal, State, User
from records.workflow import Refused, add_revision, move, unsettle

SENT_BACK_TO: dict[str, State] = {Queue.TRANSCRIBE: State.TRANSCRIBING, Queue.EDIT: State.EDITING}
# A line of a normal that is shorter than this could as well have been dictated.
SHORTEST_INSERTION = 20
FIELD_OR_BREAK = re.compile(r"\[[^\[\]]*\]|\n|(?<=\.) ")


@dataclass(frozen=True)
class Verdict:
    """A reviewer's: their grades of the changes by key, and the queue to send the work back to, if any."""

    grades: Mapping[str, str] = field(default_factory=dict)
    comment: str = ""
    send_back: str = ""


@transaction.atomic
def submit(
    job: Job,
    worker: User,
    work: Work,
    *,
    verdict: Verdict | None = None,
    dismissed: str = "",
    version: int | None = None,
) -> None:
    """Submitting twice submits once.

    `version` is that of the saved work that was checked, and `dismissed` names the overruled checks.
    """
    if not is_theirs(lock_job(job), worker):
        if job.was_submitted_by(worker):
            return
        raise LeaseLost
    if version not in (None, job.version):
        raise Refused("Another tab has just saved this job. Look it over, and submit again.")
    if not work.text.strip():
        raise Refused("There is no text to submit. If nothing can be heard, hand the job back as bad audio.")
    dictation = job.dictation
    if job.makes_report:
        work = replace(
            work, text=work.text.strip(), transcript=tidy_transcript(work.transcript, dictation.genre)
        )
    else:
        work = replace(work, text=tidy_transcript(work.text, dictation.genre))
    end(job, work=work.to_json(), submitted=True)
    audit.record(
        "job.submitted", actor=worker, subject=dictation, queue=job.queue, gold=job.gold, dismissed=dismissed
    )

    if job.gold:
        review.assess(job, latest_text(dictation, Kind.REPORT if job.makes_report else Kind.TRANSCRIPT))
        statements.record_unbilled(job)
    elif job.queue == Queue.TRANSCRIBE:
        _store(job, Kind.TRANSCRIPT, work.text)
        move(dictation, State.EDITING, actor=worker)
        follow(dictation)
    elif job.queue == Queue.EDIT:
        _finish_report(job, work)
    elif job.queue == Queue.REVIEW:
        _finish_review(job, work, verdict or Verdict())
    else:
        _store(job, Kind.TRANSCRIPT, work.text, second_listen=True)
        dictation.second_listen = False
        dictation.save(update_fields=["second_listen"])
        unsettle(dictation)
        statements.record_unbilled(job)


def _finish_report(job: Job, work: Work) -> None:
    dictation = job.dictation
    if work.transcript and work.transcript.split() != latest_text(dictation, Kind.TRANSCRIPT).split():
        _store(job, Kind.TRANSCRIPT, work.transcript)
    _store(job, Kind.REPORT, work.text)
    if reason := review.reason_to_review(dictation, work.text):
        move(dictation, State.REVIEWING, actor=job.worker)
        _open_next(dictation, reason)
    else:
        _deliver(job)


def _finish_review(job: Job, work: Work, verdict: Verdict) -> None:
    dictation, reviewer = job.dictation, job.worker
    if verdict.send_back and not (verdict.send_back in SENT_BACK_TO and verdict.comment.strip()):
        raise Refused("To send work back, choose Crowd-T or Crowd-R and say what is wrong.")
    checked = review.jobs_checked(dictation)
    answers = [
        (Queue.TRANSCRIBE, Kind.TRANSCRIPT, work.transcript or latest_text(dictation, Kind.TRANSCRIPT)),
        (Queue.EDIT, Kind.REPORT, work.text),
    ]
    for queue, kind, answer in answers:
        failed = verdict.send_back == queue
        if done := checked.get(queue):
            scored = review.assess(
                done,
                answer,
                reviewer=reviewer,
                grades=verdict.grades,
                comment=verdict.comment,
                sent_back=failed,
            )
            failed |= not scored.passed
        _store(job, kind, answer, failed_review=failed)
    if not verdict.send_back:
        _deliver(job)
        return
    move(dictation, SENT_BACK_TO[verdict.send_back], actor=reviewer)
    again, done = _open_next(dictation, verdict.comment), checked.get(verdict.send_back)
    if reviewer and done and done.worker and may_do(done.worker, again):
        assign(again, done.worker, actor=reviewer)


def _open_next(dictation: Dictation, note: str) -> Job:
    job = follow(dictation)
    assert job
    job.note = note
    job.save(update_fields=["note"])
    return job


def _deliver(job: Job) -> None:
    move(job.dictation, State.DELIVERED, actor=job.worker)
    statements.record_delivery(job.dictation)
    follow(job.dictation)


def _store(job: Job, kind: Kind, text: str, **data: Any) -> None:
    dictation, work = job.dictation, Work(**job.work)
    data["queue"] = job.queue
    if job.makes_report == (kind == Kind.REPORT):
        data["active_seconds"] = job.turns.get(worker=job.worker_id).active_seconds
        data["blanks"] = work.blanks if BLANK in text else []
    if kind == Kind.REPORT:
        data |= {
            "fields": {key: value for key, value in work.fields.items() if value},
            "inserted": _inserted(dictation, text),
        }
    parent = dictation.latest(kind, Kind.FORMATTED if kind == Kind.REPORT else Kind.DRAFT)
    add_revision(dictation, kind=kind, text=text, author=job.worker, parent=parent, data=data)


def _inserted(dictation: Dictation, report: str) -> list[str]:
    """The stretches of the author's normals that stand in the report, whoever put them there."""
    normals = Normal.objects.filter(author=dictation.author_id).values_list("text", flat=True)
    stretches = (part.strip() for text in normals for part in FIELD_OR_BREAK.split(text))
    return [part for part in dict.fromkeys(stretches) if len(part) >= SHORTEST_INSERTION and part in report]
