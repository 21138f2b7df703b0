"""One-time links that set a password, and so need no mail server."""

from allauth.mfa.models import Authenticator
from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.db import transaction
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from records import audit
from records.models import Author, Role, User


@transaction.atomic
def enrol(person: User, *, actor: User | None) -> None:
    """Stores someone who cannot sign in until they follow their link. A clinician also becomes an author."""
    person.set_unusable_password()
    person.save()
    if person.clinic and person.role == Role.CLINICIAN:
        author, _ = Author.objects.get_or_create(
            clinic=person.clinic, name__iexact=person.name, defaults={"name": person.name}
        )
        if author.user is None:
            author.user = person
            author.save()
    audit.record("user.invited", actor=actor, subject=person, role=person.role)


@transaction.atomic
def reset_sign_in(person: User, *, actor: User | None) -> None:
    """Signs them out, and clears their password and second factor, so that they need a new link."""
    person.set_unusable_password()
    person.save()
    Authenticator.objects.filter(user=person).delete()
    audit.record("user.sign_in_reset", actor=actor, subject=person)


def invitation_link(person: User) -> str:
    """Dies once the password is set, or after a week."""
    return settings.SITE_URL + reverse(
        "records:join", args=[person.public_id, default_token_generator.make_token(person)]
    )


def setup_link() -> str | None:
    """The link that makes the first admin, for as long as there is none."""
    if User.objects.filter(role=Role.ADMIN).exists():
        return None
    return settings.SITE_URL + reverse("records:setup", args=[_setup_token()])


def opens_setup(token: str) -> bool:
    return constant_time_compare(token, _setup_token()) and setup_link() is not None


def _setup_token() -> str:
    return salted_hmac("records.setup", "first admin", algorithm="sha256").hexdigest()[:32]
