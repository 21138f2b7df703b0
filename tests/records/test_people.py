import re
from datetime import timedelta

import pytest
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from django.contrib.sessions.models import Session
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from factories import PASSWORD, make_admin, make_clinic, make_clinician, make_staff, make_worker
from records.invitations import setup_link
from records.models import Role, User

pytestmark = pytest.mark.django_db


def signed_in(client):
    return client.get(reverse("account_change_password")).status_code == 200


def sign_in(client, user, password=PASSWORD):
    return client.post(reverse("account_login"), {"login": user.email.upper(), "password": password})


def test_the_setup_link_makes_one_admin_and_dies(client):
    link = setup_link()
    assert client.get(reverse("records:setup", args=["0" * 32])).status_code == 404
    client.post(link, {"name": "First", "email": "First@Example.org", "password": PASSWORD})
    assert User.objects.get(email="first@example.org").is_admin
    assert signed_in(client)
    assert Client().get(link).status_code == 404
    assert setup_link() is None


def test_an_invitation_link_works_once(client):
    clinic = make_clinic()
    client.force_login(make_staff(clinic))
    person = {"name": "Dr Fictional", "email": "dr@example.org", "role": Role.CLINICIAN}
    page = client.post(reverse("records:invite_to_clinic", args=[clinic.public_id]), person, follow=True)
    link, guest = re.search(r'value="(http[^"]+/join/[^"]+)"', page.text)[1], Client()
    assert "too short" in guest.post(link, {"password": "short"}).text
    guest.post(link, {"password": PASSWORD})
    assert signed_in(guest)
    assert Client().get(link).status_code == 404
    assert clinic.authors.get().user.email == "dr@example.org"


def test_staff_can_neither_make_an_admin_nor_take_over_a_clinician(client):
    clinic = make_clinic()
    clinician = make_clinician(clinic)
    client.force_login(make_staff(clinic))
    invited = {"name": "X", "email": "x@example.org", "role": Role.ADMIN}
    client.post(reverse("records:invite_to_clinic", args=[clinic.public_id]), invited)
    page = reverse("records:person", args=[clinician.public_id])
    assert "/join/" not in client.get(page).text
    client.post(page, invited | {"is_active": "on"})
    assert not User.objects.filter(email="x@example.org").exists()


def test_only_an_admin_sees_the_link_of_a_clinician_whose_sign_in_was_reset(client):
    clinic = make_clinic()
    clinician = make_clinician(clinic)
    client.force_login(clinician)
    client.force_login(make_admin())
    reset = reverse("records:reset_sign_in", args=[clinician.public_id])
    assert client.post(reset, follow=True).context["link"]
    client.force_login(make_staff(clinic))
    page = client.get(reverse("records:person", args=[clinician.public_id]))
    assert not page.context["link"]
    assert page.context["form"].fields["email"].disabled


def test_two_clinicians_cannot_sign_under_one_name(client):
    clinic = make_clinic()
    client.force_login(make_staff(clinic))
    for email, name in (("a@example.org", "Dr Fictional"), ("b@example.org", "DR FICTIONAL")):
        invited = {"name": name, "email": email, "role": Role.CLINICIAN}
        page = client.post(reverse("records:invite_to_clinic", args=[clinic.public_id]), invited)
    assert "already signs" in page.text
    assert [user.email for user in clinic.people.filter(role=Role.CLINICIAN)] == ["a@example.org"]


def test_deactivation_ends_a_session_at_once(client):
    worker = make_worker()
    sign_in(client, worker)
    assert signed_in(client)
    User.objects.update(is_active=False)
    assert not signed_in(client)


def test_an_idle_session_ends(client):
    sign_in(client, make_worker())
    assert Session.objects.get().expire_date < timezone.now() + timedelta(minutes=31)
    Session.objects.update(expire_date=timezone.now())
    assert not signed_in(client)


def test_wrong_passwords_lock_the_account_for_a_while(client):
    worker = make_worker()
    for _ in range(5):
        sign_in(client, worker, "a wrong guess")
    assert "Too many failed" in sign_in(client, worker).text
    assert not signed_in(client)


def test_a_forgotten_password_is_reset_by_mail(client, mailoutbox):
    worker, new = make_worker(), "another long phrase"
    client.post(reverse("account_reset_password"), {"email": worker.email})
    form = client.get(re.search(r"http\S+", mailoutbox[0].body)[0]).url
    client.post(form, {"password1": new, "password2": new})
    sign_in(client, worker, new)
    assert signed_in(client)


def test_nobody_can_sign_up(client):
    client.post(reverse("account_signup"), {"email": "x@example.org", "password1": PASSWORD})
    assert not User.objects.exists()


def test_beyond_loopback_an_admin_needs_a_second_factor(client, settings):
    settings.BEYOND_LOOPBACK = True
    admin = make_admin()
    sign_in(client, admin)
    assert client.get(reverse("records:people")).url == reverse("mfa_activate_totp")
    client.post(reverse("account_reauthenticate"), {"password": PASSWORD})
    assert client.get(reverse("mfa_activate_totp")).status_code == 200
    TOTP.activate(admin, generate_totp_secret())
    assert client.get(reverse("records:people")).status_code == 200
    other = Client()
    assert other.get(sign_in(other, admin).url).resolver_match.url_name == "mfa_authenticate"
    assert not signed_in(other)
