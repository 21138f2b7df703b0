"""Finding dictations, and saying in a clinic's own words where each one is."""

import re
from datetime import date, datetime, time
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from records.models import Dictation, State
from records.workflow import UNDER_WAY

# Each state's label and tone.
STATUSES: dict[str, tuple[str, str]] = {
    State.DRAFTING: ("Received", ""),
    State.FAILED: ("Could not be drafted", "bad"),
    State.TRANSCRIBING: ("Being transcribed", ""),
    State.EDITING: ("Being edited", ""),
    State.REVIEWING: ("In review", ""),
    State.HELD: ("Question for you", "warn"),
    State.DELIVERED: ("Ready to sign", "info"),
    State.SIGNED: ("Signed", "good"),
    State.CANCELLED: ("Cancelled", ""),
    State.SPLIT: ("Split by patient", ""),
}
GROUPS: dict[str, tuple[str, list[State]]] = {
    "progress": ("In progress", [*UNDER_WAY]),
    "questions": ("Questions", [State.HELD]),
    "ready": ("Ready to sign", [State.DELIVERED]),
    "signed": ("Signed", [State.SIGNED]),
    "closed": ("Cancelled or split", [State.CANCELLED, State.SPLIT]),
}
OPEN = ["progress", "questions", "ready"]
MOST_COUNTED = 999


def narrow(dictations: QuerySet[Dictation], filters: dict[str, Any], search: str) -> QuerySet[Dictation]:
    """Every word of `search` must be in the patient's name or number, the file name or the reference."""
    equal = {name: filters[name] for name in ("clinic", "author", "work_type", "stat") if filters.get(name)}
    dictations = dictations.filter(**equal)
    for name, lookup, hour in (("since", "gte", time.min), ("until", "lte", time.max)):
        if day := filters.get(name):
            day = min(max(day, date(2000, 1, 1)), date(3000, 1, 1))
            moment = timezone.make_aware(datetime.combine(day, hour))
            dictations = dictations.filter(**{f"created_at__{lookup}": moment})
    for word in search.replace(",", " ").split()[:6]:
        found = Q(record_number__icontains=word) | Q(file_name__icontains=word)
        # SQLite folds the case of ASCII letters only.
        for spelling in {word} if word.isascii() else {word.lower(), word.title(), word.upper()}:
            found |= Q(patient_name__icontains=spelling)
        if re.fullmatch(r"[0-9a-fA-F]{8}", word):
            found |= Q(public_id__range=(word + "0" * 24, word + "f" * 24))
        dictations = dictations.filter(found)
    return dictations


def pin_down(found: QuerySet[Dictation]) -> QuerySet[Dictation] | None:
    """The same dictations by id, or None if they are too many to count.

    Asked for the newest matches, PostgreSQL would read back through every row to find an old patient.
    """
    ids = list(found.values_list("pk", flat=True)[: MOST_COUNTED + 1])
    return Dictation.objects.filter(pk__in=ids) if len(ids) <= MOST_COUNTED else None


def count_open(dictations: QuerySet[Dictation]) -> dict[str, str]:
    """Counts only so far, and finished work not at all, since there is no end to it."""
    counts = {name: dictations.filter(state__in=GROUPS[name][1])[: MOST_COUNTED + 1].count() for name in OPEN}
    return {
        name: f"{MOST_COUNTED}+" if count > MOST_COUNTED else str(count)
        for name, count in counts.items()
        if count
    }
