from django.db import models
from django.utils import timezone


class Purge(models.Model):
    """A stored file or folder that must go. The row stays until it has, so that a crash cannot spare it."""

    name = models.CharField(max_length=200)
    due_at = models.DateTimeField(default=timezone.now)
