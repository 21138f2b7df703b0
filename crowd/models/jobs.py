import uuid
from typing import Self

from django.db import models
from django.db.models import Q
from django.utils import timezone

from records.models import User


class Queue(models.TextChoices):
    TRANSCRIBE = "transcribe", "Crowd-T"
    EDIT = "edit", "Crowd-R"
    REVIEW = "review", "Review"
    LISTEN = "listen", "Second listen"


class JobQuerySet(models.QuerySet["Job"]):
    def open(self) -> Self:
        return self.filter(ended_at=None)

    def waiting(self) -> Self:
        return self.open().filter(lease_until__lte=timezone.now(), gold=False)

    def leased(self) -> Self:
        return self.open().filter(worker__isnull=False, lease_until__gt=timezone.now())

    def by_urgency(self) -> Self:
        return self.order_by("-stat", "due_at", "pk")


class Job(models.Model):
    """One dictation's turn in one queue. Until it ends it is either waiting or leased, by the clock alone."""

    public_id = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    dictation = models.ForeignKey("records.Dictation", models.CASCADE, related_name="jobs")
    queue = models.CharField(max_length=16, choices=Queue)
    # A test with a known answer, made for one worker. It never changes its dictation.
    gold = models.BooleanField(default=False)
    # Why it is being reviewed, or what the reviewer who sent it back wrote.
    note = models.TextField(blank=True)

    # Copied from the dictation, so that a claim reads one index.
    clinic = models.ForeignKey("records.Clinic", models.PROTECT, related_name="+", db_index=False)
    stat = models.BooleanField()
    due_at = models.DateTimeField()

    worker = models.ForeignKey(
        "records.User", models.PROTECT, null=True, blank=True, related_name="jobs", db_index=False
    )
    lease_until = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True, blank=True)
    submitted = models.BooleanField(default=False)

    # A crowd.work.Work, as last saved or as submitted, and the browser tab that saved it.
    work = models.JSONField(default=dict, blank=True)
    version = models.PositiveIntegerField(default=0)
    tab = models.CharField(max_length=40, blank=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(
                fields=["queue", "-stat", "due_at", "id"], condition=Q(ended_at=None), name="open_jobs"
            ),
            # Both leave out jobs with no worker, or SQLite would judge them useless once the queue is long.
            models.Index(
                fields=["worker", "ended_at"], condition=Q(worker__isnull=False), name="jobs_by_worker"
            ),
            models.Index(
                fields=["worker"], condition=Q(worker__isnull=False, ended_at=None), name="jobs_in_hand"
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["dictation"], condition=Q(ended_at=None, gold=False), name="one_open_job"
            )
        ]

    def __str__(self) -> str:
        return f"{self.get_queue_display()} job {self.dictation}"

    @property
    def makes_report(self) -> bool:
        return self.queue in (Queue.EDIT, Queue.REVIEW)

    def was_submitted_by(self, worker: User) -> bool:
        return self.submitted and self.worker_id == worker.pk

    @property
    def is_leased(self) -> bool:
        return bool(self.worker_id) and not self.ended_at and self.lease_until > timezone.now()


class Turn(models.Model):
    """That a worker was given a job, and what they spent on it."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="turns")
    worker = models.ForeignKey("records.User", models.PROTECT, related_name="+")
    active_seconds = models.FloatField(default=0)
    # The stretches of audio played, as [start, end] in seconds.
    played = models.JSONField(default=list)
    # They gave it back, so the queue offers them other work first.
    passed = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["worker", "job"], condition=Q(passed=True), name="passed_turns")]
        constraints = [models.UniqueConstraint(fields=["job", "worker"], name="one_turn_to_a_worker")]


class KeptText(models.Model):
    """Work that could not be saved without overwriting other work. It waits for an admin."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="kept_texts")
    worker = models.ForeignKey("records.User", models.PROTECT, related_name="+")
    tab = models.CharField(max_length=64)
    work = models.JSONField()
    reason = models.CharField(max_length=100)
    saved_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["job", "worker", "tab"], name="one_kept_text_to_a_tab")
        ]


class StatAlert(models.Model):
    """That the admins have been told of this dictation's deadline."""

    dictation = models.OneToOneField("records.Dictation", models.CASCADE, related_name="stat_alert")
