import csv
import io
import re
import zipfile
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone
from django.utils.html import escape

from clinics import details, signing
from clinics.keys import make_key
from clinics.models import Message
from clinics_factories import AWKWARD, REPORT, follow, make_report, seen, sign
from factories import make_admin, make_clinic, make_clinician, make_dictation, make_worker
from records import workflow
from records.models import AuditEvent, Clinic, Dictation, Kind, State


def url(name, *things):
    return reverse(f"clinics:{name}", args=[getattr(thing, "public_id", thing) for thing in things])


def test_the_worklist_searches_and_filters_with_no_patient_in_its_address(clinic, doctor, staff, visit):
    ready = make_report(doctor, patient_name="Émile Zola", stat=True)
    busy = make_dictation(clinic, patient_name="Sam Roe", record_number="4711")
    make_report(make_clinician(make_clinic()), patient_name="Sam Roe")
    client = visit(staff)

    def listed(**query):
        return list(client.get(url("worklist"), query).context["page"])

    assert listed() == listed(status="nonsense", author="x", since="0001-01-01") == [busy, ready]
    assert listed(status="ready") == listed(author=doctor.author.public_id) == listed(stat="on") == [ready]
    assert listed(until="2020-01-01") == []
    for search, found in [("roe, sam", busy), ("4711", busy), ("émile", ready), (str(ready), ready)]:
        assert client.post(url("worklist"), {"search": search})["Location"] == url("worklist")
        assert listed() == [found]


@pytest.mark.parametrize("page", ["worklist", "delivery"])
def test_queries_do_not_grow_with_rows(doctor, staff, visit, receiver, page):
    receiver("fhir", up=False)
    client, counts = visit(staff), []
    for rows in (1, 12):
        for _ in range(rows):
            follow(make_report(doctor))
        with CaptureQueriesContext(connection) as queries:
            client.get(url(page))
        counts.append(sum("SELECT" in each["sql"] for each in queries))
    assert counts[0] == counts[1]


def test_a_bulk_download_streams_and_holds_only_the_clinics_own(clinic, doctor, staff, visit):
    signed, unsigned = make_report(doctor, patient_name="=cmd|' /c calc'!A0"), make_report(doctor)
    sign(signed)
    waiting, foreign = make_dictation(clinic), make_report(make_clinician(make_clinic()))
    ticked = [each.public_id for each in (signed, unsigned, waiting, foreign)]
    response = visit(staff).post(url("download_many"), {"dictation": ticked, "format": "txt"})
    downloads = AuditEvent.objects.filter(action="dictation.downloaded")
    first = next(response.streaming_content)
    assert first and downloads.count() == 1
    archive = zipfile.ZipFile(io.BytesIO(first + b"".join(response.streaming_content)))
    index = {
        row["Status"]: row
        for row in csv.DictReader(io.StringIO(archive.read("index.csv").decode("utf-8-sig")))
    }
    assert set(index) == {"signed", "unsigned", "no report: transcribing"} and downloads.count() == 2
    assert index["signed"]["Patient"].startswith("'=cmd")
    assert b"Furosemide 20 mg" in archive.read(index["unsigned"]["File"])
    everything = visit(staff).post(url("download_many"), {"format": "txt"})
    assert zipfile.ZipFile(io.BytesIO(everything.getvalue())).namelist().count("index.csv") == 1
    assert downloads.count() == 4


def test_the_clinic_reads_who_saw_a_dictation(doctor, staff, visit, api, key):
    dictation, admin = make_report(doctor), make_admin()
    assert REPORT in visit(admin).get(url("dictation", dictation)).text
    assert visit(doctor).get(url("download", dictation, "pdf")).content.startswith(b"%PDF")
    api.get(f"/api/v1/dictations/{dictation.public_id}/report/")
    page = visit(staff).get(url("history", dictation)).text
    assert all(words in page for words in (admin.name, "Viewed", "Ada Okafor", "Downloaded (pdf)", key[:9]))


def test_a_refused_signature_loses_nothing_that_was_typed(doctor, staff, visit):
    dictation, client = make_report(doctor), visit(doctor)
    form = {"text": "Give ___ mg of something new.", "seen": seen(dictation)}
    refused = client.post(url("sign", dictation), form)
    assert "an open blank" in refused.text and f"{form['text']}</textarea>" in refused.text
    details.correct(dictation, {"patient_name": "Other"}, actor=staff)
    stale = client.post(url("sign", dictation), form | {"with_blanks": "on"})
    assert f"{REPORT}</textarea>" in stale.text and form["text"] in stale.text
    assert not dictation.latest(Kind.SIGNED)


