"""What is waiting, for the admin's board and a worker's queues."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from crowd.models import Job, Policy, Queue
from crowd.qualifications import CHECKS, jobs_for, queues_of
from records.models import Dictation, State, User
from records.workflow import UNDER_WAY

# Beyond this a worker's page says "999+", and so stays as quick with a long queue as with a short one.
MOST_COUNTED = 999


@dataclass(frozen=True)
class Offer:
    queue: Queue
    waiting: int
    stat: int
    next_due: datetime | None
    why_empty: str


def offers_to(user: User) -> list[Offer]:
    offers = []
    for queue in queues_of(user):
        rows = list(
            jobs_for(user, queue).waiting().by_urgency().values_list("stat", "due_at")[: MOST_COUNTED + 1]
        )
        if rows:
            offers.append(Offer(queue, len(rows), sum(stat for stat, _ in rows), rows[0][1], ""))
        elif queue != Queue.LISTEN:
            offers.append(Offer(queue, 0, 0, None, why_empty(user, queue)))
    return offers


def why_empty(user: User, queue: Queue) -> str:
    clinics = Q() if user.is_admin else Q(clinic__in=user.works_for.all())
    if not user.is_admin and not user.works_for.exists():
        return "You are not qualified for any clinic yet. An admin can add one."
    everyones = Job.objects.filter(queue=queue, gold=False)
    if queue in CHECKS and everyones.filter(clinics).waiting().exists():
        return "What is waiting is your own work, which someone else must check."
    earlier = {Queue.TRANSCRIBE: State.DRAFTING, Queue.EDIT: State.TRANSCRIBING, Queue.REVIEW: State.EDITING}[
        queue
    ]
    reasons = [
        (everyones.filter(clinics).leased(), "Every job in this queue is in someone's hands."),
        (
            Dictation.objects.filter(clinics, state=earlier),
            f"More may come: some dictations are still {earlier}.",
        ),
        (
            Dictation.objects.filter(clinics, state=State.HELD),
            "What is left is waiting for a clinic's answer.",
        ),
        (everyones.waiting(), "What is waiting belongs to clinics that you do not work for."),
    ]
    return next((reason for rows, reason in reasons if rows.exists()), "Your clinics have sent nothing new.")


def tally() -> Counter[tuple[str, bool]]:
    """How many unfinished dictations there are, by state and STAT. It reads one index and no rows."""
    unfinished = Dictation.objects.filter(state__in=[*UNDER_WAY, State.HELD])
    counted = unfinished.values_list("state", "stat").annotate(count=Count("*"))
    return Counter({(state, stat): count for state, stat, count in counted})


def stat_at_risk() -> QuerySet[Dictation]:
    soon = timezone.now() + timedelta(minutes=Policy.current().warning_minutes)
    # `stat=True` becomes a bare column in SQL, which SQLite does not look up in an index.
    return Dictation.objects.filter(state__in=UNDER_WAY, stat__in=[True], due_at__lt=soon).order_by("due_at")
