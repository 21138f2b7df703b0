"""A throwaway install with its real web server. For PostgreSQL, name an empty database in DATABASE_URL."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import django
import numpy as np

from correction.drafting import Draft
from speech.audio import make_playback
from speech.evidence import Evidence
from stack import answers, free_port, wait_for


@contextmanager
def running_site() -> Iterator[str]:
    """Sets Django up in this process too, so import models only once inside."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        port = free_port()
        url = f"http://127.0.0.1:{port}"
        os.environ.update(DICTALOOP_DATA=folder, DICTALOOP_URL=url, DICTALOOP_WEB_WORKERS="1")
        os.environ.update(DJANGO_SETTINGS_MODULE="dictaloop.settings", DJANGO_ALLOW_ASYNC_UNSAFE="1")
        django.setup()
        from dictaloop import broker, install
        from population import populate

        install.migrate()
        broker.open_broker()
        populate(0)
        web = subprocess.Popen(
            [sys.executable, "-m", "dictaloop", "run", "web", "--bind", f"127.0.0.1:{port}"]
        )
        try:
            wait_for(lambda: answers(f"{url}/healthz"))
            yield url
        finally:
            web.terminate()
            web.wait()


def queue_up(
    made: Draft, duration: float, evidence: Evidence | None = None, audio: Path | None = None, **fields: Any
) -> Any:
    from django.utils import timezone

    from crowd import jobs
    from records import files
    from records.evidence import store_evidence
    from records.models import Clinic, Dictation

    dictation = Dictation(clinic=Clinic.objects.get(), state="transcribing", duration=duration, heard=True)
    for name, value in {"due_at": timezone.now(), **fields}.items():
        setattr(dictation, name, value)
    if audio:
        with files.scratch() as folder:
            (folder / "peaks").write_bytes(make_playback(audio, folder / "playback.mp3"))
            dictation.playback = files.put(f"{dictation.folder}/playback.mp3", folder / "playback.mp3")
            dictation.peaks = files.put(f"{dictation.folder}/peaks", folder / "peaks")
    dictation.save()
    if evidence:
        store_evidence(dictation, evidence)
    dictation.revisions.create(kind="draft", text=made.text, data=made.to_json())
    return jobs.follow(dictation)


def report(name: str, milliseconds: Sequence[float]) -> float:
    median, p95 = np.percentile(milliseconds, [50, 95])
    print(f"{name:58} median {median:6.1f} ms   p95 {p95:6.1f} ms   n={len(milliseconds)}", flush=True)
    return float(p95)
