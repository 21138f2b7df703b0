import csv
import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from correction.consultations.support import EXTRACTS
from factories import make_admin, make_clinic, make_dictation
from formatting.files.sheets import write_csv
from lm_training.cycles import ratings
from lm_training.cycles.models import NoteRating
from lm_training.cycles.runs import track_of
from records.models import Kind, State
from scripted_llm import serving
from visits import VISIT

pytestmark = pytest.mark.django_db

RATERS = [("AB", 0), ("CD", 1)]


@pytest.fixture
def clinic():
    clinic = make_clinic(llm_allowed=True, llm_accepted=True)
    for number in range(6):
        texts = {
            Kind.TRANSCRIPT: VISIT,
            Kind.FORMATTED: f"{EXTRACTS}\nPoor {number}",
            Kind.REPORT: f"=Good {number}",
        }
        make_dictation(clinic, State.DELIVERED, texts, work_type="consultation")
    make_dictation(clinic, State.DELIVERED, {Kind.REPORT: "A dictated report."})
    return clinic


def sheet_of(clinic):
    return list(csv.reader(io.StringIO(ratings.blind_sheet(clinic, actor=make_admin()).decode("utf-8-sig"))))


def rated(clinic, rater, good, poor):
    header, *rows = sheet_of(clinic)
    return [header, *([row[0], rater, *[good if "Good" in row[7] else poor] * 5, *row[7:]] for row in rows)]


def test_notes_go_out_blind_and_shuffled(clinic):
    (header, *rows), again = sheet_of(clinic), sheet_of(clinic)[1:]
    assert header[:3] == ["Code", "Rater", "Coherence (1 to 5)"] and len(rows) == 12
    assert rows != again and sorted(rows) == sorted(again)
    assert {row[7][:5] for row in rows} == {"Poor ", "'=Goo"}
    assert rows[0][8].startswith("Doctor: good morning")


def test_ratings_come_back_and_are_set_against_each_other_and_the_judge(client, clinic, monkeypatch):
    client.force_login(make_admin())
    address = reverse("cycles:note_ratings", query={"track": track_of(clinic, "consultation").pk})
    for rows in (rated(clinic, "AB", 1, 1), rated(clinic, "ab ", 5, 1), rated(clinic, "CD", 5, 3)):
        client.post(address, {"sheet": SimpleUploadedFile("rated.csv", write_csv(rows))})
    with serving() as server:
        server.script = [
            lambda chat: json.dumps(dict.fromkeys("12345678", "yes" if "Good" in str(chat) else "no"))
        ]
        monkeypatch.setenv("DICTALOOP_LLM_URL", server.url)
        monkeypatch.setenv("DICTALOOP_LLM_MODEL", "scripted")
        ratings.judge_rated(clinic.pk), ratings.judge_rated(clinic.pk)
        assert len(server.chats) == 12
    summary = ratings.summary(clinic)
    assert [(source, by_llm, scores[0]) for source, by_llm, _, scores in summary["means"]] == [
        ("Crowd-R", False, 5), ("Crowd-R", True, 5), ("Extracts", False, 2), ("Extracts", True, 1)
    ]  # fmt: skip
    (_, between), (_, against) = summary["agreement"]
    assert between[0] == (pytest.approx(0.686, abs=0.001), 12)
    assert against[0][0] > 0.9 and against[-1] is None
    assert "0.69" in client.get(address).text
    clinic.dictations.all().delete()
    assert not NoteRating.objects.exists()


@pytest.mark.parametrize(
    ("column", "cell", "told"), [(2, "6", "1 to 5"), (3, "4.5", "1 to 5"), (0, "note-1", "its code")]
)
def test_one_bad_row_is_named_and_nothing_is_kept(clinic, column, cell, told):
    rows = rated(clinic, "AB", 5, 1)
    rows[9][column] = cell
    with pytest.raises(ValueError, match=f"Row 10: .*{told}"):
        ratings.take_ratings(clinic, "rated.csv", write_csv(rows), actor=make_admin())
    assert not NoteRating.objects.exists()


def test_a_sheet_needs_a_rater_and_its_own_clinic(clinic):
    for whose, rater, told in ((clinic, "", "rater's name"), (make_clinic(), "AB", "its code")):
        with pytest.raises(ValueError, match=told):
            ratings.take_ratings(
                whose, "rated.csv", write_csv(rated(clinic, rater, 5, 1)), actor=make_admin()
            )


@pytest.mark.browser
def test_an_admin_sends_a_sheet_out_and_takes_it_in(transactional_db, page_as, clinic, accessibility_faults):
    page = page_as(make_admin())
    page.goto(reverse("cycles:note_ratings"))
    with page.expect_download() as download:
        page.get_by_role("button", name="Download a sheet").click()
    header, *rows = csv.reader(io.StringIO(download.value.path().read_text("utf-8-sig")))
    rows = [
        [row[0], rater, *[2 + 2 * ("Good" in row[7]) + more] * 5] for row in rows for rater, more in RATERS
    ]
    sheet = {"name": "rated.csv", "mimeType": "text/csv", "buffer": write_csv([header, *rows])}
    page.get_by_label("Rated sheet").set_input_files(sheet)
    page.get_by_role("button", name="Save the ratings").click()
    page.get_by_text("Saved 24 ratings.").wait_for()
    assert "Between raters\t0.69" in page.inner_text("main") and not accessibility_faults(page)
