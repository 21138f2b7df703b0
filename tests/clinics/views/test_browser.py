from datetime import date

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from browsing import press
from clinics_factories import AWKWARD, make_report
from factories import PASSWORD, write_tone
from records import workflow
from records.invitations import enrol, invitation_link
from records.models import Dictation, Kind, Role, State, User

pytestmark = pytest.mark.browser


def test_from_invitation_to_a_signed_report(
    live_server, settings, clinic, new_page, accessibility_faults, tmp_path
):
    settings.SITE_URL = live_server.url
    enrol(
        doctor := User(name="Ada Okafor", email="ada@example.org", role=Role.CLINICIAN, clinic=clinic),
        actor=None,
    )
    page = new_page()
    page.goto(invitation_link(doctor))
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Send your first recording").click()

    texts = {
        "bad.wav": "These are words.",
        "one.whisper.json": '{"text": "Ankle edema."}',
        "day.csv": f"File;Name;DOB;STAT;Doctor\nONE;{AWKWARD};03/04/1960;x;\ntwo.wav;Sam;;;Nobody\n",
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    one, two = write_tone(tmp_path / "one.wav"), write_tone(tmp_path / "two.wav")
    page.get_by_label("Choose files").set_input_files([one, two, *(tmp_path / name for name in texts)])
    expect(page.get_by_text("“03/04/1960”, which comes first?")).to_be_visible()
    expect(page.get_by_role("button", name="Send")).to_be_disabled()
    page.get_by_role("button", name="The day").click()
    expect(page.get_by_role("form", name="two.wav")).to_contain_text("no author called “Nobody”")
    page.get_by_role("button", name="Record").click()
    expect(page.get_by_role("timer")).to_contain_text("0:0")
    page.wait_for_timeout(1500)
    page.get_by_role("button", name="Stop").click()
    page.get_by_role("form", name="Recorded at").get_by_label("Patient").fill("Spoken")
    assert not accessibility_faults(page)
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_text("2 of 4 sent. 2 not sent")).to_be_visible()
    expect(page.get_by_role("form", name="bad.wav").get_by_role("alert")).to_contain_text("audio")
    assert Dictation.objects.get(patient_name="Spoken").duration > 0.5
    for name in ("bad.wav", "two.wav"):
        page.get_by_role("form", name=name).get_by_role("button", name="Remove").click()
    page.get_by_label("Choose files").set_input_files(one)
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_text("Already sent as")).to_be_visible()

    dictation = Dictation.objects.get(stat=True)
    assert (dictation.birth_date, dictation.author.user) == (date(1960, 4, 3), doctor)
    assert dictation.hypotheses == {"whisper": "Ankle edema."}
    workflow.add_revision(dictation, kind=Kind.REPORT, text="PLAN: Furosemide ___ mg for [days] days.")
    for state in (State.TRANSCRIBING, State.EDITING, State.DELIVERED):
        workflow.move(dictation, state, actor=None)
    page.get_by_role("link", name="Go to the worklist").click()
    page.get_by_role("link", name="Ready to sign 1").click()
    assert not accessibility_faults(page)
    page.get_by_role("link", name=AWKWARD).click()

    page.get_by_role("button", name="Sign", exact=True).click()
    expect(page.get_by_label("Sign it with the blanks left open")).to_be_focused()
    assert not accessibility_faults(page)
    for filling in ("20", "five"):
        page.get_by_role("button", name="Go to the next blank").click()
        page.keyboard.type(filling)
    page.get_by_role("button", name="Sign", exact=True).click()
    expect(page.get_by_text("Signed by Ada Okafor")).to_be_visible()
    assert dictation.latest(Kind.SIGNED).text == "PLAN: Furosemide 20 mg for five days."
    page.get_by_text("Add an addendum").click()
    page.get_by_label("Addendum").fill("Potassium 4.0.")
    page.get_by_role("button", name="Sign the addendum").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download Text").click()
    assert "Potassium 4.0." in download.value.path().read_text()


def test_an_idle_sign_out_costs_the_author_nothing_that_they_typed(doctor, page_as):
    dictation, page = make_report(doctor), page_as(doctor)
    page.goto(address := f"/clinic/dictations/{dictation.public_id}/")
    page.get_by_label("Report", exact=True).fill("PLAN: Rest.")
    other_tab = page.context.new_page()
    other_tab.goto(address)
    Session.objects.all().delete()
    press(page, "Sign")
    expect(page.get_by_role("alert")).to_contain_text("You have been signed out")
    other_tab.evaluate("document.getElementById('report').submit()")
    other_tab.get_by_label("Email").fill(doctor.email)
    other_tab.get_by_label("Password").fill(PASSWORD)
    press(other_tab, "Sign in")
    expect(other_tab.get_by_label("Report", exact=True)).to_be_visible()
    press(page, "Sign")
    expect(page.get_by_text("Signed by Ada Okafor")).to_be_visible()
    assert dictation.latest(Kind.SIGNED).text == "PLAN: Rest."


def test_the_style_preview_is_live_and_the_api_page_needs_no_other_site(
    live_server, clinic, staff, page_as, accessibility_faults
):
    page, fetched = page_as(staff), []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto("/clinic/settings/style/")
    expect(page.locator("#preview")).to_contain_text("20 mg p.o. b.i.d.")
    page.get_by_label("Routes and frequencies").select_option("plain")
    page.get_by_label("Letterhead").fill(AWKWARD)
    expect(page.locator("#preview")).to_contain_text("20 mg by mouth twice daily")
    expect(page.locator("#letterhead")).to_have_text(AWKWARD)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved the style")).to_be_visible()
    clinic.refresh_from_db()
    assert clinic.style["frequencies"] == "plain"

    page.goto("/api/v1/docs/")
    expect(page.get_by_text("Send a recording")).to_be_visible()
    assert not accessibility_faults(page)
    page.get_by_text("Send a recording").click()
    expect(page.get_by_text("Idempotency-Key").first).to_be_visible()
    assert all(address.startswith((live_server.url, "data:")) for address in fetched)
