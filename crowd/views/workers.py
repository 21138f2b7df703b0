"""A worker's own pages."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from crowd import agreements, jobs, review, statements
from crowd.board import MOST_COUNTED, offers_to
from crowd.models import Assessment, Entry, Queue
from crowd.views.access import crowd_only
from records import audit
from records.access import SignedInRequest, only
from records.models import Role
from records.paging import paginate
from records.workflow import Refused


@crowd_only
def queues(request: SignedInRequest) -> HttpResponse:
    user = request.user
    if not agreements.has_accepted(user):
        return redirect("crowd:agreement")
    offers = offers_to(user)
    midnight = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
    page = {
        "offers": offers,
        "most": MOST_COUNTED,
        "any_waiting": any(offer.waiting for offer in offers),
        "own": [
            job
            for job in user.jobs.open().select_related("dictation", "clinic").defer("work").by_urgency()
            if jobs.is_theirs(job, user)
        ],
        "submitted": user.jobs.filter(submitted=True, ended_at__gte=midnight).count(),
        "today": statements.as_entry(
            Entry.objects.filter(worker=user, at__gte=midnight).aggregate(**statements.sums())
        ),
        "standing": review.standing(user),
    }
    return render(request, "crowd/queues.html", page)


@require_POST
@crowd_only
def claim(request: SignedInRequest) -> HttpResponse:
    asked = request.POST.get("queue")
    queue = asked if asked in Queue.values else ""
    if request.session.get("queue", "") != queue:
        request.session["queue"] = queue
    try:
        if job := jobs.claim(request.user, queue):
            return redirect("crowd:editor", job.public_id)
        messages.info(request, "Nothing is waiting for you just now.")
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect("crowd:queues")


@only(Role.WORKER)
def agreement(request: SignedInRequest) -> HttpResponse:
    if request.method == "POST":
        try:
            agreements.accept(request.user, int(request.POST.get("version", "0")))
            return redirect("crowd:queues")
        except ValueError as refusal:
            messages.error(request, str(refusal))
    current = agreements.in_force()
    accepted = current.acceptances.filter(worker=request.user).first()
    return render(request, "crowd/agreement.html", {"agreement": current, "accepted": accepted})


@crowd_only
def feedback(request: SignedInRequest) -> HttpResponse:
    scored = (
        Assessment.objects.select_related("job__dictation", "job__worker")
        .defer("errors", "job__work")
        .order_by("-pk")
    )
    own = scored if request.user.is_admin else scored.filter(job__worker=request.user)
    return render(request, "crowd/feedback.html", {"page": paginate(request, own)})


@crowd_only
def assessment(request: SignedInRequest, pk: int) -> HttpResponse:
    """Shows a few words around each error, since the worker no longer holds the job."""
    user, scored = request.user, Assessment.objects.select_related("job__dictation", "reviewer")
    if not agreements.has_accepted(user):
        return redirect("crowd:agreement")
    own = scored if user.is_admin else scored.filter(job__worker=user, job__clinic__workers=user)
    found = get_object_or_404(own, pk=pk)
    audit.record("assessment.viewed", actor=user, subject=found.job.dictation)
    return render(request, "crowd/assessment.html", {"assessment": found})
