"""How a dictation comes to be: from an upload, or as one patient's part of a longer recording."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

from django.db import transaction
from django.utils import timezone

from records import audit, files
from records.models import Clinic, Dictation, Kind, State, User
from records.workflow import Refused, add_revision, lock, move, unsettle

SHORTEST_PART = 1.0


def accept(
    clinic: Clinic, path: Path, *, file_name: str, actor: User | None, **details: Any
) -> tuple[Dictation, bool]:
    """Returns the dictation and whether it is new: the same audio sent again gives the first one, unchanged.

    `details` are fields of Dictation. Raises speech.audio.AudioError, with nothing stored, for a bad file.
    """
    from speech.audio import check

    duration = check(path, password=clinic.recorder_password).duration
    with path.open("rb") as audio:
        checksum = hashlib.file_digest(audio, "sha256").hexdigest()
    dictation = Dictation(
        clinic=clinic, file_name=file_name[-255:], checksum=checksum, duration=duration, **details
    )
    dictation.due_at = timezone.now() + clinic.turnaround(stat=dictation.stat)
    with files.provisional(dictation.folder) as keep:
        dictation.audio = files.put(f"{dictation.folder}/original", path)
        with transaction.atomic():
            # Locked so that two copies arriving together cannot both pass for the first.
            Clinic.objects.select_for_update(no_key=True).get(pk=clinic.pk)
            same = clinic.dictations.filter(checksum=checksum, offset=None).exclude(state=State.CANCELLED)
            if first := same.first():
                return first, False
            dictation.save()
            keep()
            audit.record("dictation.uploaded", actor=actor, subject=dictation)
            unsettle(dictation)
    return dictation, True


@dataclass(frozen=True)
class Part:
    start: float
    text: str
    details: dict[str, Any] = field(default_factory=dict)


@transaction.atomic
def split(dictation: Dictation, parts: Sequence[Part], *, actor: User) -> list[Dictation]:
    """Gives each patient a dictation with only their own audio, and the worker's text so far.

    Each part runs to the start of the next. None inherits a patient: that is for `details` to name.
    """
    spans = list(pairwise([*(part.start for part in parts), lock(dictation).duration]))
    if len(parts) < 2 or parts[0].start != 0 or not all(end - start >= SHORTEST_PART for start, end in spans):
        raise Refused("A split needs two or more parts, in order, each with a second or more of audio.")
    move(dictation, State.SPLIT, actor=actor, parts=len(parts))
    shared = ("clinic", "author", "service_date", "work_type", "stat", "due_at", "file_name", "checksum")
    inherited = {name: getattr(dictation, name) for name in shared}
    made = []
    for part, (start, end) in zip(parts, spans, strict=True):
        new = Dictation.objects.create(
            **inherited | part.details, source=dictation, offset=start, duration=end - start, heard=True
        )
        add_revision(new, kind=Kind.TRANSCRIPT, text=part.text, author=actor, data={"unfinished": True})
        unsettle(new)
        made.append(new)
    return made
