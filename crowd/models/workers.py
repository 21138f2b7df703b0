from django.db import models

from records.models import User
from records.models.append_only import AppendOnly


class Agreement(AppendOnly):
    """One version of the confidentiality agreement. The highest is in force."""

    version = models.PositiveIntegerField(primary_key=True)
    text = models.TextField(max_length=50_000)
    published_at = models.DateTimeField(auto_now_add=True)


class Acceptance(AppendOnly):
    agreement = models.ForeignKey(Agreement, models.PROTECT, related_name="acceptances")
    worker = models.ForeignKey("records.User", models.PROTECT, related_name="acceptances")
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["worker", "agreement"], name="accepted_once")]


class Preferences(models.Model):
    """Kept on the server, so that they follow a worker from one computer to the next."""

    user = models.OneToOneField("records.User", models.CASCADE, related_name="+")
    # Keys, pedals, speed and the like. Only the editor reads them.
    editor = models.JSONField(default=dict)
    expansions = models.JSONField(default=dict)

    @classmethod
    def of(cls, user: User) -> "Preferences":
        return cls.objects.filter(user=user).first() or cls(user=user)
