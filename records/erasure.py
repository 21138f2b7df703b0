"""The one exception to append-only storage. All patient text hangs on a dictation, and goes with it."""

from collections.abc import Sequence

from django.db import transaction

from records import audit, files, releases
from records.models import Clinic, Dictation, State, User
from records.workflow import Refused, lock


@transaction.atomic
def erase(clinic: Clinic, dictations: Sequence[Dictation], *, actor: User | None) -> None:
    """Removes audio, scores, text and cached replies, and destroys each release that learned from them.

    Erasing a split recording erases its parts. Erasing one part erases the whole recording's own audio and
    draft, which hold that patient too; the other parts keep theirs.
    """
    releases.lock_releases(clinic.pk)
    doomed = {dictation.pk: dictation for dictation in dictations}
    while parts := Dictation.objects.filter(source__in=list(doomed)).exclude(pk__in=list(doomed)).in_bulk():
        doomed |= parts
    while wholes := Dictation.objects.filter(parts__in=list(doomed)).exclude(pk__in=list(doomed)).in_bulk():
        doomed |= wholes
    uncut = Dictation.objects.filter(
        source__in=list(doomed), playback="", state__in=[State.DRAFTING, State.FAILED]
    )
    if uncut.exclude(pk__in=list(doomed)).exists():
        raise Refused("Another part of this recording has no audio of its own yet. Try again in a minute.")
    releases.destroy(clinic, clinic.releases.filter(learned_from__in=list(doomed)), actor=actor)
    for dictation in doomed.values():
        audit.record("dictation.erased", actor=actor, subject=dictation)
        files.purge(dictation.folder)
    clinic.dictations.filter(pk__in=list(doomed)).delete()


@transaction.atomic
def expire_audio(dictation: Dictation) -> None:
    """Removes audio and scores. The text stays, and so does all that was learned from it."""
    lock(dictation)
    files.purge(dictation.folder)
    dictation.score_slices.all().delete()
    Dictation.objects.filter(pk=dictation.pk).update(audio="", playback="", peaks="")
    audit.record("dictation.audio_expired", actor=None, subject=dictation)
