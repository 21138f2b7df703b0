"""One dictation: reading it, and all that a clinic does with it."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from clinics import details, signing
from clinics.downloads import FORMATS, report_response
from clinics.filing import BLANK, current_filing, heading_of
from clinics.forms.dictations import AddendumForm, DetailsForm, NoteForm, ReportForm, problems
from clinics.models import Progress
from clinics.views.access import find_dictation, managers, members, readers
from records import audit, erasure, workflow
from records.access import SignedInRequest
from records.models import AuditEvent, Dictation, Kind, State
from records.paging import paginate
from records.playback import audio_response
from records.workflow import MOVES, Refused


@require_GET
@readers
def dictation(request: SignedInRequest, public_id: UUID) -> HttpResponse:
    return _page(request, find_dictation(request, public_id))


def _page(request: SignedInRequest, dictation: Dictation, status: int = 200, **extra: Any) -> HttpResponse:
    audit.record("dictation.viewed", actor=request.user, subject=dictation)
    filing, outbox = current_filing(dictation), dictation.messages.select_related("destination")
    context = {
        "dictation": dictation,
        "filing": filing,
        "heading": heading_of(dictation),
        "is_author": signing.is_author(dictation, request.user),
        "seen": filing and signing.version_of(dictation, filing),
        "blank_pattern": BLANK.pattern,
        "blank_notes": filing.revision.data.get("blanks", []) if filing and filing.blanks else [],
        "questions": dictation.questions.all(),
        "retractions": dictation.revisions.filter(kind=Kind.RETRACTION),
        "parts": dictation.parts.order_by("offset"),
        "outbox": outbox,
        "unsent": {each.event for each in outbox if each.progress == Progress.WAITING},
        "may_cancel": State.CANCELLED in MOVES.get(dictation.state, ()),
        "formats": FORMATS,
    }
    return render(request, "clinics/dictation.html", context | extra, status=status)


def _act(
    request: SignedInRequest, dictation: Dictation, form: forms.Form, action: Callable[..., object], done: str
) -> HttpResponse:
    """Runs `action` on the form's values. If it is refused, the page comes back with what was typed."""
    try:
        if not form.is_valid():
            raise Refused(problems(form))
        action(dictation, **form.cleaned_data, actor=request.user)
    except Refused as refusal:
        messages.error(request, str(refusal))
        dictation = find_dictation(request, dictation.public_id)
        filing = current_filing(dictation)
        editable = filing and filing.status == "unsigned" and signing.is_author(dictation, request.user)
        current = filing and editable and request.POST.get("seen") == signing.version_of(dictation, filing)
        typed = request.POST.get("text", "")
        return _page(request, dictation, 409, **{"typed" if current else "unsaved": typed})
    messages.success(request, done)
    return redirect("clinics:dictation", dictation.public_id)


@require_POST
@members
def save(request: SignedInRequest, public_id: UUID) -> HttpResponse:
    form = ReportForm(request.POST)
    del form.fields["with_blanks"]
    return _act(
        request, find_dictation(request, public_id), form, signing.edit, "Saved. It is not signed yet."
    )


@require_POST
@members
def sign(request: SignedInRequest, public_id: UUID) -> HttpResponse:
    return _act(
        request, find_dictation(request, public_id), ReportForm(request.POST), signing.sign, "Signed."
    )


@require_POST
@members
def addendum(request: SignedInRequest, public_id: UUID) -> HttpResponse:
    form = AddendumForm(request.POST)
    return _act(request, find_dictation(request, public_id), form, signing.add_addendum, "Addendum signed.")


@require_POST
@readers
def send_back(request: SignedInRequest, public_id: UUID) -> HttpResponse:
    form = NoteForm(request.POST)
    return _act(
        request, find_dictation(request, public_id), form, signing.send_back, "Sent back for editing."
    )


@require_POST
@readers
def answer(request: SignedInRequest, public_id: UUID) -> HttpResponse:
    form = NoteForm(request.POST)
    return _act(request, find_dictation(request, public_id), form, workflow.answer, "Answered. Work goes on.")


@require_POST
@readers
def cancel(request: SignedInRequest, public_id: UUID) -> HttpResponse:
    return _act(request, find_dictation(request, public_id), forms.Form({}), details.cancel, "Cancelled.")


@require_POST
@readers
def retry(request: SignedInRequest, public_id: UUID) -> HttpResponse:
    return _act(request, find_dictation(request, public_id), forms.Form({}), details.retry, "Trying again.")


@readers
def correct(request: SignedInRequest, public_id: UUID) -> HttpResponse:
    dictation = find_dictation(request, public_id)
    form = DetailsForm.of(dictation, request.POST or None)
    if form.is_valid():
        try:
            changes = {name: form.cleaned_data[name] for name in form.changed_data}
            retracted = details.correct(dictation, changes, actor=request.user)
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            withdrawn = " The report is being retracted from wherever it was sent." if retracted else ""
            messages.success(request, f"Saved the details.{withdrawn}")
            return redirect("clinics:dictation", public_id)
    audit.record("dictation.viewed", actor=request.user, subject=dictation)
    warning = (
        "Changing the patient's name, date of birth or record number retracts the report from wherever it "
        "was sent, and its author then signs it afresh. For another patient, check all three."
    )
    page = {"title": f"Correct the details of {dictation}", "intro": dictation.delivered_at and warning}
    return render(request, "forms/page.html", page | {"form": form, "button": "Save"})


@require_POST
@managers
def erase(request: SignedInRequest, public_id: UUID) -> HttpResponse:
    dictation = find_dictation(request, public_id)
    try:
        erasure.erase(dictation.clinic, [dictation], actor=request.user)
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect("clinics:dictation", public_id)
    messages.success(request, f"Erased {dictation}.")
    return redirect("clinics:worklist")


@require_GET
@readers
def download(request: SignedInRequest, public_id: UUID, extension: str) -> HttpResponse:
    dictation = find_dictation(request, public_id)
    if extension not in FORMATS or not (filing := current_filing(dictation)):
        raise Http404("There is no such report.")
    audit.record("dictation.downloaded", actor=request.user, subject=dictation, format=extension)
    return report_response(dictation, filing, extension)


@require_GET
@readers
def audio(request: SignedInRequest, public_id: UUID) -> HttpResponseBase:
    return audio_response(request, find_dictation(request, public_id))


@require_GET
@readers
def history(request: SignedInRequest, public_id: UUID) -> HttpResponse:
    """Who viewed, played, downloaded or changed it, and each text that was signed and then retracted."""
    dictation = find_dictation(request, public_id)
    events = AuditEvent.objects.filter(subject=str(public_id)).select_related("actor")
    last_retraction = dictation.latest(Kind.RETRACTION)
    before = last_retraction.pk if last_retraction else 0
    retracted = dictation.revisions.filter(kind__in=[Kind.SIGNED, Kind.ADDENDUM], pk__lt=before)
    if retracted:
        audit.record("dictation.viewed", actor=request.user, subject=dictation)
    context = {"dictation": dictation, "page": paginate(request, events), "retracted": retracted}
    return render(request, "clinics/history.html", context)
