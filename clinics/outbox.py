"""What each destination must be told. `delivery` does the telling."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from clinics.filing import adopt_patient, finished_filing
from clinics.models import Channel, Destination, Event, Message, Progress
from records import audit
from records.hints import hint
from records.models import Dictation, Kind, Revision, State, User
from records.workflow import Refused, lock

DOCUMENTS = {Event.READY, Event.SIGNED, Event.ADDENDUM}
EVENTS: dict[str, set[Event]] = {
    Channel.WEBHOOK: set(Event),
    Channel.FHIR: DOCUMENTS,
    Channel.HL7: DOCUMENTS,
    Channel.EMAIL: {Event.READY, Event.HELD, Event.FAILED},
}
STATES: dict[str, Event] = {
    State.HELD: Event.HELD,
    State.FAILED: Event.FAILED,
    State.CANCELLED: Event.CANCELLED,
    State.SPLIT: Event.SPLIT,
}


def follow(dictation: Dictation) -> None:
    """Queues whatever is due and not queued yet. The caller holds the dictation's lock."""
    if dictation.state == State.DELIVERED:
        adopt_patient(dictation)
    if not (events := list(_events(dictation))):
        return
    for destination in destinations_of(dictation.clinic_id):
        for event, cause, fields in events:
            if _wants(destination, event, fields.get("revision")):
                _queue(destination, dictation, event, cause, **fields)


def destinations_of(clinic_id: int) -> QuerySet[Destination]:
    """Email notices are among them without being asked for, as soon as the service has a mail server."""
    if settings.EMAIL_HOST:
        Destination.objects.get_or_create(clinic_id=clinic_id, channel=Channel.EMAIL)
    return Destination.objects.filter(clinic=clinic_id, removed=False)


def _wants(destination: Destination, event: Event, revision: Revision | None) -> bool:
    if destination.channel == Channel.EMAIL:
        # Notices are not saved up while they are off, and nobody needs one for the clinic's own edit.
        own_edit = revision and revision.author and revision.author.clinic_id
        if own_edit or not destination.active:
            return False
    return event in EVENTS[destination.channel] and not (event == Event.READY and destination.signed_only)


def _events(dictation: Dictation) -> Iterator[tuple[Event, str, dict[str, Any]]]:
    if filing := finished_filing(dictation):
        event, report = Event.SIGNED if filing.status == "signed" else Event.READY, filing.revision
        yield event, str(report.public_id), {"revision": report, "document": filing.document}
        for addendum in filing.addenda:
            fields = {"revision": addendum, "document": addendum.public_id, "parent": filing.document}
            yield Event.ADDENDUM, str(addendum.public_id), fields
    elif dictation.state in STATES:
        yield STATES[dictation.state], dictation.state_since.isoformat(), {}


def _queue(destination: Destination, dictation: Dictation, event: Event, cause: str, **fields: Any) -> None:
    _, new = destination.messages.get_or_create(
        subject=dictation.public_id, event=event, cause=cause, defaults={"dictation": dictation, **fields}
    )
    if new:
        hint("clinics.tasks.deliver", destination.pk)


def retract(retraction: Revision) -> None:
    """Stops what has not gone yet, and withdraws each document from each destination that may hold it.

    It is queued with the retraction itself and not by `follow`, so that an erasure cannot come between.
    """
    dictation = retraction.dictation
    reports = dictation.messages.filter(event__in=DOCUMENTS)
    drop(reports, "The report was retracted.")
    for sent in reports.filter(may_have_arrived=True).select_related("destination").order_by("-pk"):
        fields = {"revision": retraction, "document": sent.document, "parent": sent.parent}
        _queue(sent.destination, dictation, Event.RETRACTED, str(sent.document), **fields)


def drop(messages: QuerySet[Message], reason: str) -> None:
    messages.filter(progress=Progress.WAITING).update(progress=Progress.DROPPED, outcome=reason)


@transaction.atomic
def resend(message: Message, *, actor: User) -> None:
    """Sends it now, under the same id. What would undo a later message is refused."""
    if message.dictation:
        lock(message.dictation)
    message.refresh_from_db()
    if message.progress != Progress.WAITING:
        if not (dictation := message.dictation):
            raise Refused("This dictation has been erased.")
        if message.destination.removed and message.event != Event.RETRACTED:
            raise Refused("This destination has been removed.")
        later = dictation.messages.filter(destination=message.destination, pk__gt=message.pk)
        if message.event in DOCUMENTS and (
            later.filter(document=message.document).exists()
            or dictation.revisions.filter(kind=Kind.RETRACTION, pk__gt=message.revision_id or 0).exists()
        ):
            raise Refused("This version of the report has since been replaced or retracted.")
    message.progress, message.due_at = Progress.WAITING, timezone.now()
    message.save(update_fields=["progress", "due_at"])
    audit.record("message.resent", actor=actor, subject=message.destination, message=str(message.public_id))
    hint("clinics.tasks.deliver", message.destination_id)


@transaction.atomic
def give_up(message: Message, *, actor: User) -> None:
    """Lets the dictation's later messages past one that the receiver will never take."""
    drop(Message.objects.filter(pk=message.pk), "Stopped by the clinic.")
    audit.record("message.stopped", actor=actor, subject=message.destination, message=str(message.public_id))
    hint("clinics.tasks.deliver", message.destination_id)


@transaction.atomic
def remove(destination: Destination, *, actor: User) -> None:
    Destination.objects.filter(pk=destination.pk).update(removed=True, active=True)
    drop(destination.messages.exclude(event=Event.RETRACTED), "The destination was removed.")
    audit.record("destination.removed", actor=actor, subject=destination)
