"""Decides what follows each change to a dictation, and makes up for whatever was missed."""

import logging
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from clinics import outbox
from crowd import jobs
from dictaloop import machine, notes
from lm_training.cycles import samples
from records import files, seals
from records.hints import hint
from records.models import Dictation, State

logger = logging.getLogger(__name__)

BATCH = 500
PLAYBACK_RETRY = timedelta(minutes=5)


@transaction.atomic
def settle(dictation_id: int) -> None:
    """Brings jobs, deliveries and the corpus into line with the dictation. Safe to run at any time."""
    dictation = Dictation.objects.select_for_update(no_key=True).filter(pk=dictation_id).first()
    if not dictation:
        return
    jobs.follow(dictation)
    outbox.follow(dictation)
    samples.follow(dictation)
    Dictation.objects.filter(pk=dictation_id).update(unsettled=False)
    if dictation.state == State.DRAFTING:
        hint("dictaloop.tasks.draft" if dictation.heard else "dictaloop.tasks.listen")
    elif dictation.state == State.EDITING and notes.kept_back().filter(dictation=dictation).exists():
        hint("dictaloop.tasks.draft")
    elif dictation.state == State.TRANSCRIBING and not dictation.playback:
        _ask_for_playback(Dictation.objects.filter(pk=dictation_id))


def _ask_for_playback(dictations: QuerySet[Dictation]) -> None:
    """One whose draft failed is typed from scratch, and has no playback copy yet."""
    silent = dictations.filter(state=State.TRANSCRIBING, playback="", busy_until__lte=timezone.now())
    for pk in list(silent.exclude(audio="", source=None).values_list("pk", flat=True)):
        dictations.filter(pk=pk).update(busy_until=timezone.now() + PLAYBACK_RETRY)
        hint("dictaloop.tasks.prepare_playback", pk)


def sweep() -> None:
    for dictation_id in list(Dictation.objects.filter(unsettled=True).values_list("pk", flat=True)[:BATCH]):
        try:
            settle(dictation_id)
        except Exception:
            logger.exception("Could not settle dictation %d", dictation_id)
    for heard, task in ((False, "dictaloop.tasks.listen"), (True, "dictaloop.tasks.draft")):
        if machine.waiting(heard=heard).exists() or (heard and notes.waiting().exists()):
            hint(task)
    _ask_for_playback(Dictation.objects.all())
    files.finish_purges()
    seals.seal()
