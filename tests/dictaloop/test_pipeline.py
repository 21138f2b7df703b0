"""From upload to Crowd-T's queue, with the real model. No message is delivered: the database is enough."""

from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from crowd.models import Job
from dictaloop import drafts, listening, machine, pipeline
from factories import make_clinic, make_dictation, make_worker, write_tone
from installs import ROWS, SAMPLES
from records import erasure, files, intake
from records.evidence import load_evidence
from records.models import Dictation, Kind, State
from records.workflow import move
from scoring.alignment import align

pytestmark = pytest.mark.django_db

SAMPLE = ROWS[0]


def upload(path, **details):
    return intake.accept(make_clinic(), path, file_name="a", actor=None, **details)[0]


def run_machine():
    listening.listen_to_all()
    drafts.draft_all()


def lapse_leases():
    Dictation.objects.update(busy_until=timezone.now() - timedelta(seconds=1))


@pytest.mark.model
def test_an_upload_is_drafted_once_and_can_be_split():
    dictation = upload(SAMPLES / SAMPLE["audio_filepath"])
    run_machine(), run_machine(), pipeline.sweep()
    dictation.refresh_from_db()
    draft = dictation.revisions.get(kind=Kind.DRAFT)
    assert align(SAMPLE["text"], draft.text).wer < 0.3
    assert (dictation.state, Job.objects.count()) == (State.TRANSCRIBING, 1)
    assert dictation.playback.size and dictation.peaks.size

    cut = draft.data["words"][20]["start"] - 0.02
    _, second = intake.split(dictation, [intake.Part(0, "a"), intake.Part(cut, "b")], actor=make_worker())
    run_machine()
    second.refresh_from_db()
    assert second.state == State.TRANSCRIBING
    assert second.latest(Kind.DRAFT).text.split() == draft.text.split()[20:]
    assert second.playback.size < dictation.playback.size


@pytest.mark.model
def test_a_long_recording_gives_way_to_a_stat_one_and_resumes(tmp_path):
    long = upload(write_tone(tmp_path / "long.wav", seconds=200))
    Dictation.objects.update(busy_until=timezone.now() + timedelta(minutes=1))
    urgent = upload(write_tone(tmp_path / "stat.wav"), stat=True)
    listening.listen(long)
    assert (long.score_slices.count(), long.heard) == (1, False)
    lapse_leases()
    listening.listen_to_all()
    assert urgent.score_slices.get().pk < long.score_slices.last().pk
    assert load_evidence(Dictation.objects.get(pk=long.pk)).duration == pytest.approx(200)


@pytest.mark.model
def test_audio_that_cannot_be_decoded_fails_alone_and_visibly(tmp_path):
    bad, good = upload(write_tone(tmp_path / "a.wav")), upload(write_tone(tmp_path / "b.wav"))
    files.on_disk(bad.audio).write_bytes(b"rot" * 500)
    run_machine()
    bad.refresh_from_db(), good.refresh_from_db()
    assert (bad.state, good.state) == (State.FAILED, State.TRANSCRIBING)
    assert bad.failure


def test_work_that_keeps_breaking_off_fails_and_can_be_retried():
    dictation, tries = make_dictation(make_clinic(), State.DRAFTING), []

    def crash(dictation):
        tries.append(dictation)
        raise MemoryError

    for _ in range(machine.ATTEMPTS + 2):
        machine.work_through(crash, heard=False)
        lapse_leases()
    dictation.refresh_from_db()
    assert (dictation.state, len(tries)) == (State.FAILED, machine.ATTEMPTS)
    move(dictation, State.DRAFTING, actor=None)
    assert machine.waiting(heard=False).get().attempts == 0


def test_a_dictation_erased_in_mid_work_leaves_no_file(tmp_path):
    dictation = upload(write_tone(tmp_path / "a.wav"))
    erasure.erase(dictation.clinic, [dictation], actor=None)
    drafts.prepare_playback(dictation)
    files.finish_purges()
    assert not default_storage.exists(dictation.folder)


def test_the_sweep_makes_up_for_a_lost_message():
    dictation = make_dictation(make_clinic(), State.FAILED)
    move(dictation, State.TRANSCRIBING, actor=None)
    pipeline.sweep()
    assert Job.objects.get().dictation == dictation
    assert not Dictation.objects.get().unsettled


def test_the_sweep_asks_again_for_the_audio_of_one_that_is_typed_from_scratch(monkeypatch):
    hints = []
    monkeypatch.setattr(pipeline, "hint", lambda *message: hints.append(message))
    dictation = make_dictation(make_clinic(), State.FAILED, audio="original")
    move(dictation, State.TRANSCRIBING, actor=None)
    pipeline.sweep(), pipeline.sweep(), lapse_leases(), pipeline.sweep()
    assert hints == [("dictaloop.tasks.prepare_playback", dictation.pk)] * 2
