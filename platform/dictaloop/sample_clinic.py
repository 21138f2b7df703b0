"""The demo's fictional clinic. Its history is made by the real model, queues and training cycle."""

import secrets
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from django.utils import timezone
from tqdm import tqdm

from clinics import signing
from clinics.filing import finished_filing
from crowd import agreements, jobs, submission, texts
from crowd.models import Policy, Queue
from dictaloop import drafts, listening, pipeline
from formatting.files.archives import read_archive
from lm_training.cycles.cycle import run_now
from records import corpus, files, intake
from records.invitations import enrol
from records.models import Author, Clinic, Dictation, Role, State, User, WorkType
from scoring.manifests import Row, read_manifest

SAMPLES = Path(__file__).with_name("samples")
PEOPLE = {
    "admin": ("Demo Admin", Role.ADMIN, {}),
    "worker": ("Demo Worker", Role.WORKER, {"may_transcribe": True, "may_edit": True}),
    "reviewer": ("Demo Reviewer", Role.WORKER, {"may_review": True}),
    "staff": ("Demo Staff", Role.STAFF, {}),
    "clinician": ("Dr Imogen Example", Role.CLINICIAN, {}),
}
# Before each cycle the crowd finishes these dictations, and the clinic brings in these archived reports.
HISTORY = [(slice(0, 9), slice(0)), (slice(9, 12), slice(0, 15)), (slice(12, 14), slice(15, None))]
FOR_CROWD_R, FOR_CROWD_T = slice(14, 16), slice(16, None)
SIGNED = 4


def seed() -> None:
    clinic = Clinic.objects.create(name="Sample Clinic (fictional)")
    people = {login: _enrol(login, clinic) for login in PEOPLE}
    staff, worker = people["staff"], people["worker"]
    Policy(pk=1, sample_percent=0).save()
    rows = sorted(
        read_manifest(SAMPLES / "dictations.jsonl"), key=lambda row: row.extra["priority"] == "stat"
    )
    rows += read_manifest(SAMPLES / "consultation.jsonl")
    with tqdm(
        desc="Setting up the sample clinic", total=len(rows), unit=" dictations", disable=None
    ) as progress:

        def send(batch: Sequence[Row], *queues: Queue) -> None:
            for row in batch:
                _upload(row, clinic, staff)
                for queue in queues:
                    _work(row, queue, worker)
                progress.update()

        for dictated, archived in HISTORY:
            send(rows[dictated], Queue.TRANSCRIBE, Queue.EDIT)
            _import(archived, clinic, staff)
            run_now(clinic, actor=people["admin"])
        send(rows[FOR_CROWD_R], Queue.TRANSCRIBE)
        send(rows[FOR_CROWD_T])
    ready = Dictation.objects.filter(author__user=people["clinician"], state=State.DELIVERED)
    for dictation in ready[:SIGNED]:
        if filing := finished_filing(dictation):
            seen = signing.version_of(dictation, filing)
            signing.sign(dictation, filing.revision.text, seen=seen, actor=people["clinician"])
    pipeline.sweep()


def new_logins() -> str:
    """Passwords are kept only as hashes, so each start makes new ones."""
    lines = ["Sign in as anyone below. The speech is synthetic and the people are fictional.\n"]
    for user in User.objects.order_by("pk")[: len(PEOPLE)]:
        password = secrets.token_hex(6)
        user.set_password(password)
        user.save()
        lines.append(f"  {user.email:<24}{password}")
    return "\n".join(lines) + "\n"


def _enrol(login: str, clinic: Clinic) -> User:
    name, role, qualifications = PEOPLE[login]
    employer = clinic if role in (Role.STAFF, Role.CLINICIAN) else None
    user = User(name=name, email=f"{login}@example.org", role=role, clinic=employer, **qualifications)
    enrol(user, actor=None)
    if role == Role.WORKER:
        user.works_for.add(clinic)
        agreements.accept(user)
    return user


def _upload(row: Row, clinic: Clinic, staff: User) -> None:
    assert row.audio
    intake.accept(
        clinic,
        row.audio,
        file_name=row.audio.name,
        actor=staff,
        author=Author.objects.get_or_create(clinic=clinic, name=row.author)[0],
        patient_name=row.extra["patient"],
        record_number=row.extra["record_number"],
        service_date=timezone.localdate(),
        work_type=WorkType.CONSULTATION if row.audio.stem == "consultation" else WorkType.NOTE,
        stat=row.extra.get("priority") == "stat",
    )
    listening.listen_to_all()
    drafts.draft_all()


def _work(row: Row, queue: Queue, worker: User) -> None:
    job = jobs.claim(worker, queue)
    assert job
    text = row.text if queue == Queue.TRANSCRIBE else row.extra["report"]
    submission.submit(job, worker, replace(texts.starting_work(job), text=text))


def _import(which: slice, clinic: Clinic, staff: User) -> None:
    if reports := read_archive(SAMPLES / "archive.csv").reports[which]:
        with files.scratch() as folder:
            path = folder / f"{len(reports)} sample reports.zip"
            with zipfile.ZipFile(path, "w") as archive:
                for number, report in enumerate(reports):
                    archive.writestr(f"report-{number}.txt", report.text)
            corpus.confirm_archive(
                corpus.import_archive(clinic, path, name=path.name, actor=staff), actor=staff
            )
