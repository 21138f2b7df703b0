"""Autosave. No save overwrites work that its sender has not seen, and none is thrown away."""

from dataclasses import dataclass
from enum import StrEnum

from django.db import transaction
from django.utils import timezone

from crowd.jobs import lock_job, renew
from crowd.models import Job, KeptText, Turn
from crowd.work import Work
from records import audit
from records.models import User
from records.workflow import Refused


class Outcome(StrEnum):
    SAVED = "saved"
    CONFLICT = "conflict"
    LOST = "lost"


@dataclass(frozen=True)
class Stamp:
    """A tab's claim that its work, which it numbers `version`, grew from the stored version `base`."""

    tab: str
    base: int
    version: int

    def has_reached(self, job: Job) -> bool:
        """A tab may follow its own save without having heard that it arrived, and its requests may cross."""
        return job.tab == self.tab and self.version <= job.version


@transaction.atomic
def save(job: Job, worker: User, work: Work, stamp: Stamp, *, overrule: bool = False) -> Outcome:
    """With `overrule`, this work wins a conflict, and it is the other tab's that is kept aside."""
    if not renew(job, worker):
        if not (job.was_submitted_by(worker) and stamp.has_reached(job)):
            _keep(job, worker, stamp.tab, work, "Saved after the job had passed from them")
        return Outcome.LOST
    if stamp.has_reached(job):
        return Outcome.SAVED
    if job.tab != stamp.tab and job.version != stamp.base and job.work != work.to_json():
        if not overrule:
            _keep(job, worker, stamp.tab, work, "Another tab had saved first")
            return Outcome.CONFLICT
        job.kept_texts.filter(worker=worker, tab=stamp.tab).delete()
        _keep(job, worker, f"{job.tab} {job.version}", Work(**job.work), "Replaced from another tab")
    job.work, job.tab, job.version = work.to_json(), stamp.tab, max(stamp.version, job.version + 1)
    job.save(update_fields=["work", "tab", "version"])
    return Outcome.SAVED


def _keep(job: Job, worker: User, tab: str, work: Work, reason: str) -> None:
    details = {"work": work.to_json(), "reason": reason}
    if KeptText.objects.update_or_create(job=job, worker=worker, tab=tab, defaults=details)[1]:
        audit.record("job.text_kept", actor=worker, subject=job.dictation)


@transaction.atomic
def restore(kept: KeptText, *, actor: User) -> None:
    """Swaps a kept text with the job's own, so that nothing is lost this way either."""
    job = lock_job(kept.job)
    if job.ended_at:
        raise Refused("This job has ended, so the text can only be copied from here.")
    # Read again under the lock, and filed under no live tab, whose next save would overwrite it.
    kept.refresh_from_db()
    job.work, kept.work = kept.work, job.work
    job.version, job.tab = job.version + 1, ""
    kept.tab, kept.reason = (
        f"swapped {job.version}",
        "The job's text, until an admin swapped this worker's in",
    )
    job.save()
    if kept.work:
        kept.save()
    else:
        kept.delete()
    audit.record("job.text_restored", actor=actor, subject=job.dictation)


@transaction.atomic
def discard(kept: KeptText, *, actor: User) -> None:
    kept.delete()
    audit.record("job.text_discarded", actor=actor, subject=kept.job.dictation)


@transaction.atomic
def note_effort(job: Job, worker: User, active_seconds: float, played: list[list[float]]) -> None:
    """Both are totals, so a request that is sent twice counts once."""
    turn = Turn.objects.select_for_update().get(job=job, worker=worker)
    merged: list[list[float]] = []
    for start, end in sorted([*turn.played, *played]):
        if merged and start <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], end)
        elif start < end:
            merged.append([start, end])
    # The browser's figure goes on a statement, so it is believed only as far as the clock allows.
    possible = (timezone.now() - job.dictation.created_at).total_seconds()
    turn.active_seconds, turn.played = max(turn.active_seconds, min(possible, active_seconds)), merged
    turn.save(update_fields=["active_seconds", "played"])
