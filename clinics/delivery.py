"""Sends the outbox. A message is tried until it is taken, and never overtakes its dictation's others."""

import logging
import time
from collections.abc import Callable
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from clinics import outbox
from clinics.addresses import Undelivered, Unreachable
from clinics.channels import email, fhir, hl7, webhook
from clinics.channels.parcel import Parcel, Unconfirmed, pack
from clinics.models import Channel, Destination, Event, Message, Progress
from records import audit
from records.heartbeat import LEASE, heartbeat
from records.hints import hint
from records.models import Dictation

logger = logging.getLogger(__name__)

SENDERS: dict[str, Callable[[Parcel], str]] = {
    Channel.WEBHOOK: webhook.send,
    Channel.FHIR: fhir.send,
    Channel.HL7: hl7.send,
    Channel.EMAIL: email.send,
}
FIRST_WAIT, LONGEST_WAIT = timedelta(seconds=15), timedelta(minutes=15)
# Seconds for which one destination keeps a worker before the others get a turn.
TURN = 10


def due_messages() -> QuerySet[Message]:
    waiting = Message.objects.filter(progress=Progress.WAITING)
    earlier = waiting.filter(
        destination=OuterRef("destination"), subject=OuterRef("subject"), pk__lt=OuterRef("pk")
    )
    return waiting.filter(~Exists(earlier), due_at__lte=timezone.now(), destination__active=True)


def sweep() -> None:
    idle = due_messages().filter(destination__busy_until__lte=timezone.now())
    for destination_id in idle.order_by().values_list("destination", flat=True).distinct():
        hint("clinics.tasks.deliver", destination_id)


def deliver(destination_id: int) -> None:
    destination = Destination.objects.filter(pk=destination_id)

    def lease() -> dict[str, object]:
        return {"busy_until": timezone.now() + LEASE}

    if not destination.filter(busy_until__lte=timezone.now()).update(**lease()):
        return
    end = time.monotonic() + TURN
    try:
        with heartbeat(lambda: destination.update(**lease())):
            while time.monotonic() < end and (message := _next(destination_id)):
                _attempt(message)
    finally:
        destination.update(busy_until=timezone.now())
    # Whatever was queued while the lease was held found nobody to send it.
    if _next(destination_id):
        hint("clinics.tasks.deliver", destination_id)


def _next(destination_id: int) -> Message | None:
    """The least tried first, so that one message which the receiver chokes on cannot starve the rest."""
    return due_messages().filter(destination=destination_id).order_by("attempts", "pk").first()


def _attempt(message: Message) -> None:
    if not (parcel := _claim(message)):
        return
    row, channel = Message.objects.filter(pk=message.pk), parcel.destination.channel
    try:
        outcome = SENDERS[channel](parcel)
    except Undelivered as error:
        row.update(may_have_arrived=message.may_have_arrived, outcome=str(error)[:300])
        if isinstance(error, Unreachable):
            # The others would fare no better, so they wait as long.
            others = parcel.destination.messages.filter(progress=Progress.WAITING)
            others.filter(due_at__lt=message.due_at).update(due_at=message.due_at)
    except Unconfirmed as error:
        row.update(outcome=str(error))
    except Exception:
        logger.exception("Message %s could not be sent", message.public_id)
        row.update(outcome="It could not be sent. The service's log says why.")
    else:
        with transaction.atomic():
            row.update(progress=Progress.DELIVERED, outcome=outcome)
            if message.dictation and channel in (Channel.FHIR, Channel.HL7):
                audit.record("dictation.sent", actor=None, subject=message.dictation, channel=channel)


@transaction.atomic
def _claim(message: Message) -> Parcel | None:
    """Books the next try before this one, so that a sender which is killed loses nothing.

    Under the dictation's lock, a change of patient comes either before, and has dropped the message, or
    after, and finds that it may have arrived.
    """
    Dictation.objects.select_for_update(no_key=True).filter(pk=message.dictation_id or 0).first()
    message.refresh_from_db()
    row = Message.objects.filter(pk=message.pk)
    if message.progress != Progress.WAITING:
        return None
    if not message.dictation and message.event != Event.RETRACTED:
        outbox.drop(row, "The dictation was erased.")
        return None
    now = timezone.now()
    message.due_at = now + min(FIRST_WAIT * 2 ** min(message.attempts, 10), LONGEST_WAIT)
    row.update(attempts=message.attempts + 1, tried_at=now, due_at=message.due_at, may_have_arrived=True)
    return pack(message)
