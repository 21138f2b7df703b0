"""The admin's pages for the quality of the work: workers' scores, gold jobs and the policy."""

from datetime import timedelta

from django.contrib import messages
from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, Sum
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from crowd import agreements, gold
from crowd.forms import AgreementForm, PolicyForm
from crowd.models import Acceptance, Assessment, Job, Policy, Queue
from crowd.models.quality import accuracy
from crowd.views.access import admin_only
from records import audit
from records.access import SignedInRequest
from records.models import Dictation, Role, User
from records.paging import paginate
from records.workflow import WITH_THE_CLINIC, Refused


@admin_only
def workers(request: SignedInRequest) -> HttpResponse:
    current = agreements.in_force()
    accepted = Exists(Acceptance.objects.filter(worker=OuterRef("pk"), agreement=current))
    page = paginate(
        request, User.objects.filter(role=Role.WORKER, is_active=True).annotate(accepted=accepted)
    )
    recent = Assessment.objects.filter(
        job__worker__in=list(page), created_at__gt=timezone.now() - timedelta(days=30)
    )
    sums = recent.values_list("job__worker", "job__gold").annotate(Sum("points"), Sum("words"), Count("pk"))
    scores = {
        (worker, is_gold): (accuracy(points, words), count) for worker, is_gold, points, words, count in sums
    }
    rows = [(worker, [scores.get((worker.pk, is_gold)) for is_gold in (False, True)]) for worker in page]
    return render(request, "crowd/workers.html", {"page": page, "rows": rows, "agreement": current})


@admin_only
def gold_jobs(request: SignedInRequest) -> HttpResponse:
    if request.method == "POST":
        chosen = request.POST.get("add") or request.POST.get("remove", "")
        dictation = get_object_or_404(Dictation, pk=int(chosen) if chosen.isdecimal() else 0)
        try:
            (gold.add if "add" in request.POST else gold.remove)(dictation, actor=request.user)
        except Refused as refusal:
            messages.error(request, str(refusal))
        return redirect("crowd:gold")
    finished = (
        Dictation.objects.filter(state__in=WITH_THE_CLINIC).exclude(playback="").select_related("clinic")
    )
    reviewed = Exists(Job.objects.filter(dictation=OuterRef("pk"), queue=Queue.REVIEW, submitted=True))
    page = {
        "gold": finished.filter(gold__isnull=False).annotate(given=Count("jobs", filter=Q(jobs__gold=True))),
        "candidates": finished.filter(gold=None).annotate(reviewed=reviewed).order_by("-pk")[:25],
    }
    return render(request, "crowd/gold.html", page)


@admin_only
def policy(request: SignedInRequest) -> HttpResponse:
    publishing = "text" in request.POST
    form = PolicyForm(None if publishing else request.POST or None, instance=Policy.current())
    current = agreements.in_force()
    agreement = AgreementForm(request.POST if publishing else None, initial={"text": current.text})
    if form.is_valid():
        with transaction.atomic():
            form.save()
            audit.record("policy.changed", actor=request.user, **form.cleaned_data)
        messages.success(request, "Saved.")
        return redirect("crowd:policy")
    if agreement.is_valid():
        if (text := agreement.cleaned_data["text"]).split() != current.text.split():
            current = agreements.publish(text, actor=request.user)
        messages.success(request, f"Version {current.version} is in force.")
        return redirect("crowd:policy")
    return render(request, "crowd/policy.html", {"form": form, "agreement": agreement, "current": current})
