"""The editor's page, and what it reads."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_GET

from crowd import jobs
from crowd.agreements import has_accepted
from crowd.models import Preferences
from crowd.texts import current_work
from crowd.views.access import crowd_only, held, once_held
from crowd.views.sheet import job_sheet
from formatting.report import FIELDS
from formatting.style import Style
from records import audit, playback
from records.access import SignedInRequest
from records.reports import details_of


@require_GET
@crowd_only
@ensure_csrf_cookie
def editor(request: SignedInRequest, public_id: UUID) -> HttpResponse:
    job = once_held(request, public_id)
    if not has_accepted(request.user):
        return redirect("crowd:agreement")
    if not jobs.renew(job, request.user):
        done = job.was_submitted_by(request.user)
        messages.info(request, "You have submitted that job." if done else "That job is no longer yours.")
        return redirect("crowd:queues")
    own = Preferences.of(request.user)
    start = {"job": job_sheet(job, request.user), "preferences": own.editor, "expansions": own.expansions}
    return render(request, "crowd/editor.html", {"start": start})


@require_GET
@crowd_only
def audio(request: SignedInRequest, public_id: UUID) -> HttpResponseBase:
    return playback.audio_response(request, held(request, public_id).dictation)


@require_GET
@crowd_only
def peaks(request: SignedInRequest, public_id: UUID) -> HttpResponseBase:
    return playback.peaks_response(held(request, public_id).dictation)


@require_GET
@crowd_only
def sheet(request: SignedInRequest, public_id: UUID) -> HttpResponse:
    return JsonResponse(job_sheet(held(request, public_id), request.user))


@require_GET
@crowd_only
def preview(request: SignedInRequest, public_id: UUID) -> HttpResponse:
    """The saved report, as the clinic will print it."""
    from formatting.documents import MEDIA_TYPES, Document, render

    job = held(request, public_id)
    work, dictation = current_work(job), job.dictation
    style = Style.from_json(job.clinic.style)
    known = {key: value for key, value in work.fields.items() if value} | details_of(dictation)
    document = Document(
        work.text,
        title=dictation.get_work_type_display(),
        letterhead=style.letterhead or job.clinic.name,
        patient=known.pop("patient_name", ""),
        author=known.pop("author", ""),
        identifiers={
            FIELDS[key]: known.pop(key) for key in ("date_of_birth", "record_number") if key in known
        },
        fields={FIELDS[key]: value for key, value in known.items()},
        status="draft",
        paper="letter" if style.spelling == "us" else "a4",
    )
    audit.record("dictation.viewed", actor=request.user, subject=dictation, form="pdf")
    return HttpResponse(render(document, "pdf"), content_type=MEDIA_TYPES["pdf"])
