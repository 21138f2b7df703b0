"""An admin manages everyone, and clinic staff manage their own clinic's people."""

from uuid import UUID

from django.contrib import messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from records import audit, invitations
from records.access import SignedInRequest, only
from records.forms import ClinicPersonForm, PersonForm, WorkerForm
from records.models import Clinic, Role, User
from records.paging import paginate
from records.views.setup import next_step

FORMS: dict[str, type[PersonForm]] = {Role.ADMIN: PersonForm, Role.WORKER: WorkerForm}


def managed_by(user: User) -> QuerySet[User]:
    return User.objects.all() if user.is_admin else User.objects.filter(clinic=user.clinic_id)


def clinics_of(user: User) -> QuerySet[Clinic]:
    return Clinic.objects.all() if user.is_admin else Clinic.objects.filter(people=user)


@only(Role.ADMIN, Role.STAFF)
def people(request: SignedInRequest) -> HttpResponse:
    everyone = managed_by(request.user).select_related("clinic").order_by("-is_active", "role", "name")
    return render(request, "records/people.html", {"page": paginate(request, everyone)})


@only(Role.ADMIN)
def invite_to_service(request: SignedInRequest, role: str) -> HttpResponse:
    works = role == Role.WORKER
    clinics = list(Clinic.objects.all()[:2])
    person = User(role=role, may_transcribe=works, may_edit=works)
    form = FORMS[role](
        request.POST or None, instance=person, initial={"works_for": clinics if len(clinics) == 1 else []}
    )
    return _invite(request, form, "Invite a worker" if works else "Invite an admin")


@only(Role.ADMIN, Role.STAFF)
def invite_to_clinic(request: SignedInRequest, public_id: UUID) -> HttpResponse:
    clinic = get_object_or_404(clinics_of(request.user), public_id=public_id)
    form = ClinicPersonForm(request.POST or None, instance=User(clinic=clinic))
    return _invite(request, form, f"Invite someone to {clinic}")


def _invite(request: SignedInRequest, form: PersonForm, title: str) -> HttpResponse:
    if form.is_valid():
        with transaction.atomic():
            invitations.enrol(form.instance, actor=request.user)
            form.save()
        return redirect("records:person", form.instance.public_id)
    return render(
        request, "forms/page.html", {"form": form, "title": title, "button": "Make the invitation link"}
    )


@only(Role.ADMIN, Role.STAFF)
def person(request: SignedInRequest, public_id: UUID) -> HttpResponse:
    person = get_object_or_404(managed_by(request.user), public_id=public_id)
    # With the link, or with a password reset to a new address, staff could sign as one of their clinicians.
    admits = request.user.is_admin or not (person.last_login or person.has_usable_password())
    invited = person.is_active and not person.has_usable_password()
    link = invitations.invitation_link(person) if invited and admits else None
    form = FORMS.get(person.role, ClinicPersonForm)(request.POST or None, instance=person)
    form.fields["is_active"].disabled = person == request.user
    form.fields["email"].disabled = not admits
    if form.is_valid():
        with transaction.atomic():
            form.save()
            audit.record(
                "user.changed", actor=request.user, subject=person, fields=" ".join(form.changed_data)
            )
        messages.success(request, f"Saved {person}.")
        return redirect("records:people")
    setting_up = request.user.is_admin and next_step()
    return render(
        request,
        "records/person.html",
        {"form": form, "person": person, "link": link, "setting_up": setting_up},
    )


@require_POST
@only(Role.ADMIN)
def reset_sign_in(request: SignedInRequest, public_id: UUID) -> HttpResponse:
    person = get_object_or_404(User.objects.exclude(pk=request.user.pk), public_id=public_id)
    invitations.reset_sign_in(person, actor=request.user)
    return redirect("records:person", public_id)
