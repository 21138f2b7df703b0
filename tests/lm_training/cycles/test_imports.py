import io
import json
import zipfile

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

import hearing
from cycles_factories import fill, make_archive
from installs import SAMPLES
from lm_training.cycles import tasks
from lm_training.cycles.cycle import run_now
from lm_training.cycles.models import Standard, Trigger
from records.corpus import remove_archive
from records.models import Archive, Term
from records.releases import open_release
from records.vocabulary import lexicon_for

ROWS = [json.loads(line) for line in (SAMPLES / "dictations.jsonl").read_text().splitlines()[:2]]
AUDIO = {row["audio_filepath"]: (SAMPLES / row["audio_filepath"]).read_bytes() for row in ROWS}
REPORTS = b"report\n" + b"\n".join(
    b"The patient %d has pain in the left knee and takes warfarin." % n for n in range(4)
)
CONCEPTS = b"C1|ENG|P|L1|PF|S1|Y|A1||||MSH|MH|D1|Zorblatinib|0|N||\n"
TYPES = b"C1|T121|A1.4|Pharmacologic Substance|AT1||\n"


def manifest(rows=ROWS):
    return {"dev.jsonl": "\n".join(map(json.dumps, rows)).encode()}


def loose(files):
    return [SimpleUploadedFile(name.rpartition("/")[2], content) for name, content in files.items()]


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(f"folder/{name}", content)
    return [SimpleUploadedFile("all.zip", packed.getvalue())]


def test_an_archive_is_previewed_and_trains_only_once_confirmed(as_admin, clinic, track):
    fill(clinic)
    run_now(clinic)
    form = {"clinic": clinic.pk, "genre": "dictation", "file": loose({"old.csv": REPORTS})[0]}
    preview = as_admin.post(reverse("cycles:add_archive"), form, follow=True)
    assert "the patient zero has pain" in preview.text
    tasks.sweep()
    assert not track.runs.active()
    as_admin.post(reverse("cycles:confirm_archive", args=[Archive.objects.get().public_id]))
    assert track.runs.active().get().trigger == Trigger.IMPORT


def test_a_base_corpus_needs_a_promise_that_it_names_nobody(as_admin):
    def send(**more):
        return as_admin.post(
            reverse("cycles:add_base"), {"genre": "dictation", "file": loose({"b.csv": REPORTS}), **more}
        )

    assert "reaches every clinic" in send().text
    assert not Archive.objects.exists()
    send(anonymous="on")
    assert Archive.objects.get().clinic is None


def test_an_unreadable_archive_gets_a_message(as_admin, clinic):
    form = {"clinic": clinic.pk, "genre": "dictation", "file": loose({"old.zip": b"not a zip"})}
    assert "damaged" in as_admin.post(reverse("cycles:add_archive"), form).text


def test_removing_an_archive_takes_its_words_out_of_production(clinic, track, admin):
    fill(clinic)
    archive = make_archive(None, ["Mr. Quibblethwaite was seen again in the clinic."])
    assert "quibblethwaite" in open_release(run_now(clinic).release).vocabulary
    remove_archive(archive, actor=admin)
    tasks.sweep()
    assert track.live is None
    tasks.run_cycle(track.runs.active().get().pk)
    assert "quibblethwaite" not in open_release(track.live).vocabulary


@pytest.mark.parametrize("pack", [loose, zipped])
def test_a_standard_set_comes_in_once_and_goes_with_its_files(
    as_admin, track, pack, django_capture_on_commit_callbacks
):
    for _ in range(2):
        as_admin.post(
            reverse("cycles:import_standards", args=[track.pk]), {"recordings": pack(manifest() | AUDIO)}
        )
    stored = list(track.standards.all())
    assert [(each.transcript, each.audio.size) for each in stored] == [
        (row["text"], len(AUDIO[row["audio_filepath"]])) for row in ROWS
    ]
    with django_capture_on_commit_callbacks(execute=True):
        as_admin.post(reverse("cycles:remove_standards", args=[track.pk]))
    assert not any(default_storage.exists(each.folder) for each in stored)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (AUDIO, "Choose one manifest"),
        (manifest(), "not among the files"),
        (
            manifest([{"audio_filepath": str(SAMPLES / ROWS[0]["audio_filepath"]), "text": "hi"}]),
            "not among the files",
        ),
        (manifest([ROWS[0], ROWS[1] | {"text": " "}]) | AUDIO, "Line 2 of the manifest has no words"),
        (manifest() | AUDIO | {ROWS[1]["audio_filepath"]: b"words, not sound"}, "Line 2 of the manifest ("),
        ({"dev.jsonl": b"{"} | AUDIO, "line 1"),
        ({"all.zip": b"PK cut short"}, "damaged"),
    ],
)
def test_a_faulty_standard_set_is_refused_whole(as_admin, track, files, message):
    page = as_admin.post(reverse("cycles:import_standards", args=[track.pk]), {"recordings": loose(files)})
    assert message in page.text
    assert not Standard.objects.exists()


