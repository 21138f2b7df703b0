"""Expires audio and text by each clinic's own periods. Unfinished work is never touched."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from clinics.models import Message, Progress
from records import erasure, releases
from records.models import AuditEvent, Clinic, Dictation, Revision, State

BATCH = 200
CLOSED = [State.SIGNED, State.CANCELLED, State.SPLIT]
COLLECTED = ["dictation.downloaded", "dictation.sent"]


def expire() -> None:
    for clinic in Clinic.objects.exclude(text_retention_days=None):
        # A split recording goes with the first of its parts, which must wait until each has audio of its own.
        uncut = Dictation.objects.filter(source=OuterRef("source"), state__in=[State.DRAFTING, State.FAILED])
        due = finished(clinic, clinic.text_retention_days).exclude(state=State.SPLIT).filter(~Exists(uncut))
        for batch in _batches(due):
            with transaction.atomic():
                releases.lock_releases(clinic.pk)
                if dictations := _still_due(batch):
                    erasure.erase(clinic, dictations, actor=None)
    for clinic in Clinic.objects.exclude(audio_retention_days=None):
        open_parts = Dictation.objects.filter(source=OuterRef("pk")).exclude(
            state__in=[*CLOSED, State.DELIVERED]
        )
        due = finished(clinic, clinic.audio_retention_days).exclude(audio="", playback="")
        for batch in _batches(due.filter(~Exists(open_parts))):
            with transaction.atomic():
                for dictation in _still_due(batch):
                    erasure.expire_audio(dictation)


def finished(clinic: Clinic, days: int | None) -> QuerySet[Dictation]:
    """Closed, or delivered where no author can sign, with nothing to send and no change in the period."""
    since = _midnight() - timedelta(days=days or 0)
    changed = Revision.objects.filter(dictation=OuterRef("pk"), created_at__gte=since)
    unsent = Message.objects.filter(dictation=OuterRef("pk"), progress=Progress.WAITING)
    done = Q(state__in=CLOSED) | Q(state=State.DELIVERED, author__user=None)
    return clinic.dictations.filter(
        done, ~Exists(changed), ~Exists(unsent), state_since__lt=since, unsettled=False
    )


def _midnight() -> datetime:
    """A day's expiries fall due together, since each erasure can cost the clinic its release."""
    return timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)


def _batches(due: QuerySet[Dictation]) -> Iterator[QuerySet[Dictation]]:
    last = 0
    while ids := list(due.filter(pk__gt=last).order_by("pk").values_list("pk", flat=True)[:BATCH]):
        yield due.filter(pk__in=ids)
        last = ids[-1]


def _still_due(batch: QuerySet[Dictation]) -> list[Dictation]:
    """Locks the batch and asks again. A report that nobody can sign is done once the clinic has it."""
    dictations = list(batch.select_for_update(of=["self"], no_key=True).order_by("pk"))
    events = AuditEvent.objects.filter(subject__in=[str(each.public_id) for each in dictations])
    collected = dict(events.filter(action__in=COLLECTED).order_by("pk").values_list("subject", "at"))
    return [
        each
        for each in dictations
        if each.state != State.DELIVERED
        or collected.get(str(each.public_id), each.created_at) > each.state_since
    ]
