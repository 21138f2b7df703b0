"""Times claim plus submit with 100 jobs queued and with 100,000: python benchmarks/crowd_queue.py"""

import random
import time
from collections.abc import Callable
from datetime import timedelta

from clients import Browser
from crowd_site import report, running_site
from population import hire, session_of

ROUNDS, WARM_UP = 60, 3
TEXT = "the patient has no pain in the left knee period " * 30


def add_job() -> None:
    from django.db import transaction
    from django.utils import timezone

    from crowd import jobs
    from records.models import Clinic

    due = timezone.now() + timedelta(seconds=random.randrange(86_400))
    with transaction.atomic():
        fields = {"state": "transcribing", "duration": 120, "stat": random.random() < 0.02, "due_at": due}
        jobs.follow(Clinic.objects.get().dictations.create(**fields))


def multiply(times: int) -> None:
    """Copies every waiting job and its dictation inside the database, which takes seconds and not minutes."""
    from django.db import connection

    from crowd.models import Job
    from records.models import Dictation

    new_uuid = "lower(hex(randomblob(16)))" if connection.vendor == "sqlite" else "gen_random_uuid()"
    copies = (
        f"WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < {times - 1})"
    )
    changed = {"id": "id + n * 10000", "dictation_id": "dictation_id + n * 10000", "public_id": new_uuid}
    with connection.cursor() as cursor:
        for model, waiting in (
            (Dictation, "state = 'transcribing'"),
            (Job, "queue = 'transcribe' AND ended_at IS NULL"),
        ):
            table, columns = model._meta.db_table, [field.column for field in model._meta.concrete_fields]
            names = ", ".join(f'"{name}"' for name in columns)
            values = ", ".join(changed.get(name, f'"{name}"') for name in columns)
            cursor.execute(
                f"INSERT INTO {table} ({names}) {copies} SELECT {values} FROM {table}, copies WHERE {waiting}"
            )
        cursor.execute("ANALYZE")


def measure(name: str, act: Callable[[], object], rounds: int = ROUNDS) -> float:
    times = []
    for _ in range(WARM_UP + rounds):
        began = time.perf_counter()
        act()
        times.append((time.perf_counter() - began) * 1000)
        if rounds == ROUNDS:
            add_job()
    return report(name, times[WARM_UP:])


def main(url: str) -> None:
    from crowd import jobs, submission
    from crowd.work import Work
    from records.models import User

    browser = Browser(url, hire(1)[0])
    User.objects.update(may_edit=False)
    worker, admin = User.objects.get(role="worker"), Browser(url, session_of(User.objects.get(role="admin")))
    sheet: dict = {}

    def in_process() -> None:
        submission.submit(jobs.claim(worker), worker, Work(TEXT))

    def as_the_editor_does() -> None:
        """One request checks, submits, claims, and answers with the next job. The text is already saved."""
        sheet.update(
            browser.post(f"{sheet['url']}submit", json={"version": sheet["version"], "next": True}).json()[
                "next"
            ]
        )

    results = []
    for _ in range(100):
        add_job()
    for queued in (100, 100_000):
        if queued > 100:
            browser.post(f"{sheet['url']}give-back", json={})
            multiply(1000)
        calls = measure(f"{queued:,} queued: claim and submit", in_process)
        sheet.update(browser.claim())
        times = []
        for _ in range(WARM_UP + ROUNDS):
            browser.save(sheet, TEXT)
            began = time.perf_counter()
            as_the_editor_does()
            times.append((time.perf_counter() - began) * 1000)
            add_job()
        results.append(
            (calls, report(f"{queued:,} queued: the same by HTTP, with the next job", times[WARM_UP:]))
        )
        measure(
            f"{queued:,} queued: a worker's queues page", lambda: browser.get("/work/").raise_for_status(), 20
        )
        measure(
            f"{queued:,} queued: the admin's board", lambda: admin.get("/work/board/").raise_for_status(), 20
        )
    print(
        "100,000 against 100, at p95:",
        *(f"{large / small:.2f}x" for small, large in zip(*results, strict=True)),
    )


if __name__ == "__main__":
    with running_site() as address:
        main(address)
