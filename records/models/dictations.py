import uuid
from typing import TYPE_CHECKING, Self

from django.db import models
from django.db.models import Q
from django.utils import timezone

if TYPE_CHECKING:
    from records.models.revisions import Revision
    from records.models.users import User


class State(models.TextChoices):
    DRAFTING = "drafting"
    FAILED = "failed"
    TRANSCRIBING = "transcribing"
    EDITING = "editing"
    REVIEWING = "reviewing"
    HELD = "held"
    DELIVERED = "delivered"
    SIGNED = "signed"
    CANCELLED = "cancelled"
    SPLIT = "split"


class Genre(models.TextChoices):
    DICTATION = "dictation"
    CONSULTATION = "consultation"


class WorkType(models.TextChoices):
    NOTE = "note", "Clinic note"
    LETTER = "letter"
    HISTORY = "history", "History and physical"
    OPERATION = "operation", "Operative note"
    DISCHARGE = "discharge", "Discharge summary"
    IMAGING = "imaging", "Imaging report"
    CONSULTATION = "consultation", "Recorded consultation"


class DictationQuerySet(models.QuerySet["Dictation"]):
    def visible_to(self, user: "User") -> Self:
        """Workers see none this way: they reach a dictation only through a job that they hold."""
        if user.is_admin:
            return self
        return self.filter(clinic=user.clinic_id) if user.clinic_id else self.none()

    def of_genre(self, genre: str) -> Self:
        consultation = Q(work_type=WorkType.CONSULTATION)
        return self.filter(consultation if genre == Genre.CONSULTATION else ~consultation)


class Dictation(models.Model):
    public_id = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    clinic = models.ForeignKey("records.Clinic", models.PROTECT, related_name="dictations")
    author = models.ForeignKey(
        "records.Author", models.PROTECT, null=True, blank=True, related_name="dictations"
    )
    patient_name = models.CharField(max_length=200, blank=True)
    birth_date = models.DateField("Date of birth", null=True, blank=True)
    record_number = models.CharField(max_length=64, blank=True)
    service_date = models.DateField("Date of service", null=True, blank=True)
    work_type = models.CharField(max_length=16, choices=WorkType, default=WorkType.NOTE)
    stat = models.BooleanField("STAT", default=False)

    state = models.CharField(max_length=16, choices=State, default=State.DRAFTING)
    state_since = models.DateTimeField(default=timezone.now)
    held_from = models.CharField(max_length=16, choices=State, blank=True)
    failure = models.CharField(max_length=300, blank=True)
    # Set by each change until the pipeline has followed it up, so that a lost message loses nothing.
    unsettled = models.BooleanField(default=False)
    # Its transcript is a reference at the gate, and waits for a second person to listen.
    second_listen = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField()
    delivered_at = models.DateTimeField(null=True, blank=True)

    file_name = models.CharField(max_length=255)
    checksum = models.CharField(max_length=64)
    duration = models.FloatField()
    audio = models.FileField(blank=True, max_length=200)
    playback = models.FileField(blank=True, max_length=200)
    peaks = models.FileField(blank=True, max_length=200)
    # Other engines' transcripts, by engine name.
    hypotheses = models.JSONField(default=dict, blank=True)
    # One patient's part of a recording that held several: it starts `offset` seconds into `source`.
    source = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="parts")
    offset = models.FloatField(null=True, blank=True)

    # The machine's lease while it drafts.
    heard = models.BooleanField(default=False)
    attempts = models.PositiveIntegerField(default=0)
    busy_until = models.DateTimeField(default=timezone.now)

    objects = DictationQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["clinic", "-created_at"]),
            models.Index(fields=["clinic", "checksum"]),
            models.Index(fields=["clinic", "state", "-id"]),
            models.Index(fields=["clinic", "state_since"]),
            models.Index(fields=["delivered_at"]),
            models.Index(fields=["state", "-stat", "due_at"]),
            models.Index(
                fields=["clinic", "id"],
                condition=Q(work_type=WorkType.CONSULTATION.value),
                name="consultations",
            ),
            models.Index(fields=["id"], condition=Q(unsettled=True), name="unsettled_dictations"),
        ]

    def __str__(self) -> str:
        """A short reference that people can quote without naming the patient."""
        return self.public_id.hex[:8].upper()

    @property
    def folder(self) -> str:
        """Every stored file of this dictation lies under this name, so that erasure misses none."""
        return f"dictations/{self.public_id}"

    @property
    def genre(self) -> Genre:
        return Genre.CONSULTATION if self.work_type == WorkType.CONSULTATION else Genre.DICTATION

    def latest(self, *kinds: str) -> "Revision | None":
        return self.revisions.filter(kind__in=kinds).order_by("pk").last()


class ScoreSlice(models.Model):
    """The acoustic scores of a stretch of audio. Recognition resumes from the last one stored."""

    dictation = models.ForeignKey(Dictation, models.CASCADE, related_name="score_slices")
    start = models.FloatField()
    end = models.FloatField()
    file = models.FileField(max_length=200)
    # Seconds of work, or none for scores that were copied.
    took = models.FloatField(null=True, blank=True)

    class Meta:
        ordering = ["start"]
        constraints = [models.UniqueConstraint(fields=["dictation", "start"], name="audio_is_heard_once")]


class Question(models.Model):
    dictation = models.ForeignKey(Dictation, models.CASCADE, related_name="questions")
    asked_by = models.ForeignKey("records.User", models.PROTECT, related_name="+")
    text = models.TextField(max_length=2000)
    bad_audio = models.BooleanField(default=False)
    asked_at = models.DateTimeField(auto_now_add=True)
    answer = models.TextField(max_length=2000, blank=True)
    answered_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["pk"]