def test_a_details_page_left_open_undoes_no_correction(doctor, staff, visit):
    dictation, client = make_report(doctor), visit(staff)
    page = client.get(url("correct", dictation)).text
    form = dict(re.findall(r'<input type="(?:text|date|hidden)" name="(\S+)" value="(.*?)"', page))
    details.correct(dictation, {"patient_name": "Right"}, actor=staff)
    client.post(url("correct", dictation), form | {"author": doctor.author.public_id, "work_type": "letter"})
    dictation.refresh_from_db()
    assert (dictation.patient_name, dictation.work_type, dictation.record_number) == (
        "Right",
        "letter",
        "000123",
    )
    assert dictation.revisions.filter(kind=Kind.RETRACTION).count() == 1


def test_staff_answer_send_back_retry_cancel_and_erase(clinic, doctor, staff, visit):
    held, ready, failed = make_dictation(clinic), make_report(doctor), make_dictation(clinic, State.FAILED)
    workflow.ask(held, "Which side?", actor=make_worker(clinic))
    client = visit(staff)
    for action, dictation, state in [
        ("answer", held, State.TRANSCRIBING),
        ("send_back", ready, State.EDITING),
        ("retry", failed, State.DRAFTING),
        ("cancel", held, State.CANCELLED),
    ]:
        assert client.post(url(action, dictation), {"text": "Left."}, follow=True).status_code == 200
        assert Dictation.objects.get(pk=dictation.pk).state == state
    assert "not for clinical use" in client.get(url("dictation", ready)).text
    assert visit(doctor).post(url("erase", ready)).status_code == 403
    client.post(url("erase", ready))
    assert set(Dictation.objects.all()) == {held, failed}


def test_awkward_text_stays_text_in_every_page_and_file(clinic, doctor, staff, visit, receiver):
    author = doctor.author
    author.name = clinic.name = clinic.style_notes = AWKWARD
    clinic.style = {"letterhead": AWKWARD}
    author.save()
    clinic.save()
    author.normals.create(name=AWKWARD, text=f"[{AWKWARD}]")
    clinic.terms.create(text=AWKWARD)
    make_key(clinic, AWKWARD, actor=staff)
    destination = receiver("hl7", up=False, application=AWKWARD).destination
    fields = dict.fromkeys(["patient_name", "record_number", "file_name"], f"{AWKWARD}\r\nX: y")
    signed, unsigned = (make_report(doctor, f"</textarea>{AWKWARD}", **fields) for _ in range(2))
    sign(signed)
    signing.add_addendum(signed, AWKWARD, actor=doctor)
    details.correct(unsigned, {"record_number": "1"}, actor=staff)
    client = visit(staff)
    client.post(url("worklist"), {"search": "<script>"})
    client.post(
        url("archives"), {"file": SimpleUploadedFile("a.txt", AWKWARD.encode()), "genre": "dictation"}
    )
    pages = [
        url(name) for name in ("worklist", "upload", "style", "vocabulary", "keys", "authors", "archives")
    ]
    pages += [url(name, each) for name in ("dictation", "correct", "history") for each in (signed, unsigned)]
    pages += [url("author", author), url("destination", destination)]
    for response in [*map(client.get, pages), visit(doctor).get(url("dictation", unsigned))]:
        main = response.text.split("<main")[1]
        assert "<script>" not in main and (
            escape("<script>") in main or "history" in response.request["PATH_INFO"]
        )
    for extension in ("docx", "pdf", "txt"):
        response = client.get(url("download", signed, extension))
        assert response["Content-Disposition"].endswith(f'-{signed}-signed.{extension}"')
    assert response.text.count(AWKWARD) >= 4


