import json
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import docx
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from clinics import details, keys, signing
from clinics.models import ApiKey
from clinics_factories import REPORT, make_report, seen, sign
from factories import make_clinic, make_clinician, make_dictation, make_worker, write_tone
from hearing import hear
from records import workflow
from records.evidence import store_evidence
from records.models import AuditEvent, Dictation, Kind, State

LIST = "/api/v1/dictations/"


def upload(api, path, key="", **fields):
    with path.open("rb") as audio:
        return api.post(LIST, {"audio": audio, **fields}, headers={"Idempotency-Key": key})


def error_of(response):
    assert list(response.json()) == ["error"] and response.json()["error"]["message"]
    return response.status_code, response.json()["error"]["code"]


def give_evidence(dictation, text):
    store_evidence(dictation, hear(text))
    Dictation.objects.filter(pk=dictation.pk).update(heard=True)


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_the_walk_through_in_the_docs_runs(live_server, key, tmp_path):
    manual = (Path(__file__).parents[3] / "docs" / "api.md").read_text()
    blocks = re.findall(r"```sh\n(.*?)```", manual.split("## Walk-through")[1].split("\n## ")[0], re.DOTALL)
    write_tone(tmp_path / "visit.wav")
    script = "\n".join([*blocks[:2], *blocks[1:]])
    names = {"DICTALOOP_URL": live_server.url, "DICTALOOP_API_KEY": key, "PATH": os.environ["PATH"]}
    shell = subprocess.Popen(["bash", "-e", "-c", script], cwd=tmp_path, env=names)
    try:
        while shell.poll() is None and AuditEvent.objects.filter(action="dictation.sent_in").count() < 2:
            time.sleep(0.1)
        dictation = Dictation.objects.get()
        give_evidence(dictation, "ankle edema")
        workflow.add_revision(dictation, kind=Kind.TRANSCRIPT, text="ankle edema")
        workflow.add_revision(dictation, kind=Kind.REPORT, text=REPORT)
        for state in (State.TRANSCRIBING, State.EDITING, State.DELIVERED):
            workflow.move(dictation, state, actor=None)
        assert shell.wait(120) == 0
    finally:
        shell.kill()
    (listed,) = json.loads((tmp_path / "delivered.json").read_text())["results"]
    assert (listed["patient_name"], listed["author"]["name"], listed["stat"]) == (
        "Fictional, Alex",
        "Ada Okafor",
        True,
    )
    assert json.loads((tmp_path / "report.json").read_text())["text"] == REPORT
    assert any("Furosemide 20 mg" in each.text for each in docx.Document(tmp_path / "report.docx").paragraphs)
    assert re.fullmatch(
        r"WEBVTT\n\n00:00:0\d\.\d{3} --> \S+\nankle edema\n", (tmp_path / "transcript.vtt").read_text()
    )
    assert not Dictation.objects.exists()


def test_a_repeat_makes_no_second_dictation_and_a_clash_is_refused(api, tmp_path):
    one, two = write_tone(tmp_path / "one.wav"), write_tone(tmp_path / "two.wav")
    first = upload(api, one, "k", patient_name="Alex")
    assert first.status_code == 201
    for again in (upload(api, one, "k", patient_name="Alex"), upload(api, one)):
        assert (again.status_code, again.json()["id"]) == (200, first.json()["id"])
    assert error_of(upload(api, two, "k")) == (409, "key_reused")
    assert error_of(upload(api, one, patient_name="Sam")) == (409, "duplicate_audio")
    assert error_of(upload(api, one, stat="true")) == (409, "duplicate_audio")
    assert api.post(f"{first['Location']}cancel/").json()["state"] == "cancelled"
    assert [upload(api, one, key).status_code for key in ("k", "new")] == [200, 201]


def test_a_bad_upload_names_its_cause_and_spends_no_key(api, tmp_path):
    good, bad = write_tone(tmp_path / "good.wav"), tmp_path / "bad.wav"
    bad.write_text("These are words.")
    for path, fields, field in [
        (bad, {}, "audio"),
        (good, {"patient": "Alex"}, "patient"),
        (good, {"author": "Nobody"}, "author"),
        (good, {"birth_date": "03/04/1960"}, "birth_date"),
        (good, {"birth_date": "2999-01-01"}, "birth_date"),
        (good, {"patient_name": "a\0b"}, "patient_name"),
        (good, {"hypotheses": SimpleUploadedFile("whisper.json", b"{broken")}, "hypotheses"),
    ]:
        response = upload(api, path, "k", **fields)
        assert error_of(response) == (400, "invalid") and list(response.json()["error"]["fields"]) == [field]
    assert not Dictation.objects.exists()
    assert upload(api, good, "k").status_code == 201


def test_other_engines_transcripts_come_with_the_upload(api, tmp_path):
    files = {"alex roe.whisper.json": b'{"text": " Ankle edema."}', "Alex Roe.txt": b"uncle edema"}
    upload(
        api,
        write_tone(tmp_path / "Alex Roe.wav"),
        hypotheses=[SimpleUploadedFile(*each) for each in files.items()],
    )
    assert Dictation.objects.get().hypotheses == {"whisper": "Ankle edema.", "upload": "uncle edema"}


