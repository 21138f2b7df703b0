from celery import shared_task
from django.urls import reverse

from records import audit, seals
from records.notices import notify_admins


@shared_task
def check_audit_log() -> None:
    """A fault is mailed too, since whoever can change the log can also write a verdict into it."""
    fault = seals.find_tampering()
    audit.record("audit.checked", actor=None, fault=fault)
    if fault:
        notify_admins(f"The audit log has been tampered with. {fault}", reverse("records:audit_log"))
