"""What the editor asks the server to do."""

import json
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import wraps
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse, JsonResponse
from django.urls import reverse
from django.views.decorators.http import require_POST

from crowd import handing_back, jobs, review, saving, submission
from crowd.agreements import has_accepted
from crowd.checks import run_checks
from crowd.desk import Desk
from crowd.forms import SecondPatientForm
from crowd.models import Job, Queue
from crowd.spelling import spelling_hints
from crowd.texts import current_work, starting_work
from crowd.views.access import crowd_only, once_held
from crowd.views.sheet import job_sheet
from crowd.work import MOST_NOTE, Work, clean
from records.access import SignedInRequest, View
from records.mending.mends import find_mends, mended
from records.workflow import Refused

Sent = dict[str, Any]


def action(act: Callable[[SignedInRequest, Job, Sent], Sent]) -> View:
    """Makes a view of a function from the JSON that the editor sent to the JSON that it gets back."""

    @require_POST
    @crowd_only
    @wraps(act)
    def view(request: SignedInRequest, public_id: UUID) -> HttpResponse:
        job = once_held(request, public_id)
        try:
            return JsonResponse(act(request, job, json.loads(request.body)))
        except jobs.LeaseLost as lost:
            return JsonResponse({"outcome": saving.Outcome.LOST, "error": str(lost)}, status=409)
        except ValueError as error:
            return JsonResponse({"error": str(error)}, status=400)
        except KeyError:
            return JsonResponse({"error": "This request is incomplete. Reload the page."}, status=400)

    return view


@action
@transaction.atomic
def save(request: SignedInRequest, job: Job, sent: Sent) -> Sent:
    """Also the heartbeat, which comes with no work."""
    if "work" in sent:
        stamp = saving.Stamp(clean(sent["tab"], 40), int(sent["base"]), int(sent["version"]))
        outcome = saving.save(
            job, request.user, Work.from_browser(sent["work"]), stamp, overrule=bool(sent.get("overrule"))
        )
    else:
        outcome = saving.Outcome.SAVED if jobs.renew(job, request.user) else saving.Outcome.LOST
    if outcome != saving.Outcome.LOST:
        played = [[round(float(start), 1), round(float(end), 1)] for start, end in sent.get("played", [])]
        saving.note_effort(job, request.user, float(sent.get("active_seconds", 0)), played)
    return {"outcome": outcome, "version": job.version}


@action
def submit(request: SignedInRequest, job: Job, sent: Sent) -> Sent:
    """Submits the saved work, or answers with what the worker must settle first."""
    worker, settled = request.user, sent.get("settled")
    if job.was_submitted_by(worker):
        return _go_on(request, f"Submitted {job}.", sent)
    if not jobs.is_theirs(job, worker):
        raise jobs.LeaseLost
    if not has_accepted(worker):
        raise Refused("There is a new confidentiality agreement. Your work is saved: reload to read it.")
    if job.version != sent["version"]:
        return {"outcome": saving.Outcome.CONFLICT, "version": job.version}

    desk = Desk(job, current_work(job))
    findings = run_checks(desk)
    mends = find_mends(desk, starting_work(job).text, desk.work.text) if job.makes_report else []
    dismissed = settled["dismissed"] if settled else []
    must_ask = job.queue == Queue.REVIEW or not all(mend.sure for mend in mends)
    if any(finding.id not in dismissed for finding in findings) or (must_ask and not settled):
        return {
            "findings": [asdict(finding) | {"id": finding.id} for finding in findings],
            "mends": [asdict(mend) for mend in mends],
            "changes": _changes_to_grade(job, desk.work),
        }

    accepted = [mend for mend in mends if not settled or mend.id in settled["mends"]]
    work = replace(desk.work, transcript=mended(desk.transcript, accepted)) if accepted else desk.work
    names = ", ".join(sorted({finding.name for finding in findings}))
    submission.submit(
        job, worker, work, verdict=_verdict(settled or {}), dismissed=names, version=job.version
    )
    return _go_on(request, f"Submitted {job}.", sent)


def _verdict(settled: Sent) -> submission.Verdict:
    comment = clean(settled.get("comment", ""), MOST_NOTE)
    return submission.Verdict(settled.get("grades", {}), comment, settled.get("send_back", ""))


def _changes_to_grade(job: Job, work: Work) -> list[Sent]:
    edited = review.jobs_checked(job.dictation).get(Queue.EDIT) if job.queue == Queue.REVIEW else None
    changes = review.find_errors(edited, work.text.strip()) if edited else []
    return [
        asdict(change) | {"key": change.key, "grade": review.suggested_grade(change)} for change in changes
    ]


@action
def give_back(request: SignedInRequest, job: Job, sent: Sent) -> Sent:
    handing_back.give_back(job, request.user)
    return _go_on(request, f"{job} is back in its queue, with your work so far.", {})


@action
def ask(request: SignedInRequest, job: Job, sent: Sent) -> Sent:
    question = clean(sent["question"], MOST_NOTE)
    handing_back.ask_clinic(job, request.user, question, bad_audio=bool(sent.get("bad_audio")))
    return _go_on(request, f"{job} has been handed back.", sent)


@action
def split(request: SignedInRequest, job: Job, sent: Sent) -> Sent:
    form = SecondPatientForm(sent)
    if not form.is_valid():
        raise Refused(" ".join(f"{form[name].label}: {errors[0]}" for name, errors in form.errors.items()))
    word, time = form.cleaned_data.pop("word"), form.cleaned_data.pop("time")
    handing_back.split(job, request.user, current_work(job), word=word, time=time, patient=form.cleaned_data)
    return _go_on(request, f"{job} is split in two. Both parts will be in the queue in a moment.", sent)


@action
def spelling(request: SignedInRequest, job: Job, sent: Sent) -> Sent:
    if not jobs.is_theirs(job, request.user):
        raise jobs.LeaseLost
    return {"hints": spelling_hints(sent["words"], job.dictation)}


def _go_on(request: SignedInRequest, message: str, sent: Sent) -> Sent:
    """Answers with the next job, if one is wanted, so that it opens with no further request."""
    wanted = sent.get("next") and has_accepted(request.user)
    if wanted and (job := jobs.claim(request.user, request.session.get("queue", ""))):
        return {"message": message, "next": job_sheet(job, request.user)}
    messages.success(request, message)
    return {"leave": reverse("crowd:queues")}
