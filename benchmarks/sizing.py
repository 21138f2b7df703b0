"""Measures the CPU time and the storage that an hour of audio takes, from upload to delivered report.

Usage: python benchmarks/sizing.py
It sends twenty minutes of synthetic two-minute dictations to the demo's clinic, which has a live release.
"""

import os
from collections import Counter

import django
from django.db import connection

import population
from clients import Browser, api, clips
from stack import PROCESSES, Stack, wait_for

COUNT, SECONDS = 10, 120


def take_through(stack: Stack, key: str, worker: Browser, recordings: list[bytes]) -> None:
    from lm_training.cycles.models import Sample
    from records.models import Dictation
    from records.workflow import UNDER_WAY

    for recording in recordings:
        api(stack.url, key).post("dictations/", files={"audio": ("a.wav", recording)}).raise_for_status()
    wait_for(lambda: not Dictation.objects.filter(state="drafting").exists(), 900)
    while Dictation.objects.filter(state__in=UNDER_WAY).exists():
        job = wait_for(worker.claim)
        for end in ("", "peaks", "audio"):
            worker.get(job["url"] + end).raise_for_status()
        assert worker.save(job, f"{job['work']['text']} again")
        worker.submit(job)
    wait_for(lambda: not Dictation.objects.filter(unsettled=True) and not Sample.objects.filter(stale__gt=0))


def stored(stack: Stack) -> Counter[str]:
    """Bytes in the database, and in each kind of file."""
    sizes, folder = Counter[str](), stack.folder / "data/files/dictations"
    with connection.cursor() as cursor:
        cursor.execute("VACUUM FULL")
        cursor.execute("SELECT sum(pg_total_relation_size(relid))::bigint FROM pg_stat_user_tables")
        sizes["database"] = cursor.fetchone()[0]
    for path in folder.rglob("*"):
        if path.is_file():
            sizes[path.relative_to(folder).parts[1]] += path.stat().st_size
    return sizes


def main() -> None:
    with Stack(
        DICTALOOP_DEV_RECORDINGS="3", DICTALOOP_DEV_WORDS="150", DICTALOOP_NEW_TRANSCRIPTS="1000"
    ) as stack:
        stack.set_up()
        os.environ.update(stack.settings)
        django.setup()
        from clinics.keys import make_key
        from dictaloop import sample_clinic
        from records.models import AuditEvent, Clinic

        sample_clinic.seed()
        stack.start_all()
        key, worker = (
            make_key(Clinic.objects.get(), "sizing", actor=None),
            Browser(stack.url, *population.hire(1)),
        )
        # Finishes the demo's open work, and has each process load its libraries.
        take_through(stack, key, worker, clips(1, seconds=10))
        sizes, events = stored(stack), AuditEvent.objects.count()
        used = {name: stack.cpu_seconds(name) for name in [*PROCESSES, "database", "broker"]}
        take_through(stack, key, worker, clips(COUNT, seconds=SECONDS))
        hours = COUNT * SECONDS / 3600
        print(f"For each hour of audio, in {COUNT / hours:.0f} dictations:")
        for name, before in used.items():
            print(f"  {name}: {(stack.cpu_seconds(name) - before) / hours:.1f} CPU seconds")
        for name, size in (stored(stack) - sizes).items():
            print(f"  {name}: {size / hours / 1e6:.2f} MB")
        print(f"  audit log: {(AuditEvent.objects.count() - events) / hours:.0f} rows")


if __name__ == "__main__":
    main()
