import uuid

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from cycles_factories import fill, finish, make_archive, sample_of, take_in, teach_mistakes
from factories import make_clinic, make_clinician, make_staff, make_worker
from installs import SAMPLES
from lm_training.cycles import charts, tasks
from lm_training.cycles.cycle import run_now
from lm_training.cycles.urls import urlpatterns
from records import files
from records.models import Author, Dictation
from records.releases import open_release

TABS = ["dashboard", "accuracy", "errors", "corrections", "sets", "corpus", "terms"]
ANY = {"pk": 1, "number": 1, "outlier": 1, "report": 1, "public_id": uuid.uuid4(), "example": "0" * 16}


def test_every_address_is_for_admins_alone(client, clinic):
    addresses = [
        reverse(f"cycles:{route.name}", kwargs={name: ANY[name] for name in route.pattern.regex.groupindex})
        for route in urlpatterns
        if route.name != "standing"
    ]
    assert {client.get(address).status_code for address in addresses} == {302}
    for user in (make_staff(clinic), make_clinician(clinic), make_worker(clinic, may_review=True)):
        client.force_login(user)
        assert {send(address).status_code for address in addresses for send in (client.get, client.post)} == {
            403
        }


def test_staff_see_how_far_their_own_clinic_has_come(client, clinic):
    fill(clinic)
    run_now(clinic)
    client.force_login(make_staff(clinic))
    assert "Release 1" in client.get(reverse("cycles:standing")).text
    client.force_login(make_staff(make_clinic()))
    assert "about 5 more corrected dictations" in client.get(reverse("cycles:standing")).text


@pytest.mark.parametrize("tab", TABS)
def test_pages_open_with_no_clinic_and_with_nonsense_in_the_address(as_admin, tab):
    assert as_admin.get(reverse(f"cycles:{tab}")).status_code == 200
    nonsense = dict.fromkeys(["clinic", "days", "by", "show", "page"], "9" * 30 + "\0")
    assert as_admin.get(reverse(f"cycles:{tab}"), nonsense).status_code == 200


def test_queries_do_not_grow_with_rows(as_admin, clinic):
    def count():
        author = Author.objects.create(clinic=clinic, name=f"Author {Author.objects.count()}")
        for split in ("train", "dev", "dev", "tune"):
            finish(clinic, split=split, author=author, worker=make_worker(clinic))
        make_archive(clinic, ["An old report of the knee."])
        run = run_now(clinic)
        with CaptureQueriesContext(connection) as queries:
            for address in [
                *(reverse(f"cycles:{tab}") + "?by=author" for tab in TABS),
                run.get_absolute_url(),
            ]:
                assert as_admin.get(address).status_code == 200
        return len(queries)

    count()
    assert count() >= count()


def test_releases_on_different_dev_sets_share_no_line(clinic, track):
    fill(clinic)
    run_now(clinic), run_now(clinic)
    finish(clinic, split="dev"), finish(clinic, split="dev")
    last = run_now(clinic)
    bands = charts.release_chart(list(track.runs.all()))["bands"]
    assert [(band["set"].version, len(band["marks"])) for band in bands] == [(1, 2), (2, 1)]
    assert (bands[1]["start"]["run"].against.number, last.live["recordings"]) == (2, 5)


def test_an_admin_mends_a_reference_unless_it_has_changed_meanwhile(as_admin, admin, clinic):
    dictation = finish(clinic, "pain in the left need", split="dev")
    take_in()
    address = reverse("cycles:sample", args=[dictation.public_id])
    assert "needs words" in as_admin.post(address, {"text": "...", "was": "pain in the left need"}).text
    as_admin.post(address, {"text": "pain in the left knee", "was": "pain in the left need"})
    assert "Someone else" in as_admin.post(address, {"text": "pane", "was": "pain in the left need"}).text
    mended = sample_of(dictation)
    assert (mended.transcript, mended.listened_twice) == ("pain in the left knee", True)
    assert dictation.latest("transcript").author == admin


def test_a_standards_reference_is_not_overwritten_from_a_stale_page(as_admin, track):
    standard = track.standards.create(name="one", checksum="1", transcript="left need", words=2)
    address = reverse("cycles:standard", args=[standard.public_id])
    as_admin.post(address, {"text": "left knee", "was": "left need"})
    assert "Someone else" in as_admin.post(address, {"text": "left neat", "was": "left need"}).text
    assert track.standards.get().transcript == "left knee"


def test_a_vetoed_example_is_gone_from_the_next_release_until_it_is_allowed(as_admin, clinic, track):
    def bank():
        return {example.id: example for example in open_release(run_now(clinic).release).corrections.examples}

    fill(clinic)
    vetoed, example = bank().popitem()
    assert example.passage in as_admin.get(reverse("cycles:corrections")).text
    as_admin.post(reverse("cycles:veto", args=[track.pk, vetoed]))
    assert vetoed not in bank()
    as_admin.post(reverse("cycles:allow", args=[track.pk, vetoed]))
    assert vetoed in bank()


@pytest.mark.browser
def test_an_admin_runs_diagnoses_and_rolls_back_in_the_browser(
    transactional_db, page_as, admin, clinic, track, accessibility_faults
):
    from playwright.sync_api import expect

    fill(clinic)
    page = page_as(admin)
    page.goto(reverse("cycles:dashboard"))
    expect(page.get_by_text("at least 2 recordings and 100 words")).to_be_visible()
    page.get_by_role("button", name="Start a cycle").click()
    expect(page.get_by_text("waiting for the training worker")).to_be_visible()
    tasks.run_cycle(track.runs.get().pk)
    expect(page.locator("#live-release")).to_have_text("Release 1")

    teach_mistakes(clinic)
    run_now(clinic)
    page.reload()
    assert not accessibility_faults(page)
    page.get_by_role("link", name="See why").click()
    page.get_by_role("button", name="Exclude").first.click()
    expect(page.get_by_role("button", name="Restore")).to_have_count(1)
    assert not accessibility_faults(page)

    Dictation.objects.update(playback=files.put("tests/playback", next(SAMPLES.rglob("*.opus"))))
    for tab in ("Live accuracy", "Corrections", "Tune and dev sets", "Terms", "Medical errors"):
        page.get_by_role("link", name=tab).click()
        page.wait_for_load_state()
        assert not accessibility_faults(page)
    page.get_by_role("button", name="Play").first.click()
    page.locator("audio").evaluate("audio => new Promise(done => audio.addEventListener('timeupdate', done))")

    page.get_by_role("link", name="Cycles").click()
    page.get_by_role("button", name="Roll back to no release").click()
    expect(page.locator("#live-release")).to_have_text("No release")
    page.get_by_role("button", name="Make Release 1 live").click()
    expect(page.locator("#live-release")).to_have_text("Release 1")
