"""Work for the crowd. The audio is a tone, and the acoustic scores are made up to match the words."""

from dataclasses import replace
from datetime import timedelta

from django.utils import timezone

from correction.drafting import draft
from correction.release import Release
from crowd import agreements, jobs, submission
from crowd.texts import starting_work
from factories import make_dictation, make_worker, write_tone
from hearing import hear
from records import files
from records.evidence import store_evidence
from records.models import Kind
from speech.audio import make_playback


def minutes_ago(count):
    return timezone.now() - timedelta(minutes=count)


def hire(*clinics, **fields):
    worker = make_worker(*clinics, **fields)
    agreements.accept(worker)
    return worker


def queue_up(clinic, text="no pain today period", **fields):
    """A Crowd-T job with a draft and no audio."""
    return jobs.follow(make_dictation(clinic, revisions={Kind.DRAFT: text}, **fields))


def record(clinic, speech, **fields):
    """A Crowd-T job with audio and scores. Where `speech` has "pane|pain", the draft has the first."""
    evidence = hear(speech, doubt=0.5)
    dictation = make_dictation(clinic, duration=evidence.duration, heard=True, **fields)
    with files.scratch() as folder:
        tone = write_tone(folder / "tone.wav", int(evidence.duration) + 1)
        (folder / "peaks").write_bytes(make_playback(tone, folder / "playback.mp3"))
        dictation.playback, dictation.peaks = (
            files.put(f"{dictation.folder}/{name}", folder / name) for name in ("playback.mp3", "peaks")
        )
    dictation.save()
    store_evidence(dictation, evidence)
    made = draft(evidence, Release.none())
    dictation.revisions.create(kind=Kind.DRAFT, text=made.text, data=made.to_json())
    return jobs.follow(dictation)


def do(worker, queue="", verdict=None, **changes):
    """Claims the next job and submits it, with these parts of its work changed."""
    job = jobs.claim(worker, queue)
    submission.submit(job, worker, replace(starting_work(job), **changes), verdict=verdict)
    return job