def test_settings_are_checked_and_saved(clinic, staff, visit):
    client, form = (
        visit(staff),
        {"time_zone": "Europe/Paris", "audio_retention_days": 30, "text_retention_days": 7},
    )
    assert "cannot be kept longer" in client.post(url("settings"), form).text
    client.post(url("settings"), form | {"text_retention_days": 90, "llm_allowed": "on"})
    clinic.refresh_from_db()
    assert (clinic.text_retention_days, clinic.training_accepted, clinic.llm_allowed) == (90, False, False)
    assert '<option value="Europe/Paris" selected>' in client.get(url("settings")).text

    terms = SimpleUploadedFile("terms.csv", b"Term;Type\nfinerenone;Drug\nOakhaven;anatomy\n")
    client.post(url("vocabulary"), {"words": "Oakhaven\r\n\r\noakhaven"})
    client.post(url("vocabulary"), {"sheet": terms})
    assert set(clinic.terms.values_list("text", "source")) == {("Oakhaven", ""), ("finerenone", "terms.csv")}

    secret = client.post(url("keys"), {"name": "Desk"}).context["secret"]
    assert secret not in client.get(url("keys")).text
    client.post(url("revoke_key", clinic.api_keys.get()))
    assert client.get("/api/v1/authors/", headers={"Authorization": f"Bearer {secret}"}).status_code == 401


def test_a_listed_term_that_is_typed_in_is_trained_on_and_outlasts_its_list(clinic, staff, visit):
    client, other = visit(staff), make_clinic().terms.create(text="ulna", source="a.csv")
    sheet = SimpleUploadedFile("a.csv", b"term,type\nfinerenone,drug\nulna,anatomy\nradius,anatomy")
    client.post(url("vocabulary"), {"sheet": sheet})
    client.post(url("vocabulary"), {"words": "Finerenone"})
    client.post(url("remove_term", clinic.terms.get(text="ulna").pk), {"list": ""})
    assert list(clinic.terms.values_list("text", "type", "source")) == [("Finerenone", "drug", "")]
    assert other.clinic.terms.exists()


def test_a_period_that_would_erase_records_at_once_must_be_confirmed(clinic, staff, visit):
    make_dictation(clinic, State.SIGNED, state_since=timezone.now() - timedelta(days=40))
    client, form = visit(staff), {"time_zone": "UTC", "text_retention_days": 7}
    page = client.post(url("settings"), form).text
    assert "up to 1 of your dictations" in page and 'type="checkbox" name="sure"' in page
    assert not Clinic.objects.get().text_retention_days
    client.post(url("settings"), form | {"sure": "on"})
    assert Clinic.objects.get().text_retention_days == 7


def test_an_authors_name_can_be_mended_until_it_is_on_a_signature(clinic, doctor, staff, visit):
    visit(staff).post(url("author", doctor.author), {"name": "Ada Okafor MD"})
    sign(make_report(doctor))
    visit(staff).post(url("author", doctor.author), {"name": "Someone Else"})
    assert clinic.authors.get().name == "Ada Okafor MD"


def test_a_clinician_manages_their_own_normals_only(clinic, doctor, staff, visit):
    colleague, normal = make_clinician(clinic), {"name": "chest", "text": "Clear."}
    assert visit(colleague).post(url("add_normal", doctor.author), normal).status_code == 404
    assert visit(doctor).post(url("add_normal", doctor.author), normal).status_code == 302
    assert (
        "already has" in visit(staff).post(url("add_normal", doctor.author), normal | {"name": "CHEST"}).text
    )
    assert "already an author" in visit(staff).post(url("authors"), {"name": "ada okafor"}).text
    visit(doctor).post(url("remove_normal", doctor.author, doctor.author.normals.get().pk))
    assert not doctor.author.normals.exists()


def test_a_private_destination_needs_the_admin_for_that_clinic(clinic, doctor, staff, visit):
    client, admin = visit(staff), visit(make_admin())
    form = {"address": "https://127.0.0.1:8443/fhir", "secret": "t0ken", "active": "on"}
    admin.post(url("allowed_hosts"), {"clinic": make_clinic().pk, "host": "127.0.0.1"})
    assert "private network" in client.post(url("add_destination", "fhir"), form).text
    for host in ("127.0.0.1", "localhost"):
        admin.post(url("allowed_hosts"), {"clinic": clinic.pk, "host": host, "port": 8443})
    client.post(url("add_destination", "fhir"), form)
    page = url("destination", destination := clinic.destinations.get())
    assert "t0ken" not in client.get(page).text
    assert "token again" in client.post(page, {"address": "https://localhost:8443/fhir"}).text
    client.post(page, {"address": form["address"]})
    assert clinic.destinations.values_list("secret", "active").get() == ("t0ken", False)
    follow(make_report(doctor))
    for action, progress in (("stop_message", "dropped"), ("resend", "waiting")):
        client.post(url(action, Message.objects.get()))
        assert Message.objects.get().progress == progress
    client.post(url("remove_destination", destination))
    assert Message.objects.get().progress == "dropped"
