"""A dictation's report as it stands: its text, whose it is, and how far it can be trusted."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Literal
from uuid import UUID

from django.utils import timezone

from records import audit
from records.models import Dictation, Kind, Revision, State
from records.workflow import WITH_THE_CLINIC, unsettle

# A blank that a worker left, or a field of a normal that nobody filled.
BLANK = re.compile(r"_{3,}|\[[^\[\]\n]{0,60}\]")
PATIENT = ("patient_name", "birth_date", "record_number")

Status = Literal["draft", "unsigned", "signed"]


@dataclass(frozen=True)
class Heading:
    """What a report is filed under. Dates are ISO, and whatever is not known is empty."""

    patient_name: str = ""
    birth_date: str = ""
    record_number: str = ""
    service_date: str = ""
    author: str = ""
    work_type: str = ""


@dataclass(frozen=True)
class Filing:
    status: Status
    text: str
    revision: Revision
    addenda: list[Revision]
    # What receivers know the report by. It stays from preliminary to final, and is new after a retraction.
    document: UUID

    @property
    def blanks(self) -> int:
        return len(BLANK.findall(self.text))


def finished_filing(dictation: Dictation) -> Filing | None:
    """The report that the crowd has handed over, if it has."""
    if dictation.state not in WITH_THE_CLINIC:
        return None
    signed = dictation.state == State.SIGNED
    if not (revision := dictation.latest(Kind.SIGNED if signed else Kind.REPORT)):
        return None
    addenda = dictation.revisions.filter(kind=Kind.ADDENDUM, pk__gt=revision.pk).select_related("author")
    status: Status = "signed" if signed else "unsigned"
    return Filing(status, revision.text, revision, list(addenda), document_id(dictation))


def current_filing(dictation: Dictation) -> Filing | None:
    """The finished report or, for a clinic that cannot wait, the best draft so far."""
    if dictation.state in (State.CANCELLED, State.SPLIT):
        return None
    if filing := finished_filing(dictation):
        return filing
    if not (revision := dictation.latest(Kind.DRAFT, Kind.TRANSCRIPT, Kind.FORMATTED, Kind.REPORT)):
        return None
    text = revision.text
    if revision.kind in (Kind.DRAFT, Kind.TRANSCRIPT):
        from records.reports import format_report

        text = format_report(dictation, text).text
    return Filing("draft", text, revision, [], document_id(dictation))


def document_id(dictation: Dictation) -> UUID:
    return (dictation.latest(Kind.RETRACTION) or dictation).public_id


def heading_of(dictation: Dictation) -> Heading:
    """The clinic's own details. Where it named no patient at all, those that Crowd-R confirmed."""
    report = dictation.latest(Kind.REPORT)
    heard = report.data.get("fields", {}) if report else {}
    patient = (dictation.patient_name, _iso(dictation.birth_date), dictation.record_number)
    if not any(patient):
        birth_date = _iso(heard.get("date_of_birth"))
        patient = (heard.get("patient_name", "")[:200], birth_date, heard.get("record_number", "")[:64])
    return Heading(
        *patient,
        service_date=_iso(dictation.service_date or heard.get("date_of_service")),
        author=dictation.author.name if dictation.author else heard.get("author", ""),
        work_type=dictation.work_type,
    )


def adopt_patient(dictation: Dictation) -> None:
    """Makes a dictated patient the dictation's own, so that it is found, and changes only by retraction."""
    heading = heading_of(dictation)
    heard = {name: value for name in PATIENT if (value := getattr(heading, name))}
    if heard and not any(getattr(dictation, name) for name in PATIENT):
        Dictation.objects.filter(pk=dictation.pk).update(**heard)
        dictation.refresh_from_db(fields=PATIENT)
        audit.record("dictation.corrected", actor=None, subject=dictation, fields=" ".join(heard))


def reissue(dictation: Dictation) -> None:
    """A changed report starts its state anew, so that software which polls hears of it as receivers do."""
    if dictation.state in WITH_THE_CLINIC:
        dictation.state_since = timezone.now()
        dictation.save(update_fields=["state_since"])
    unsettle(dictation)


def _iso(day: date | str | None) -> str:
    try:
        return date.fromisoformat(str(day)).isoformat()
    except ValueError:
        return ""
