from pathlib import Path
from uuid import UUID

from django.contrib import messages
from django.db import transaction
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_POST

from lm_training.cycles import imports
from lm_training.cycles.forms import ArchiveForm, BaseCorpusForm, TermListForm, TermsForm
from lm_training.cycles.views.choosing import make_tracks
from records import audit
from records.access import SignedInRequest, only
from records.corpus import import_archive, remove_archive
from records.models import Archive, Genre, Role, Term
from records.paging import paginate
from records.vocabulary import add_terms

PREVIEWED = 3
PREVIEW_LENGTH = 700
BASE_WARNING = (
    "The base corpus reaches every clinic. A language model remembers names, and one clinic's drafts can "
    "show them to another, so import only text that names no patient."
)


@only(Role.ADMIN)
@require_GET
def corpus(request: SignedInRequest) -> HttpResponse:
    page = paginate(request, Archive.objects.select_related("clinic").defer("unreadable"))
    return render(request, "cycles/corpus.html", {"page": page})


@only(Role.ADMIN)
def add_archive(request: SignedInRequest, base: bool = False) -> HttpResponse:
    form = (BaseCorpusForm if base else ArchiveForm)(request.POST or None, request.FILES or None)
    if form.is_valid():
        chosen = form.cleaned_data
        try:
            made = import_archive(
                chosen.get("clinic"),
                Path(chosen["file"].temporary_file_path()),
                name=chosen["file"].name,
                actor=request.user,
                genre=chosen["genre"],
                column=chosen["column"] or None,
            )
        except ValueError as error:
            form.add_error("file", str(error))
        else:
            return redirect("cycles:archive", made.public_id)
    title = "Import a base corpus" if base else "Import a clinic's archive"
    intro = BASE_WARNING if base else "Only that clinic's releases learn from it. You see a preview first."
    return render(
        request, "forms/page.html", {"form": form, "title": title, "intro": intro, "button": "Preview"}
    )


@only(Role.ADMIN)
@require_GET
def archive(request: SignedInRequest, public_id: UUID) -> HttpResponse:
    from lm_training.corpus import spoken_form

    shown = get_object_or_404(Archive, public_id=public_id)
    audit.record("archive.viewed", actor=request.user, subject=shown)
    previews = []
    for report in shown.reports.all()[:PREVIEWED]:
        start = (
            report.text
            if len(report.text) <= PREVIEW_LENGTH
            else report.text[:PREVIEW_LENGTH].rsplit(" ", 1)[0]
        )
        previews.append((report, start, spoken_form(start, written=shown.genre == Genre.DICTATION)))
    context = {"archive": shown, "previews": previews, "warning": "" if shown.clinic else BASE_WARNING}
    return render(request, "cycles/archive.html", context)


@only(Role.ADMIN)
@require_POST
def confirm(request: SignedInRequest, public_id: UUID) -> HttpResponse:
    shown = get_object_or_404(Archive, public_id=public_id)
    make_tracks()
    if shown.confirmed_at:
        messages.info(request, "This was imported already.")
    elif imports.confirm(shown, actor=request.user):
        messages.success(
            request, "Imported, and a cycle has started wherever there is a dev set to judge it by."
        )
    else:
        messages.success(request, "Imported. A cycle starts as soon as there is a dev set to judge it by.")
    return redirect(imports.tracks_reached(shown).get() if shown.clinic else "cycles:corpus")


@only(Role.ADMIN)
@require_POST
def withdraw(request: SignedInRequest, public_id: UUID) -> HttpResponse:
    remove_archive(get_object_or_404(Archive, public_id=public_id), actor=request.user)
    imports.forget_removed_archives()
    messages.success(request, "Removed, with any release that had learned from it.")
    return redirect("cycles:corpus")


@only(Role.ADMIN)
def terms(request: SignedInRequest) -> HttpResponse:
    loading = "load" in request.POST
    typed = TermsForm(None if loading else request.POST or None)
    listed = TermListForm(request.POST, request.FILES) if loading else TermListForm()
    if typed.is_valid():
        chosen = typed.cleaned_data
        new = [Term(text=text, type=chosen["type"]) for text in chosen["terms"]]
        count = add_terms(chosen["clinic"], new, actor=request.user)
        messages.success(request, f"New terms: {count}. They help from the next release on.")
        return redirect("cycles:terms")
    if listed.is_valid():
        try:
            count = imports.load_term_list(listed.cleaned_data["lists"], actor=request.user)
        except ValueError as error:
            listed.add_error("lists", str(error))
        else:
            messages.success(request, f"Terms loaded: {count:,}.")
            return redirect("cycles:terms")
    context = {
        "typed": typed,
        "listed": listed,
        "page": paginate(request, Term.objects.filter(source="").select_related("clinic")),
        "lists": Term.objects.filter(clinic=None)
        .exclude(source="")
        .values("source")
        .annotate(count=Count("pk"))
        .order_by("source"),
    }
    return render(request, "cycles/terms.html", context)


@only(Role.ADMIN)
@require_POST
def remove_term(request: SignedInRequest, pk: int) -> HttpResponse:
    term = get_object_or_404(Term, pk=pk)
    with transaction.atomic():
        audit.record("terms.removed", actor=request.user, subject=term.clinic, count=1)
        term.delete()
    return redirect("cycles:terms")


@only(Role.ADMIN)
@require_POST
def remove_list(request: SignedInRequest) -> HttpResponse:
    imports.remove_term_list(request.POST.get("source", "").replace("\0", ""), actor=request.user)
    return redirect("cycles:terms")
