"""Opens jobs, and leases them to workers. Locks are taken in the order: worker, dictation, job."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from crowd import gold, statements
from crowd.agreements import has_accepted
from crowd.models import Job, Queue, Turn
from crowd.models.jobs import JobQuerySet
from crowd.qualifications import jobs_for, may_do, queues_of
from records import audit
from records.models import Dictation, State, User
from records.reports import NOTE_WAIT, note_takes_time
from records.workflow import WITH_THE_CLINIC, Refused, lock

LEASE = timedelta(minutes=5)
# How long an assigned job waits for its worker before the queue has it again.
RESERVATION = {True: timedelta(minutes=10), False: timedelta(hours=1)}
# A worker who held a job so lately is taken to be at work still.
AT_WORK = timedelta(minutes=10)
QUEUE_OF: dict[str, Queue] = {
    State.TRANSCRIBING: Queue.TRANSCRIBE,
    State.EDITING: Queue.EDIT,
    State.REVIEWING: Queue.REVIEW,
}


class LeaseLost(Refused):
    def __init__(self) -> None:
        super().__init__("This job is no longer yours.")


def queue_wanted(dictation: Dictation) -> Queue | None:
    if dictation.second_listen and dictation.playback and dictation.state in WITH_THE_CLINIC:
        return Queue.LISTEN
    return QUEUE_OF.get(dictation.state)


@transaction.atomic(savepoint=False)
def follow(dictation: Dictation) -> Job | None:
    """Makes the dictation's jobs match its state, and returns the open one. The caller has locked it.

    A job that is already right is not written, since a claim skips any row that is locked.
    """
    queue = queue_wanted(dictation)
    jobs = list(dictation.jobs.filter(gold=False).defer("work").order_by("pk"))
    for job in jobs:
        if not job.ended_at and job.queue != queue:
            end(job)
    if dictation.state == State.CANCELLED:
        statements.record_cancellation(dictation)
    if not queue:
        return None
    # A job that ended unsubmitted, as on a question to the clinic, comes back with its saved work.
    if jobs and jobs[-1].queue == queue and not jobs[-1].submitted:
        job = jobs[-1]
    else:
        job = Job(dictation=dictation, queue=queue, clinic_id=dictation.clinic_id)
        if queue == Queue.EDIT and jobs and jobs[-1].queue == Queue.TRANSCRIBE and note_takes_time(dictation):
            job.lease_until = timezone.now() + NOTE_WAIT
    begun = job if job.ended_at else None
    if not jobs and dictation.source_id:
        begun = Job.objects.filter(dictation=dictation.source_id, gold=False).defer("work").last()
    wanted = (dictation.stat and queue != Queue.LISTEN, dictation.due_at, None)
    if (job.stat, job.due_at, job.ended_at) != wanted:
        job.stat, job.due_at, job.ended_at = wanted
        job.save(update_fields=["stat", "due_at", "ended_at"] if job.pk else None)
    if begun and begun.worker:
        _keep_for(begun.worker, job)
    return job


def _keep_for(worker: User, job: Job) -> None:
    """Whoever submits a job is paid for it, so one who asked or split gets it back, if they are at work."""
    lately = worker.jobs.filter(ended_at__gt=timezone.now() - AT_WORK)
    at_work = worker.jobs.leased().exists() or lately.exists()
    if at_work and not job.stat and may_do(worker, job):
        lease(job, worker, actor=None, length=RESERVATION[False])


@transaction.atomic
def claim(worker: User, queue: str = "") -> Job | None:
    """The job that the worker already has, or else the most urgent that they may do."""
    # Locked so that two tabs, or a double click, take one job and not two.
    worker = User.objects.select_for_update(no_key=True).get(pk=worker.pk)
    if not has_accepted(worker):
        raise Refused("Accept the confidentiality agreement first.")
    for job in worker.jobs.open().select_for_update(no_key=True).by_urgency():
        if queue in ("", job.queue) and may_do(worker, job):
            return lease(job, worker, actor=worker)

    offers = [
        jobs_for(worker, each).waiting().by_urgency() for each in queues_of(worker) if queue in ("", each)
    ]
    passed = Exists(Turn.objects.filter(job=OuterRef("pk"), worker=worker, passed=True))
    for wanted in (~passed, passed):
        for jobs in _most_urgent_first([jobs.filter(wanted) for jobs in offers]):
            free = jobs.select_related("dictation").select_for_update(
                of=["self"], no_key=True, skip_locked=True
            )
            if found := free.first():
                return lease(gold.in_place_of(found, worker) or found, worker, actor=worker)
    return None


def _most_urgent_first(queues: list[JobQuerySet]) -> list[JobQuerySet]:
    """Looks at each queue's head without locking it, since other claims would skip a locked job."""
    if len(queues) < 2:
        return queues
    ranked = {}
    for jobs in queues:
        for queue, stat, due_at in jobs.values_list("queue", "stat", "due_at")[:1]:
            ranked[queue == Queue.LISTEN, not stat, due_at, queue] = jobs
    return [ranked[rank] for rank in sorted(ranked)]


