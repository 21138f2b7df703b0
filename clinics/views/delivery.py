"""Destinations, the log of what was sent to them, and the admin's exceptions to the address rule."""

from uuid import UUID

from django.contrib import messages
from django.db import transaction
from django.db.models import Count
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from clinics import outbox
from clinics.forms.delivery import AllowedHostForm, DestinationForm
from clinics.models import AllowedHost, Channel, Destination, Message, Progress, signing_secret
from clinics.views.access import own_clinic, staff
from records import audit
from records.access import SignedInRequest, only
from records.models import Role
from records.paging import paginate
from records.workflow import Refused

ADDABLE = [Channel.WEBHOOK, Channel.FHIR, Channel.HL7]


@staff
def log(request: SignedInRequest) -> HttpResponse:
    clinic = own_clinic(request)
    destinations = list(outbox.destinations_of(clinic.pk))
    sent = Message.objects.filter(destination__in=list(clinic.destinations.all()))
    waiting = sent.filter(progress=Progress.WAITING)
    counts = dict(waiting.order_by().values_list("destination").annotate(Count("pk")))
    listed = waiting if request.GET.get("waiting") else sent
    context = {
        "destinations": [(each, counts.get(each.pk, 0)) for each in destinations],
        "channels": ADDABLE,
        "page": paginate(request, listed.prefetch_related("destination").order_by("-pk")),
    }
    return render(request, "clinics/settings/delivery.html", context)


@staff
def add_destination(request: SignedInRequest, channel: str) -> HttpResponse:
    if channel not in ADDABLE:
        raise Http404("There is no such kind of destination.")
    secret = signing_secret() if channel == Channel.WEBHOOK else ""
    return _edit(request, Destination(clinic=own_clinic(request), channel=channel, secret=secret))


@staff
def destination(request: SignedInRequest, public_id: UUID) -> HttpResponse:
    return _edit(
        request, get_object_or_404(own_clinic(request).destinations, public_id=public_id, removed=False)
    )


def _edit(request: SignedInRequest, destination: Destination) -> HttpResponse:
    form = DestinationForm(request.POST if request.method == "POST" else None, instance=destination)
    new = not destination.pk
    if form.is_valid():
        with transaction.atomic():
            destination.save(update_fields=None if new else list(form.fields))
            # Whatever was wrong may have been put right.
            destination.messages.filter(progress=Progress.WAITING).update(due_at=timezone.now())
            changed = " ".join(form.changed_data)
            audit.record("destination.saved", actor=request.user, subject=destination, fields=changed)
        messages.success(request, "Saved the destination.")
        if new and destination.channel == Channel.WEBHOOK:
            return redirect("clinics:destination", destination.public_id)
        return redirect("clinics:delivery")
    return render(request, "clinics/settings/destination.html", {"form": form, "destination": destination})


@require_POST
@staff
def remove_destination(request: SignedInRequest, public_id: UUID) -> HttpResponse:
    removable = own_clinic(request).destinations.filter(channel__in=ADDABLE)
    outbox.remove(get_object_or_404(removable, public_id=public_id), actor=request.user)
    messages.success(request, "Removed the destination.")
    return redirect("clinics:delivery")


@require_POST
@staff
def settle_message(request: SignedInRequest, public_id: UUID, resend: bool) -> HttpResponse:
    message = get_object_or_404(Message, destination__clinic=own_clinic(request), public_id=public_id)
    try:
        (outbox.resend if resend else outbox.give_up)(message, actor=request.user)
        messages.success(request, "It is being sent again." if resend else "It will not be tried again.")
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect("clinics:delivery")


@only(Role.ADMIN)
def allowed_hosts(request: SignedInRequest) -> HttpResponse:
    form = AllowedHostForm(request.POST or None)
    if form.is_valid():
        with transaction.atomic():
            allowed = form.save()
            audit.record(
                "host.allowed", actor=request.user, subject=allowed, host=allowed.host, port=allowed.port
            )
        return redirect("clinics:allowed_hosts")
    hosts = AllowedHost.objects.select_related("clinic").order_by("clinic__name", "host")
    return render(request, "clinics/allowed_hosts.html", {"form": form, "hosts": hosts})


@require_POST
@only(Role.ADMIN)
@transaction.atomic
def remove_allowed_host(request: SignedInRequest, pk: int) -> HttpResponse:
    allowed = get_object_or_404(AllowedHost, pk=pk)
    audit.record("host.disallowed", actor=request.user, subject=allowed, host=allowed.host, port=allowed.port)
    allowed.delete()
    return redirect("clinics:allowed_hosts")
