import logging
from collections.abc import Iterable
from smtplib import SMTPRecipientsRefused

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.core.mail.backends.base import BaseEmailBackend

from records.models import Role, User

logger = logging.getLogger(__name__)


def notify(people: Iterable[User], subject: str, path: str) -> bool:
    """Mails a line and a link, which must name no patient. False means that it is worth trying again."""
    subject = " ".join(subject.split())
    body = f"{subject}\n\n{settings.SITE_URL}{path}\n"
    try:
        with get_connection() as server:
            taken = [_send(server, person, f"Dictaloop: {subject}", body) for person in people]
    except OSError:
        logger.exception("The mail server did not take a notice")
        return False
    return any(taken) or not taken


def _send(server: BaseEmailBackend, person: User, subject: str, body: str) -> bool:
    """An address that is refused for good holds up nobody else's mail."""
    try:
        server.send_messages([EmailMessage(subject, body, to=[person.email])])
    except SMTPRecipientsRefused as refusal:
        if any(code < 500 for code, _ in refusal.recipients.values()):
            raise
        logger.warning("The mail server refuses the address of user %d", person.pk)
        return False
    return True


def notify_admins(subject: str, path: str) -> bool:
    return notify(User.objects.filter(role=Role.ADMIN, is_active=True), subject, path)