def lease(job: Job, worker: User, *, actor: User | None, length: timedelta = LEASE) -> Job:
    """The caller has locked the job."""
    if job.worker_id != worker.pk or not job.is_leased:
        Turn.objects.bulk_create([Turn(job=job, worker=worker)], ignore_conflicts=True)
        action = "job.claimed" if actor == worker else "job.assigned"
        audit.record(
            action, actor=actor, subject=job.dictation, queue=job.queue, worker=str(worker.public_id)
        )
    job.worker, job.lease_until = worker, timezone.now() + length
    job.save(update_fields=["worker", "lease_until"])
    return job


def lock_job(job: Job) -> Job:
    dictation = lock(job.dictation)
    job.refresh_from_db(from_queryset=Job.objects.select_for_update(no_key=True))
    job.dictation = dictation
    return job


def is_theirs(job: Job, worker: User) -> bool:
    """True as well of a lapsed lease that nobody else has taken, so that a dropped line costs nothing."""
    current = job.gold or queue_wanted(job.dictation) == job.queue
    return job.worker_id == worker.pk and not job.ended_at and current and may_do(worker, job)


@transaction.atomic(savepoint=False)
def renew(job: Job, worker: User) -> bool:
    """Locks the job until the caller's transaction ends, and says whether it is still this worker's."""
    if theirs := is_theirs(lock_job(job), worker):
        lease(job, worker, actor=worker)
    return theirs


def hold(job: Job, worker: User) -> None:
    if not renew(job, worker):
        raise LeaseLost


def end(job: Job, **outcome: object) -> None:
    now = timezone.now()
    fields = {"ended_at": now, "lease_until": now, **outcome}
    for name, value in fields.items():
        setattr(job, name, value)
    job.save(update_fields=fields)


@transaction.atomic
def assign(job: Job, worker: User, *, actor: User, if_waiting: bool = False) -> None:
    """Takes the job from whoever has it. Their saved work goes with it."""
    if lock_job(job).ended_at or job.gold:
        raise Refused("This job has already ended.")
    if if_waiting and job.is_leased and job.worker != worker:
        raise Refused(f"{job.worker} has just taken this job.")
    if not may_do(worker, job):
        raise Refused(f"{worker} is not qualified for this job, or would be checking their own work.")
    lease(job, worker, actor=actor, length=RESERVATION[job.stat])


@transaction.atomic
def release(job: Job, *, actor: User | None) -> None:
    """Puts the job back in its queue, with the work saved so far."""
    if lock_job(job).ended_at or not job.worker_id:
        return
    if actor and actor.pk == job.worker_id:
        job.turns.filter(worker=actor).update(passed=True)
    job.worker, job.lease_until = None, timezone.now()
    job.ended_at = job.lease_until if job.gold else None
    job.save()
    audit.record("job.released", actor=actor, subject=job.dictation, queue=job.queue)
