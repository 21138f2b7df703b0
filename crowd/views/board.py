"""The admin's board, and what can be done from it."""

from uuid import UUID

from django.contrib import messages
from django.db import transaction
from django.db.models import Prefetch
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from crowd import jobs
from crowd.board import stat_at_risk, tally
from crowd.models import Job, KeptText, Queue
from crowd.qualifications import left_to_admins, workers_for
from crowd.views.access import admin_only
from records.access import SignedInRequest
from records.models import Dictation, State
from records.paging import paginate
from records.workflow import UNDER_WAY, Refused, lock, move

URGENCY = ["-stat", "due_at", "pk"]
STAGES = {State.DRAFTING: "being drafted"} | {
    state: f"in {queue.label}" for state, queue in jobs.QUEUE_OF.items()
}
VIEWS = {
    "": "Under way",
    "overdue": "Overdue",
    "leased": "In hand",
    "yours": "Only you can do",
    "held": "Held",
    "failed": "Failed",
}


@admin_only
def board(request: SignedInRequest) -> HttpResponse:
    now, everything, open_jobs = (
        timezone.now(),
        Dictation.objects.all(),
        Job.objects.open().filter(gold=False),
    )
    listed = {
        "": everything.filter(state__in=UNDER_WAY),
        # Naming both values of `stat` lets the index go straight to the deadlines.
        "overdue": everything.filter(state__in=UNDER_WAY, stat__in=[True, False], due_at__lt=now),
        "leased": everything.filter(pk__in=open_jobs.leased().values("dictation")),
        "yours": everything.filter(pk__in=left_to_admins()),
        "held": everything.filter(state=State.HELD),
        "failed": everything.filter(state=State.FAILED),
    }
    view, counted = request.GET.get("view", ""), tally()
    # Only the ids are sorted, which the index holds. Whole rows are read for one page alone.
    page = paginate(request, listed.get(view, listed[""]).order_by(*URGENCY).values_list("pk", flat=True))
    current = Prefetch("jobs", open_jobs.select_related("worker").defer("work"), to_attr="current")
    rows = everything.filter(pk__in=list(page)).select_related("clinic").prefetch_related(current)
    under_way = sum(count for (state, _), count in counted.items() if state in UNDER_WAY)
    context = {
        "view": view,
        "views": [
            (name, label, listed[name].count() if name else under_way) for name, label in VIEWS.items()
        ],
        "page": page,
        "rows": rows.order_by(*URGENCY),
        "stages": [
            (label, counted[state, False] + counted[state, True], counted[state, True])
            for state, label in STAGES.items()
        ],
        "listens": Job.objects.open().filter(queue=Queue.LISTEN).count(),
        "at_risk": stat_at_risk()[:5],
        "kept": KeptText.objects.count(),
        "now": now,
    }
    return render(request, "crowd/board.html", context)


@admin_only
def manage(request: SignedInRequest, public_id: UUID) -> HttpResponse:
    job = get_object_or_404(Job.objects.filter(gold=False), public_id=public_id)
    workers = workers_for(job)
    if request.method != "POST":
        return render(request, "crowd/manage.html", {"job": job, "workers": workers})
    try:
        if "take" in request.POST:
            jobs.assign(job, request.user, actor=request.user, if_waiting=request.POST["take"] == "waiting")
            return redirect("crowd:editor", job.public_id)
        if "release" in request.POST:
            jobs.release(job, actor=request.user)
            messages.success(request, f"{job} is back in its queue.")
        elif chosen := next(
            (one for one in workers if str(one.public_id) == request.POST.get("worker")), None
        ):
            jobs.assign(job, chosen, actor=request.user)
            messages.success(request, f"{job} is with {chosen}.")
        else:
            raise Refused("Choose a worker who is qualified for this job.")
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect("crowd:board")


@require_POST
@admin_only
@transaction.atomic
def retry(request: SignedInRequest, public_id: UUID) -> HttpResponse:
    dictation = lock(get_object_or_404(Dictation, public_id=public_id))
    if dictation.state == State.FAILED:
        move(dictation, State.TRANSCRIBING if "type" in request.POST else State.DRAFTING, actor=request.user)
        jobs.follow(dictation)
    messages.info(request, f"Dictation {dictation} is {dictation.state}.")
    return redirect("crowd:board")
