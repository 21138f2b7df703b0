from django.db import models
from django.utils import timezone

from records.models.append_only import AppendOnly


class AuditEvent(AppendOnly):
    """Who did what. It names its subject by id alone, so it outlives erasure and holds no patient text."""

    at = models.DateTimeField(default=timezone.now)
    action = models.CharField(max_length=64)
    actor = models.ForeignKey("records.User", models.PROTECT, null=True, blank=True, related_name="+")
    clinic = models.ForeignKey("records.Clinic", models.PROTECT, null=True, blank=True, related_name="+")
    subject = models.CharField(max_length=64, blank=True, db_index=True)
    detail = models.JSONField(default=dict, blank=True)

    class Meta:
        ordering = ["-pk"]
        indexes = [models.Index(fields=["action", "id"], name="events_by_action")]


class AuditSeal(AppendOnly):
    position = models.PositiveBigIntegerField(primary_key=True)
    event = models.OneToOneField(AuditEvent, models.PROTECT, related_name="seal")
    digest = models.CharField(max_length=64)

    class Meta:
        ordering = ["position"]