@pytest.mark.model
def test_an_archive_and_a_standard_set_give_a_clinic_with_no_work_its_first_verdict(
    as_admin, clinic, track, settings
):
    settings.CYCLES["DEV_WORDS"] = 20
    make_archive(clinic, [*(hearing.dictation(seed) for seed in range(5)), ROWS[0]["report"]])
    as_admin.post(
        reverse("cycles:import_standards", args=[track.pk]), {"recordings": zipped(manifest() | AUDIO)}
    )
    tasks.run_cycle(track.runs.active().get().pk)
    run = track.runs.get()
    assert run.live["recordings"] == 2
    assert run.live["wer"] < 0.5
    assert run.learned["corpus"]["leaks"] == 1
    heard = as_admin.get(reverse("cycles:standard_audio", args=[track.standards.first().public_id]))
    assert len(heard.getvalue()) > 1000


@pytest.mark.parametrize(
    "files",
    [
        lambda: loose({"list.tsv": b"term\ttype\nZorblatinib\tdrug\n"}),
        lambda: loose({"MRCONSO.RRF": CONCEPTS, "MRSTY.RRF": TYPES}),
        lambda: zipped({"MRCONSO.RRF": CONCEPTS, "mrsty.rrf": TYPES, "README": b"about"}),
    ],
)
def test_a_loaded_list_is_scored_by_and_replaces_its_namesake(as_admin, clinic, files):
    for _ in range(2):
        as_admin.post(reverse("cycles:terms"), {"load": "1", "lists": files()})
    assert lexicon_for(clinic).types["zorblatinib"] == "drug"
    as_admin.post(reverse("cycles:remove_list"), {"source": Term.objects.get().source})
    assert "zorblatinib" not in lexicon_for(clinic).types


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"list.tsv": b"term\ttype\nspoon\tcutlery\n"}, "row 2"),
        ({"MRSTY.RRF": TYPES}, "both MRCONSO.RRF"),
        ({}, "required"),
    ],
)
def test_a_faulty_list_gets_a_message(as_admin, files, message):
    assert message in as_admin.post(reverse("cycles:terms"), {"load": "1", "lists": loose(files)}).text
    assert not Term.objects.exists()


def test_typed_terms_are_added_once_and_no_list_removal_takes_them(as_admin, clinic):
    for _ in range(2):
        as_admin.post(
            reverse("cycles:terms"),
            {"terms": "Zorblatinib\r\n\r\n zorblatinib\nvan  Fictional", "clinic": clinic.pk},
        )
    as_admin.post(reverse("cycles:remove_list"), {"source": ""})
    assert sorted(term.text.lower() for term in clinic.terms.all()) == ["van fictional", "zorblatinib"]


def test_an_admins_list_never_takes_a_clinics_list_of_the_same_name(as_admin, clinic):
    own = Term.objects.create(clinic=clinic, text="fictinib", type="drug", source="terms.csv")
    assert not as_admin.get(reverse("cycles:terms")).context["lists"]
    sheet = SimpleUploadedFile("terms.csv", b"term,type\nzorblatinib,drug")
    as_admin.post(reverse("cycles:terms"), {"load": "1", "lists": sheet})
    as_admin.post(reverse("cycles:remove_list"), {"source": "terms.csv"})
    assert list(Term.objects.all()) == [own]
