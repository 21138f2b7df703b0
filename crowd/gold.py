"""Jobs with known answers, which look like any other to the worker who gets one."""

import random

from django.db import transaction
from django.db.models import Exists, OuterRef

from crowd.models import Gold, Job, Policy, Queue, Turn
from crowd.texts import latest_text
from formatting.english.tables import BLANK
from records import audit
from records.models import Dictation, Kind, User
from records.workflow import WITH_THE_CLINIC, Refused, lock


@transaction.atomic
def add(dictation: Dictation, *, actor: User) -> None:
    if lock(dictation).state not in WITH_THE_CLINIC or not dictation.playback:
        raise Refused("Only a delivered dictation that still has its audio can be a gold job.")
    answers = [latest_text(dictation, kind) for kind in (Kind.TRANSCRIPT, Kind.REPORT)]
    if not all(answer and BLANK not in answer for answer in answers):
        raise Refused("A gold job needs a transcript and a report with no blanks.")
    Gold.objects.get_or_create(dictation=dictation)
    audit.record("gold.added", actor=actor, subject=dictation)


@transaction.atomic
def remove(dictation: Dictation, *, actor: User) -> None:
    Gold.objects.filter(dictation=dictation).delete()
    audit.record("gold.removed", actor=actor, subject=dictation)


def in_place_of(job: Job, worker: User) -> Job | None:
    """Now and then, a gold job of the same queue and clinic that this worker has never had."""
    if job.stat or job.queue not in (Queue.TRANSCRIBE, Queue.EDIT) or worker.is_admin:
        return None
    if random.random() * 100 >= Policy.current().gold_percent:
        return None
    seen = Turn.objects.filter(job__dictation=OuterRef("dictation"), worker=worker)
    usable = Gold.objects.filter(
        dictation__clinic=job.clinic_id, dictation__state__in=WITH_THE_CLINIC
    ).exclude(dictation__playback="")
    if not (chosen := usable.exclude(Exists(seen)).order_by("?").first()):
        return None
    return Job.objects.create(
        dictation=chosen.dictation,
        queue=job.queue,
        gold=True,
        clinic_id=job.clinic_id,
        stat=False,
        due_at=job.due_at,
    )
