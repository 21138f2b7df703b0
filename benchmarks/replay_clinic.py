"""The clinic of the replay: stands in for its uploads and its crowd, and leaves the cycle to the worker."""

import hashlib
import random
import time
from pathlib import Path
from subprocess import Popen
from typing import Any

from django.db import transaction
from django.utils import timezone

from correction.drafting import draft
from formatting.files.archives import read_archive
from formatting.files.sheets import write_csv
from formatting.reverse import speak
from lm_training import gate
from lm_training.cycles import diagnosis, runs
from lm_training.cycles.models import Run
from lm_training.material import Example
from records import files
from records.corpus import confirm_archive, import_archive
from records.evidence import store_evidence
from records.models import Author, Clinic, Dictation, Kind, Role, State, User
from records.releases import open_release
from replay_chart import Point
from scoring.manifests import Row, read_manifest
from speech.evidence import Evidence
from speech.recogniser import listen_to_all

ARCHIVED = 1000


def heard(manifest: Path, scores: Path | None) -> list[tuple[Row, Evidence]]:
    rows = read_manifest(manifest, references=True)
    return list(zip(rows, listen_to_all([row.audio for row in rows], scores=scores), strict=True))


class Replay:
    def __init__(self, data: Path, scores: Path | None, worker: Popen, *, with_archive: bool) -> None:
        self.clinic = Clinic.objects.create(
            name="With an archive" if with_archive else "From an empty clinic"
        )
        self.admin = User.objects.create(name="Admin", email=f"{self.clinic.pk}@example.org", role=Role.ADMIN)
        self.track, self.worker = runs.track_of(self.clinic), worker
        self.recordings = heard(data / "tune.jsonl", scores)
        self.test = [
            Example(row.name, row.text, evidence, author=row.extra["speaker"])
            for row, evidence in heard(data / "test.jsonl", scores)
        ]
        reports = [report.text for report in read_archive(data / "archive.csv", "report").reports]
        random.Random(0).shuffle(reports)
        self.further = reports[ARCHIVED:]
        self.recorded = self.typed = self.words = 0
        self.measured: dict[Any, dict[str, Any]] = {}
        if with_archive:
            with files.scratch() as folder:
                sheet = folder / "archive.csv"
                sheet.write_bytes(write_csv([text] for text in ["report", *reports[:ARCHIVED]]))
                confirm_archive(import_archive(self.clinic, sheet, name=sheet.name, actor=None), actor=None)

    def finish_recordings(self, until: int) -> None:
        for row, evidence in self.recordings[self.recorded : until]:
            author, _ = Author.objects.get_or_create(clinic=self.clinic, name=row.extra["speaker"])
            live = self.track.live
            drafted = draft(evidence, open_release(live), author=author.name)
            dictation = self._finish(row.text, author=author, heard=True, duration=evidence.duration)
            store_evidence(dictation, evidence)
            dictation.revisions.create(
                kind=Kind.DRAFT, text=drafted.text, data=drafted.to_json(), release=live
            )
            dictation.revisions.create(kind=Kind.REPORT, text=row.extra["report"])
        self.recorded = until

    @transaction.atomic
    def finish_further(self, until: int) -> None:
        for seed in range(self.typed, until):
            self._finish(speak(self.further[seed], seed=seed, punctuation=True))
        self.typed = until

    @transaction.atomic
    def finish_scrambled(self, count: int) -> set[int]:
        """The latest sound transcripts come back with their words shuffled, as other dictations."""
        made = set()
        for seed in range(self.typed - count, self.typed):
            words = speak(self.further[seed], seed=seed, punctuation=True).split()
            random.Random(seed).shuffle(words)
            made.add(self._finish(" ".join(words)).pk)
        return made

    def _finish(self, transcript: str, **fields: Any) -> Dictation:
        checksum = hashlib.sha256(transcript.encode()).hexdigest()
        usual = {"state": State.DELIVERED, "checksum": checksum, "duration": 0, "due_at": timezone.now()}
        dictation = self.clinic.dictations.create(**usual | fields)
        dictation.revisions.create(kind=Kind.TRANSCRIPT, text=transcript)
        self.words += len(transcript.split())
        return dictation

    def cycle(self) -> Run:
        """What the admin's button does."""
        run = runs.request(self.track, actor=self.admin)
        while run.is_active:
            if self.worker.poll() is not None:
                raise SystemExit("The training worker has stopped.")
            time.sleep(0.5)
            run.refresh_from_db()
        return run

    def exclude_suspects(self, run: Run) -> None:
        suspects = [outlier.sample or outlier.report for outlier in run.outliers.filter(suspect=True)]
        diagnosis.set_excluded(self.track, suspects, True, actor=self.admin)

    def report(self, work: str, run: Run | None = None) -> Point:
        """Prints a row of the table, with the test figures of whatever is live now."""
        live = self.track.live
        if live not in self.measured:
            self.measured[live] = gate.measure(open_release(live), self.test)
        test = self.measured[live]
        dev_set = dev = outcome = seconds = ""
        if run:
            outcome = run.outcome if run.release else f"{run.outcome}: {run.reason}"
            seconds = f"{(run.finished_at - run.created_at).total_seconds():.0f}"
        if run and run.candidate:
            dev_set = f"v{run.dev_set.version}, {run.dev_set.words:,} words"
            dev = f"{run.live['wer']:.2%} → {run.candidate['wer']:.2%}"
        cells = [work, dev_set, dev, outcome, f"{test['wer']:.2%}", test["term_errors"], seconds]
        print("|", " | ".join(map(str, cells)), "|", flush=True)
        return Point(self.words, test["wer"], refused=bool(run and not run.release))
