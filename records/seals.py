"""Chains the audit log with keyed hashes, so that a row changed, added or removed in the database shows.

The key and the newest seal are kept outside the database. Rows are sealed in batches, a few seconds after
they are written, because a chain built inside each transaction would make all writers wait for each other.
"""

import json
from collections.abc import Sequence
from datetime import UTC
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import IntegrityError, transaction
from django.utils.crypto import salted_hmac

from records import files
from records.models import AuditEvent, AuditSeal

HEADS = "audit"
BATCH = 20_000
# A transaction may commit after one that started later, so this many older ids are looked at again.
STRAGGLERS = 10_000
SEALED = ("id", "at", "action", "actor_id", "clinic_id", "subject", "detail")


def digest(previous: str, event: Sequence[Any]) -> str:
    """`event` holds the SEALED fields."""
    pk, at, *rest = event
    row = json.dumps([previous, pk, at.astimezone(UTC).isoformat(), *rest], sort_keys=True)
    return salted_hmac("records.seals", row, algorithm="sha256").hexdigest()


def seal() -> None:
    last = AuditSeal.objects.last()
    position, previous, newest = (last.position, last.digest, last.event_id) if last else (0, "", 0)
    seals = []
    unsealed = AuditEvent.objects.filter(pk__gt=newest - STRAGGLERS, seal=None)
    for event in unsealed.order_by("pk").values_list(*SEALED)[:BATCH]:
        position, previous = position + 1, digest(previous, event)
        seals.append(AuditSeal(position=position, event_id=event[0], digest=previous))
    if not seals:
        return
    try:
        with transaction.atomic():
            AuditSeal.objects.bulk_create(seals)
    except IntegrityError:
        return  # Another worker sealed these rows first.
    older = heads()
    default_storage.save(f"{HEADS}/{position}-{previous}", ContentFile(b""))
    for name, intact in older.items():
        # One that no longer matches is the evidence, and stays.
        if intact:
            default_storage.delete(name)


def heads() -> dict[str, bool]:
    """Each seal that the file store remembers, and whether the database still has it."""
    found = {}
    for name in files.walk(HEADS):
        position, _, remembered = name.removeprefix(f"{HEADS}/").partition("-")
        found[name] = AuditSeal.objects.filter(position=position, digest=remembered).exists()
    return found


def find_tampering() -> str | None:
    """Reads the whole log, and describes the first sign of tampering."""
    if not all(heads().values()):
        return "The newest rows have been removed or sealed anew."
    previous, newest = "", 0
    chain = AuditSeal.objects.values_list("digest", *(f"event__{name}" for name in SEALED))
    for stored, *event in chain.iterator():
        if stored != digest(previous, event):
            return f"Row {event[0]} has been changed, or a row before it removed."
        previous, newest = stored, max(newest, event[0])
    if stray := AuditEvent.objects.filter(pk__lte=newest - STRAGGLERS, seal=None).first():
        return f"Row {stray.pk} was put in among older ones."
    return None
