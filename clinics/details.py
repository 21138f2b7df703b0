"""Correcting what a dictation is filed under, calling it off, and trying it again."""

from dataclasses import asdict
from typing import Any

from django.db import transaction

from clinics import outbox
from clinics.filing import PATIENT, Heading, finished_filing, heading_of, reissue
from records import audit
from records.models import Dictation, Kind, State, User
from records.workflow import Refused, add_revision, lock, move


@transaction.atomic
def correct(dictation: Dictation, changes: dict[str, Any], *, actor: User | None, **by: str) -> bool:
    """Says whether it took a retraction, as a change of patient does once a report has been handed over."""
    lock(dictation)
    if not (changes := {name: new for name, new in changes.items() if getattr(dictation, name) != new}):
        return False
    if dictation.state in (State.CANCELLED, State.SPLIT):
        raise Refused(f"This dictation is {dictation.state}, so its details cannot change.")
    if "work_type" in changes and Dictation(work_type=changes["work_type"]).genre != dictation.genre:
        raise Refused(
            "A dictation cannot become a consultation, or the reverse. Cancel it and send it again."
        )
    if "stat" in changes and not dictation.delivered_at:
        turnaround = dictation.clinic.turnaround
        dictation.due_at += turnaround(stat=changes["stat"]) - turnaround(stat=dictation.stat)
    before = heading_of(dictation)
    for name, new in changes.items():
        setattr(dictation, name, new)
    after = heading_of(dictation)
    moved = any(getattr(before, name) != getattr(after, name) for name in PATIENT)
    if dictation.state == State.SIGNED and before != after and not moved:
        raise Refused("A signed report keeps its author, date and work type. The author can add an addendum.")
    dictation.save()
    audit.record("dictation.corrected", actor=actor, subject=dictation, fields=" ".join(changes), **by)
    retracting = moved and (dictation.delivered_at is not None or finished_filing(dictation) is not None)
    if retracting:
        _retract(dictation, before, actor, "Filed under the wrong patient")
    elif before != after and (filing := finished_filing(dictation)):
        # A new revision, so that receivers hear of it and an author who has the page open must look again.
        report = filing.revision
        add_revision(dictation, kind=Kind.REPORT, text=report.text, parent=report, data=report.data)
    reissue(dictation)
    return retracting


@transaction.atomic
def cancel(dictation: Dictation, *, actor: User | None, **by: str) -> None:
    if lock(dictation).state == State.CANCELLED:
        return
    if dictation.state in (State.DELIVERED, State.SIGNED, State.SPLIT):
        raise Refused(f"This dictation is already {dictation.state}, so it is too late to cancel it.")
    move(dictation, State.CANCELLED, actor=actor, **by)
    # One that was sent back has already gone out as a preliminary report.
    if dictation.delivered_at:
        _retract(dictation, heading_of(dictation), actor, "Cancelled")


@transaction.atomic
def retry(dictation: Dictation, *, actor: User) -> None:
    if lock(dictation).state != State.FAILED:
        raise Refused("Only a recording that could not be drafted can be tried again.")
    move(dictation, State.DRAFTING, actor=actor)


def _retract(dictation: Dictation, was: Heading, actor: User | None, reason: str) -> None:
    """Withdraws the report from wherever it went. For another patient, it must be signed afresh."""
    filing = finished_filing(dictation)
    retraction = add_revision(dictation, kind=Kind.RETRACTION, text=reason, author=actor, data=asdict(was))
    outbox.retract(retraction)
    if filing:
        if filing.status == "signed":
            move(dictation, State.DELIVERED, actor=actor)
        text = "\n\n".join([filing.text, *(f"ADDENDUM: {each.text}" for each in filing.addenda)])
        report = filing.revision
        add_revision(dictation, kind=Kind.REPORT, text=text, parent=report, data=report.data)
