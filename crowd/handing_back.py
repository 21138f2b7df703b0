"""The ways in which a worker leaves a job without finishing it."""

from typing import Any

from django.db import transaction

from crowd.jobs import follow, hold, release
from crowd.models import Job, Queue
from crowd.work import Work, tidy_transcript
from records import intake
from records.mending.layers import word_bounds
from records.models import User
from records.workflow import Refused, ask


@transaction.atomic
def give_back(job: Job, worker: User) -> None:
    hold(job, worker)
    release(job, actor=worker)


@transaction.atomic
def ask_clinic(job: Job, worker: User, question: str, *, bad_audio: bool = False) -> None:
    """The job leaves the queue, with its saved work, until the clinic answers."""
    hold(job, worker)
    if not question.strip():
        raise Refused("Say what the clinic should look into.")
    if job.gold or job.queue == Queue.LISTEN:
        # The clinic already has its report.
        release(job, actor=worker)
        return
    ask(job.dictation, question.strip(), actor=worker, bad_audio=bad_audio)
    follow(job.dictation)


@transaction.atomic
def split(job: Job, worker: User, work: Work, *, word: int, time: float, patient: dict[str, Any]) -> None:
    """Gives the words from `word` on, and the audio from `time` on, to a second patient."""
    hold(job, worker)
    if job.queue != Queue.TRANSCRIBE:
        raise Refused("A recording can be split only while it is being transcribed.")
    if job.gold:
        release(job, actor=worker)
        return
    dictation = job.dictation
    starts = [start for start, _ in word_bounds(work.text)]
    cut = starts[word] if 0 <= word < len(starts) else len(work.text)
    before, after = (tidy_transcript(text, dictation.genre) for text in (work.text[:cut], work.text[cut:]))
    first = {name: getattr(dictation, name) for name in ("patient_name", "birth_date", "record_number")}
    intake.split(dictation, [intake.Part(0, before, first), intake.Part(time, after, patient)], actor=worker)
    follow(dictation)
