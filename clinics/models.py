import base64
import secrets
import uuid

from django.db import models
from django.db.models import Q
from django.utils import timezone


class ApiKey(models.Model):
    """Only the key's hash is kept. Its first characters name it in lists and in the audit log."""

    public_id = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    clinic = models.ForeignKey("records.Clinic", models.PROTECT, related_name="api_keys")
    name = models.CharField(max_length=100)
    prefix = models.CharField(max_length=16)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True, blank=True)
    # The last minute in which it was used, and how often.
    minute = models.DateTimeField(null=True, blank=True)
    requests = models.PositiveIntegerField(default=0)


class Receipt(models.Model):
    """What an upload's idempotency key stands for. It is hashed, since a caller may put anything in it."""

    clinic = models.ForeignKey("records.Clinic", models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64)
    checksum = models.CharField(max_length=64)
    dictation = models.ForeignKey("records.Dictation", models.CASCADE, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["clinic", "digest"], name="one_upload_to_a_key")]


class AllowedHost(models.Model):
    """An admin's exception to the address rule, for one clinic."""

    clinic = models.ForeignKey("records.Clinic", models.CASCADE, related_name="allowed_hosts")
    host = models.CharField(max_length=253, help_text="A name or an IP address, as the clinic will write it.")
    port = models.PositiveIntegerField(null=True, blank=True)


class Channel(models.TextChoices):
    WEBHOOK = "webhook"
    FHIR = "fhir", "FHIR R4"
    HL7 = "hl7", "HL7 v2"
    EMAIL = "email", "Email notices"


def signing_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


class Destination(models.Model):
    public_id = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    clinic = models.ForeignKey("records.Clinic", models.PROTECT, related_name="destinations")
    channel = models.CharField(max_length=16, choices=Channel)
    address = models.CharField(max_length=500, blank=True)
    # Signs a webhook, or is a FHIR server's bearer token.
    secret = models.CharField(max_length=4000, blank=True)
    application = models.CharField("Receiving application", max_length=100, blank=True, help_text="MSH-5.")
    facility = models.CharField("Receiving facility", max_length=100, blank=True, help_text="MSH-6.")
    identifier_system = models.CharField("Issuer of record numbers", max_length=200, blank=True)
    signed_only = models.BooleanField("Send a report only once it is signed", default=False)
    active = models.BooleanField("Switched on", default=True, help_text="While it is off, its messages wait.")
    # A removed destination gets nothing new, except the retraction of a report that it holds.
    removed = models.BooleanField(default=False)
    # One sender at a time, so that messages cannot overtake each other.
    busy_until = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["clinic"], condition=Q(channel="email"), name="one_email_destination"
            )
        ]

    def __str__(self) -> str:
        return self.get_channel_display()


class Event(models.TextChoices):
    READY = "report.ready", "Report ready to sign"
    SIGNED = "report.signed", "Report signed"
    ADDENDUM = "report.addendum", "Addendum"
    RETRACTED = "report.retracted", "Report retracted"
    HELD = "dictation.held", "Question for the clinic"
    FAILED = "dictation.failed", "Recording could not be drafted"
    CANCELLED = "dictation.cancelled", "Dictation cancelled"
    SPLIT = "dictation.split", "Recording split by patient"


class Progress(models.TextChoices):
    WAITING = "waiting"
    DELIVERED = "delivered"
    DROPPED = "dropped"


class Message(models.Model):
    """One event for one destination. Its text is read from the revision at sending, so the log holds none."""

    public_id = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    destination = models.ForeignKey(Destination, models.PROTECT, related_name="messages")
    event = models.CharField(max_length=32, choices=Event)
    # Tells this event from others of its kind, so that following a dictation twice queues it once.
    cause = models.CharField(max_length=80)
    dictation = models.ForeignKey("records.Dictation", models.SET_NULL, null=True, related_name="messages")
    revision = models.ForeignKey("records.Revision", models.SET_NULL, null=True, related_name="+")
    # These ids outlive erasure: the dictation's, the filed document's, and for an addendum its report's.
    subject = models.UUIDField(db_index=True)
    document = models.UUIDField(null=True)
    parent = models.UUIDField(null=True)

    progress = models.CharField(max_length=16, choices=Progress, default=Progress.WAITING)
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveIntegerField(default=0)
    tried_at = models.DateTimeField(null=True)
    outcome = models.CharField(max_length=300, blank=True)
    # True after a timeout too: a receiver may have filed what it never confirmed.
    may_have_arrived = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["destination", "subject", "event", "cause"], name="told_once")
        ]
        indexes = [
            models.Index(
                fields=["destination", "due_at"], condition=Q(progress="waiting"), name="waiting_messages"
            )
        ]

    @property
    def reference(self) -> str:
        return self.subject.hex[:8].upper()