def test_a_key_is_hashed_scoped_limited_and_revocable(api, key, staff, visit, monkeypatch):
    assert key[9:] not in str(list(ApiKey.objects.values()))
    foreign = make_report(make_clinician(make_clinic()))
    assert api.get(LIST).json()["results"] == []
    for response in (
        api.get(f"{LIST}{foreign.public_id}/report.txt"),
        api.delete(f"{LIST}{foreign.public_id}/"),
    ):
        assert error_of(response) == (404, "not_found")
    assert error_of(visit(staff).get(LIST)) == (401, "authentication_failed")

    now = timezone.now()
    with monkeypatch.context() as patch:
        patch.setattr(timezone, "now", lambda: now)
        ApiKey.objects.update(
            minute=now.replace(second=0, microsecond=0), requests=keys.REQUESTS_A_MINUTE - 1
        )
        assert api.get(LIST).status_code == 200
        assert error_of(over := api.get(LIST)) == (429, "throttled") and 0 < int(over["Retry-After"]) <= 60
        now += timezone.timedelta(minutes=1)
        assert api.get(LIST).status_code == 200
    keys.revoke(ApiKey.objects.get(), actor=staff)
    assert error_of(api.get(LIST)) == (401, "authentication_failed")


def test_every_error_has_one_shape(api, clinic):
    one = f"{LIST}{make_dictation(clinic).public_id}/"
    assert error_of(api.post("/api/v1/nothing")) == (404, "not_found")
    assert error_of(api.put(LIST)) == (405, "method_not_allowed")
    assert error_of(api.post(LIST, "{}", "application/json")) == (415, "unsupported_media_type")
    assert error_of(api.patch(one, "{", "application/json")) == (400, "parse_error")
    assert error_of(api.patch(one, "[" * 100_000, "application/json")) == (400, "parse_error")
    assert error_of(api.patch(one, f'"{"a" * 11 * 2**20}"', "application/json")) == (413, "too_large")
    assert error_of(api.get(LIST, {"cursor": "cD14"})) == (404, "not_found")
    assert error_of(api.get(f"{one}report/")) == (409, "refused")


def test_pages_of_the_list_miss_nothing_and_cost_the_same(api, clinic, doctor, django_assert_max_num_queries):
    made = [str(make_report(doctor).public_id) for _ in range(30)]
    with django_assert_max_num_queries(6):
        first = api.get(LIST, {"limit": 20, "state": "delivered"}).json()
    make_report(doctor)
    rest = api.get(first["next"]).json()
    assert [each["id"] for each in first["results"] + rest["results"]] == made[::-1] and rest["next"] is None


def test_a_machine_draft_says_so_in_every_format(api, clinic):
    dictation = make_dictation(clinic, revisions={Kind.DRAFT: "ankle <edema> period"})
    one = f"{LIST}{dictation.public_id}/"
    assert api.get(f"{one}transcript/").json()["words"][0] == {"text": "ankle", "start": None, "end": None}
    give_evidence(dictation, "ankle edema period")
    transcript = api.get(f"{one}transcript/").json()
    assert not transcript["checked"] and transcript["words"][2]["start"] > 0
    assert "[draft] ankle &lt;edema&gt;" in api.get(f"{one}transcript.vtt").text
    assert api.get(f"{one}report/").json()["status"] == "draft"
    text = api.get(f"{one}report.txt", headers={"Accept": "text/plain"})
    assert "DRAFT" in text.text and "DRAFT" in text["Content-Disposition"]


def test_software_can_answer_correct_and_see_a_retraction(api, clinic, doctor):
    held, signed = make_dictation(clinic), make_report(doctor)
    workflow.ask(held, "Which side?", actor=make_worker(clinic))
    answered = api.post(f"{LIST}{held.public_id}/answer/", {"text": "Left."}, "application/json").json()
    assert (answered["state"], answered["questions"][0]["answer"]) == ("transcribing", "Left.")
    sign(signed)
    one = f"{LIST}{signed.public_id}/"
    before = api.get(f"{one}report/").json()
    api.patch(one, {"record_number": "9"}, "application/json")
    after = api.get(f"{one}report/").json()
    assert (before["status"], before["retracted"]) == ("signed", [])
    assert (after["status"], after["record_number"], after["retracted"]) == (
        "unsigned",
        "9",
        [before["document"]],
    )


def test_an_archive_is_imported_confirmed_and_removed(api, clinic):
    sheet = SimpleUploadedFile("past.csv", f'report\n"{REPORT}"\n'.encode())
    archive = api.post("/api/v1/archives/", {"file": sheet}).json()
    assert (archive["report_count"], archive["confirmed_at"]) == (1, None)
    assert api.post(f"/api/v1/archives/{archive['id']}/confirm/").json()["confirmed_at"]
    assert api.delete(f"/api/v1/archives/{archive['id']}/").status_code == 204
    assert api.get("/api/v1/archives/").json()["results"] == []


def test_a_misspelt_filter_or_a_missing_slash_is_named(api):
    assert list(api.get("/api/v1/dictations/?status=held&limit=5").json()["error"]["fields"]) == ["status"]
    assert "slash" in api.get("/api/v1/dictations").json()["error"]["message"]


def test_polling_for_changes_finds_an_edit_a_retraction_and_an_addendum(api, doctor, staff):
    edited, retracted, added_to, _ = (make_report(doctor) for _ in range(4))
    sign(added_to)
    since = timezone.now().isoformat()
    signing.edit(edited, "Other.", seen=seen(edited), actor=doctor)
    details.correct(retracted, {"record_number": "9"}, actor=staff)
    signing.add_addendum(added_to, "Potassium 4.0.", actor=doctor)
    found = api.get("/api/v1/dictations/", {"changed_since": since}).json()["results"]
    assert [each["reference"] for each in found] == [str(added_to), str(retracted), str(edited)]
