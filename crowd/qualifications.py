"""Who may do which job."""

from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from crowd.models import Job, Queue
from crowd.models.jobs import JobQuerySet
from records.models import Clinic, Dictation, Role, State, User

NEEDS: dict[str, str] = {
    Queue.TRANSCRIBE: "may_transcribe",
    Queue.EDIT: "may_edit",
    Queue.REVIEW: "may_review",
    Queue.LISTEN: "may_review",
}
# The queues whose workers may not then check the same dictation.
CHECKS: dict[str, list[Queue]] = {
    Queue.REVIEW: [Queue.TRANSCRIBE, Queue.EDIT],
    Queue.LISTEN: [Queue.TRANSCRIBE],
}


def queues_of(user: User) -> list[Queue]:
    return [queue for queue in Queue if user.is_admin or getattr(user, NEEDS[queue])]


def jobs_for(user: User, queue: str) -> JobQuerySet:
    """An admin may do anything, since they are who reviews when nobody else may."""
    jobs = Job.objects.filter(queue=queue)
    if not user.is_active or queue not in queues_of(user):
        return jobs.none()
    if user.is_admin:
        return jobs
    jobs = jobs.filter(clinic__in=list(user.works_for.values_list("pk", flat=True)))
    if queue in CHECKS:
        own = Job.objects.filter(dictation=OuterRef("dictation"), submitted=True, queue__in=CHECKS[queue])
        jobs = jobs.exclude(Exists(own.filter(worker=user)))
    return jobs


def workers_for(job: Job) -> QuerySet[User]:
    workers = User.objects.filter(
        Q((NEEDS[job.queue], True)), role=Role.WORKER, is_active=True, works_for=job.clinic_id
    )
    checked = Job.objects.filter(
        dictation=job.dictation_id, submitted=True, queue__in=CHECKS.get(job.queue, [])
    )
    return workers.exclude(pk__in=checked.values("worker"))


def may_do(user: User, job: Job) -> bool:
    return user.is_admin or workers_for(job).filter(pk=user.pk).exists()


def left_to_admins() -> QuerySet[Dictation, Any]:
    """The ids of the dictations whose job no worker may do. The long queues are judged by clinic."""
    done = Job.objects.filter(dictation=OuterRef(OuterRef("pk")), submitted=True)
    own = done.filter(worker=OuterRef("pk"), queue__in=CHECKS[Queue.REVIEW])
    reviewers = User.objects.filter(
        ~Exists(own), may_review=True, is_active=True, works_for=OuterRef("clinic")
    )
    left = Dictation.objects.filter(~Exists(reviewers), state=State.REVIEWING).values("pk")
    for queue, state in ((Queue.TRANSCRIBE, State.TRANSCRIBING), (Queue.EDIT, State.EDITING)):
        staffed = Clinic.objects.filter(Q((f"workers__{NEEDS[queue]}", True)), workers__is_active=True)
        unstaffed = list(Clinic.objects.exclude(pk__in=staffed).values_list("pk", flat=True))
        left = left.union(Dictation.objects.filter(clinic__in=unstaffed, state=state).values("pk"), all=True)
    return left
