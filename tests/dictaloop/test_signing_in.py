import re
import time

import pytest
from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value
from playwright.sync_api import expect

from browsing import fill, press
from factories import PASSWORD, make_admin
from installs import dictaloop_in


@pytest.mark.browser
def test_an_admin_sets_up_a_second_factor_and_gets_in_without_their_phone(
    live_server, settings, new_page, accessibility_faults
):
    settings.BEYOND_LOOPBACK = True
    admin, page = make_admin(), new_page(base_url=live_server.url, color_scheme="dark")

    def sign_in():
        page.context.clear_cookies()
        page.goto("/")
        fill(page, Email=admin.email, Password=PASSWORD)
        press(page, "Sign in")

    sign_in()
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Confirm")
    expect(page.get_by_alt_text("QR code")).to_have_css("background-color", "rgb(255, 255, 255)")
    assert not accessibility_faults(page)
    key = page.get_by_label("type in this key").input_value()
    page.get_by_label("Authenticator code").fill(format_hotp_value(hotp_value(key, int(time.time()) // 30)))
    press(page, "Activate")
    code = page.locator("pre").inner_text().split()[0]
    press(page, "I have saved them", "link")
    expect(page.get_by_role("link", name="Add a clinic")).to_be_visible()
    sign_in()
    fill(page, Code=code)
    press(page, "Sign in")
    expect(page.get_by_role("link", name="Add a clinic")).to_be_visible()


@pytest.mark.django_db
def test_with_no_mail_server_nobody_is_promised_a_mail(client):
    assert "sends no mail" in client.get("/accounts/password/reset/").text


@pytest.mark.django_db
def test_an_unknown_host_name_points_to_its_setting(client):
    assert "DICTALOOP_URL" in client.get("/", headers={"Host": "elsewhere.example"}).text


def test_the_operator_can_let_the_only_admin_back_in(tmp_path):
    assert "no data yet" in dictaloop_in(tmp_path, "reset", "ann@example.org").stderr
    script = """
from dictaloop.install import migrate
migrate()
User.objects.create(email="ann@example.org", role="admin").authenticator_set.create(type="totp", data={})
"""
    dictaloop_in(tmp_path, "shell", "-c", script)
    link = dictaloop_in(tmp_path, "reset", "Ann@example.org").stdout
    assert re.fullmatch(r"http://127.0.0.1:8000/join/\S+\n", link)
    count = dictaloop_in(tmp_path, "shell", "-v0", "-c", "print(Authenticator.objects.count())")
    assert count.stdout == "0\n"
