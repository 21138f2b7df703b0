"""What a clinic's staff set for the whole clinic."""

from pathlib import Path
from uuid import UUID

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from clinics import keys
from clinics.forms.dictations import problems
from clinics.forms.settings import ArchiveForm, ClinicForm, KeyForm, StyleForm, TermsForm
from clinics.views.access import members, own_clinic, staff
from records import audit, corpus
from records.access import SignedInRequest
from records.models import Archive
from records.paging import paginate
from records.vocabulary import add_terms, drop_term

SAMPLE = (
    "subjective colon she has had three episodes of ankle edema since march third twenty twenty six period "
    "she has no chest pain period new paragraph objective colon blood pressure one twenty eight over eighty "
    "two period new paragraph assessment colon c h f period new paragraph plan colon number one furosemide "
    "twenty milligrams p o b i d period number two return in two weeks period"
)


@staff
def general(request: SignedInRequest) -> HttpResponse:
    form = ClinicForm(request.POST or None, instance=own_clinic(request))
    if form.is_valid():
        with transaction.atomic():
            changed = [name for name in form.changed_data if name != "sure"]
            form.instance.save(update_fields=changed)
            audit.record(
                "clinic.changed", actor=request.user, subject=form.instance, fields=" ".join(changed)
            )
        messages.success(request, "Saved the settings.")
        return redirect("clinics:settings")
    return render(request, "clinics/settings/general.html", {"form": form})


@staff
def style(request: SignedInRequest) -> HttpResponse:
    clinic = own_clinic(request)
    form = StyleForm(clinic, request.POST or None)
    if form.is_valid():
        clinic.style, clinic.style_notes = form.style().to_json(), form.cleaned_data["style_notes"]
        with transaction.atomic():
            clinic.save(update_fields=["style", "style_notes"])
            audit.record("clinic.changed", actor=request.user, subject=clinic, fields="style")
        messages.success(request, "Saved the style. It applies to reports that are formatted from now on.")
        return redirect("clinics:style")
    return render(request, "clinics/settings/style.html", {"form": form, "sample": SAMPLE})


@require_POST
@staff
def preview_style(request: SignedInRequest) -> HttpResponse:
    """The real formatter, with what it has learned from this clinic, on settings that are not saved yet."""
    from formatting.formatter import format_transcript
    from records.releases import live_release, open_release

    clinic = own_clinic(request)
    form = StyleForm(clinic, request.POST)
    if not form.is_valid():
        return JsonResponse({"letterhead": "", "text": problems(form)}, status=400)
    style, model = form.style(), open_release(live_release(clinic, "dictation")).formatter
    report = format_transcript(request.POST.get("sample", "")[:5000], style=style, model=model)
    return JsonResponse({"letterhead": style.letterhead or clinic.name, "text": report.text})


@members
def vocabulary(request: SignedInRequest) -> HttpResponse:
    clinic = own_clinic(request)
    form = TermsForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        added = add_terms(clinic, form.terms, actor=request.user)
        messages.success(request, f"Added {added:,} to the vocabulary.")
        return redirect("clinics:vocabulary")
    context = {"form": form, "page": paginate(request, clinic.terms.all())}
    return render(request, "clinics/settings/vocabulary.html", context)


@require_POST
@members
def remove_term(request: SignedInRequest, pk: int) -> HttpResponse:
    term = get_object_or_404(own_clinic(request).terms, pk=pk)
    drop_term(term, whole_list="list" in request.POST, actor=request.user)
    return redirect("clinics:vocabulary")


@staff
def api_keys(request: SignedInRequest) -> HttpResponse:
    clinic, form, secret = own_clinic(request), KeyForm(request.POST or None), None
    if form.is_valid():
        secret, form = keys.make_key(clinic, form.cleaned_data["name"], actor=request.user), KeyForm()
    context = {"form": form, "secret": secret, "keys": clinic.api_keys.order_by("-pk")}
    return render(request, "clinics/settings/keys.html", context)


@require_POST
@staff
def revoke_key(request: SignedInRequest, public_id: UUID) -> HttpResponse:
    keys.revoke(get_object_or_404(own_clinic(request).api_keys, public_id=public_id), actor=request.user)
    messages.success(request, "Revoked the key.")
    return redirect("clinics:keys")


@staff
def archives(request: SignedInRequest) -> HttpResponse:
    clinic, form = own_clinic(request), ArchiveForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        file, genre, column = (form.cleaned_data[name] for name in ("file", "genre", "column"))
        try:
            path = Path(file.temporary_file_path())
            corpus.import_archive(
                clinic, path, name=file.name, actor=request.user, genre=genre, column=column or None
            )
        except ValueError as error:
            form.add_error("file", str(error))
        else:
            return redirect("clinics:archives")
    stored = Archive.objects.filter(clinic=clinic).order_by("-pk")
    return render(
        request, "clinics/settings/archives.html", {"form": form, "page": paginate(request, stored)}
    )


@require_POST
@staff
def settle_archive(request: SignedInRequest, public_id: UUID, keep: bool) -> HttpResponse:
    archive = get_object_or_404(Archive, clinic=own_clinic(request), public_id=public_id)
    (corpus.confirm_archive if keep else corpus.remove_archive)(archive, actor=request.user)
    messages.success(request, "The next training cycle learns from it." if keep else "Removed the archive.")
    return redirect("clinics:archives")
