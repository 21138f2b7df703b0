"""Authors and their normals. Staff manage them all, and a clinician their own."""

from uuid import UUID

from django.contrib import messages
from django.db import transaction
from django.db.models import Count, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from clinics.forms.settings import AuthorForm, NormalForm
from clinics.views.access import members, own_clinic, staff
from records import audit
from records.access import SignedInRequest
from records.models import Author, Normal, Role, State


def _managed(request: SignedInRequest) -> QuerySet[Author]:
    authors = own_clinic(request).authors.all()
    return authors if request.user.role == Role.STAFF else authors.filter(user=request.user)


@staff
def authors(request: SignedInRequest) -> HttpResponse:
    form = AuthorForm(request.POST or None, instance=Author(clinic=own_clinic(request)))
    if form.is_valid():
        with transaction.atomic():
            audit.record("author.added", actor=request.user, subject=form.save())
        return redirect("clinics:authors")
    listed = _managed(request).annotate(normal_count=Count("normals")).order_by("name")
    return render(request, "clinics/settings/authors.html", {"form": form, "authors": listed})


@members
def author(request: SignedInRequest, public_id: UUID) -> HttpResponse:
    author = get_object_or_404(_managed(request), public_id=public_id)
    # A signed report shows this name, and never changes.
    fixed = request.user.role != Role.STAFF or author.dictations.filter(state=State.SIGNED).exists()
    form = None if fixed else AuthorForm(request.POST or None, instance=author)
    if form and form.is_valid():
        with transaction.atomic():
            audit.record("author.changed", actor=request.user, subject=form.save())
        return redirect("clinics:authors")
    return render(request, "clinics/settings/author.html", {"author": author, "form": form})


@require_POST
@staff
@transaction.atomic
def remove_author(request: SignedInRequest, public_id: UUID) -> HttpResponse:
    author = get_object_or_404(_managed(request), public_id=public_id)
    if author.user_id or author.dictations.exists():
        messages.error(request, "An author who has a login or dictations cannot be removed.")
    else:
        audit.record("author.removed", actor=request.user, subject=author)
        author.delete()
    return redirect("clinics:authors")


@members
def normal(request: SignedInRequest, public_id: UUID, pk: int | None = None) -> HttpResponse:
    author = get_object_or_404(_managed(request), public_id=public_id)
    stored = Normal(author=author) if pk is None else get_object_or_404(author.normals, pk=pk)
    form = NormalForm(request.POST or None, instance=stored)
    if form.is_valid():
        with transaction.atomic():
            audit.record("normal.saved", actor=request.user, subject=author, normal=form.save().pk)
        return redirect("clinics:author", public_id)
    return render(
        request, "forms/page.html", {"form": form, "title": f"A normal for {author}", "button": "Save"}
    )


@require_POST
@members
@transaction.atomic
def remove_normal(request: SignedInRequest, public_id: UUID, pk: int) -> HttpResponse:
    author = get_object_or_404(_managed(request), public_id=public_id)
    get_object_or_404(author.normals, pk=pk).delete()
    audit.record("normal.removed", actor=request.user, subject=author, normal=pk)
    return redirect("clinics:author", public_id)
