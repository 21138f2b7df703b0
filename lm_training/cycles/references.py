"""An admin's corrections to what the gate and the LLM stage go by."""

from django.db import transaction

from lm_training.cycles import samples
from lm_training.cycles.models import Sample, Standard, Track
from records import audit, workflow
from records.models import Kind, User

CHANGED = "Someone else has changed this transcript meanwhile. Reload the page to see it."


def mend(recording: Sample | Standard, text: str, *, was: str, actor: User) -> None:
    """Counts as a second listen even if nothing changes. `was` is the text that the admin started from."""
    if isinstance(recording, Standard):
        with transaction.atomic():
            if Standard.objects.select_for_update().get(pk=recording.pk).transcript.split() != was.split():
                raise workflow.Refused(CHANGED)
            recording.transcript, recording.words = text, samples.count_words(text)
            recording.save(update_fields=["transcript", "words"])
            recording.track.touch()
            audit.record(
                "standard.mended", actor=actor, subject=recording.track.clinic, standard=recording.pk
            )
        return
    with transaction.atomic():
        dictation = workflow.lock(recording.dictation)
        parent = dictation.latest(Kind.TRANSCRIPT)
        if not parent or parent.text.split() != was.split():
            raise workflow.Refused(CHANGED)
        workflow.add_revision(
            dictation,
            kind=Kind.TRANSCRIPT,
            text=text,
            author=actor,
            parent=parent,
            data={"second_listen": True},
        )
        dictation.second_listen = False
        dictation.save(update_fields=["second_listen"])
        workflow.unsettle(dictation)
        samples.follow(dictation)
    samples.take_in(Sample.objects.filter(pk=recording.pk))


@transaction.atomic
def set_vetoed(track: Track, example: str, vetoed: bool, *, actor: User) -> None:
    """A release never changes, so a veto takes effect with the next one."""
    track = Track.objects.select_for_update(no_key=True).get(pk=track.pk)
    track.vetoed = sorted({*track.vetoed, example} if vetoed else {*track.vetoed} - {example})
    track.save(update_fields=["vetoed"])
    track.touch()
    action = "example.vetoed" if vetoed else "example.allowed"
    audit.record(action, actor=actor, subject=track.clinic, example=example)
