import csv
import io

import pytest

from crowd import handing_back, jobs, saving
from crowd.models import Entry
from crowd.work import Work
from crowd_factories import do, hire, minutes_ago, queue_up
from factories import make_clinic, make_staff
from records import erasure, workflow
from records.models import State

REPORT = f"PLAN:  {'x' * 59}\n\n    {'y' * 65}"


def download(client, user):
    client.force_login(user)
    return list(csv.DictReader(io.StringIO(client.get("/work/statements/?csv").content.decode("utf-8-sig"))))


def test_a_statement_is_frozen_at_delivery_and_outlives_erasure(clinic, client, admin):
    worker, dictation = (
        hire(clinic, name="=1+1"),
        queue_up(clinic, duration=90, created_at=minutes_ago(5)).dictation,
    )
    saving.note_effort(jobs.claim(worker), worker, 120, [])
    do(worker), do(worker, text=REPORT)
    workflow.move(dictation, State.EDITING, actor=admin)
    jobs.follow(dictation)
    do(worker, text=REPORT * 2)
    erasure.erase(clinic, [dictation], actor=admin)

    (billed,) = download(client, make_staff(clinic))
    measures = ["Audio minutes", "65-character lines", "Visible characters", "Active minutes", "Worker"]
    assert [billed[name] for name in measures] == ["1.5", "2.0", "129", "2.0", ""]
    assert sorted((row["Job"], row["Worker"]) for row in download(client, worker)) == [
        ("Crowd-R", "'=1+1"),
        ("Crowd-T", "'=1+1"),
    ]
    assert download(client, make_staff(make_clinic())) == download(client, hire(clinic)) == []


def test_a_split_recording_stays_with_its_worker_and_is_billed_as_its_parts(clinic, worker):
    whole = queue_up(clinic, duration=30).dictation
    handing_back.split(jobs.claim(worker), worker, Work("one two\nthree"), word=2, time=12, patient={})
    for part in whole.parts.all():
        workflow.move(part, State.TRANSCRIBING, actor=None)
        jobs.follow(part)
    assert jobs.claim(hire(clinic)) is None
    done = [do(worker, queue) for queue in ("transcribe", "transcribe", "edit", "edit")]
    assert {job.work["text"] for job in done[:2]} == {"one two", "three"}
    assert sorted(Entry.objects.filter(worker=None).values_list("audio_seconds", flat=True)) == [12, 18]


def test_transcribing_a_consultation_is_counted_by_its_transcript(clinic, worker):
    queue_up(clinic, work_type="consultation")
    do(worker, text=f"D: {'x' * 127}"), do(worker, text="y" * 65)
    assert {entry.queue: entry.lines for entry in Entry.objects.all()} == {"transcribe": 2, "edit": 1, "": 1}


def test_work_on_a_cancelled_dictation_is_paid_once_and_not_billed(clinic, worker, admin):
    dictation = queue_up(clinic).dictation
    do(worker, text="x" * 130)
    workflow.move(dictation, State.CANCELLED, actor=admin)
    jobs.follow(dictation), jobs.follow(dictation)
    assert [(entry.worker, entry.lines) for entry in Entry.objects.all()] == [(worker, 2)]


@pytest.mark.parametrize("claimed", [1e6, float("inf"), float("nan")])
def test_active_time_is_never_more_than_has_passed(clinic, worker, claimed):
    queue_up(clinic, created_at=minutes_ago(5))
    saving.note_effort(jobs.claim(worker), worker, claimed, [])
    do(worker), do(worker)
    assert Entry.objects.get(queue="transcribe").active_seconds == pytest.approx(300, abs=30)
