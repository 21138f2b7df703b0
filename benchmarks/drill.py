"""Pushes dictations through production while its parts fail at random, and checks that none is lost.

Usage: sudo .venv/bin/python benchmarks/drill.py [--dictations 200] [--seed 1]
It needs Linux, PostgreSQL, Redis, and root to mount the small file store that it fills.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.server import ThreadingHTTPServer
from typing import TYPE_CHECKING

import django
import httpx
from django.core.files.base import ContentFile

from clients import SAMPLES, Browser, api, clips
from faults import Faults, Neighbours, ask
from population import populate
from scoring.manifests import read_manifest
from stack import Stack, wait_for

if TYPE_CHECKING:
    from records.models import Clinic

PATIENT = "Zebedee Quillfeather"
WORKERS = 4
# The uploads are half of the samples, whole and then in clips. The other half is the dev set.
ROWS = read_manifest(SAMPLES / "dictations.jsonl")
WHOLE, DEV = ROWS[:10], ROWS[10:]
AMBUSHED = {"estimating", "deploying"}


def upload_all(client: httpx.Client, recordings: list[bytes]) -> list[str]:
    def upload(number: int) -> str | None:
        details = {"patient_name": f"{PATIENT} {number}", "stat": number % 10 == 0}
        audio, once = {"audio": ("clip.wav", recordings[number])}, {"Idempotency-Key": str(number)}
        with suppress(httpx.HTTPError):
            return (
                client.post("dictations/", data=details, files=audio, headers=once)
                .raise_for_status()
                .json()["id"]
            )
        return None

    return [time.sleep(0.5) or wait_for(lambda n=number: upload(n)) for number in range(len(recordings))]


def transcript_of(seconds: float) -> str:
    """A clip is cut mid-word and has none. Left with only its marks, it is never tuned on or judged by."""
    return next((row.text for row in WHOLE if abs(row.extra["duration"] - seconds) < 0.02), "")


def work(browser: Browser, confirmed: dict[str, list[str]], done: threading.Event) -> None:
    """Adds a word at each save to what the server says it has, so a lost save stays lost, and shows."""
    while not done.is_set():
        try:
            if not (job := browser.claim()):
                time.sleep(1)
                continue
            mark = "".join(random.choices("bcdfghjklmnpqrstvwxz", k=9))
            text = job["work"]["text"]
            if not job["version"] and not job["makes_report"]:
                text = transcript_of(job["duration"])
            if browser.save(job, f"{text} {mark}"):
                confirmed[job["url"].split("/")[-2]].append(mark)
            # Only every other turn submits, so that saved work must outlast a while of faults.
            if random.random() < 0.5:
                browser.submit(job)
        except httpx.HTTPError:
            time.sleep(1)


def give_training_material(clinic: "Clinic") -> None:
    from lm_training.cycles import runs, standards
    from records.corpus import confirm_archive, import_archive

    confirm_archive(import_archive(clinic, SAMPLES / "archive.csv", name="a.csv", actor=None), actor=None)
    manifest = "\n".join(json.dumps({"audio_filepath": row.audio.name, "text": row.text}) for row in DEV)
    recordings = [ContentFile(row.audio.read_bytes(), row.audio.name) for row in DEV]
    standards.import_set(
        runs.track_of(clinic), [ContentFile(manifest.encode(), "dev.jsonl"), *recordings], actor=None
    )


def deployed_or_asked_for() -> bool:
    """The faults may have spoiled every cycle so far, so the admin starts up to three more."""
    from lm_training.cycles import runs
    from lm_training.cycles.models import Track, Trigger

    track = Track.objects.get()
    if track.live or track.runs.filter(trigger=Trigger.ADMIN).count() >= 3:
        return True
    runs.request(track)
    return False


def broken_promises(faults: Faults, accepted: list[str], confirmed: dict[str, list[str]]) -> list[str]:
    from crowd.models import Entry, Job
    from records import files, seals
    from records.models import Dictation, Kind, Purge, Revision, StoredRelease
    from records.releases import open_release

    def once_each(ids: object) -> bool:
        return Counter(map(str, ids)) == Counter(accepted)

    subject = "dictation__public_id"
    kept = {
        str(job.public_id): job.dictation.latest(Kind.REPORT if job.makes_report else Kind.TRANSCRIPT).text
        for job in Job.objects.all()
    }
    told = [body for body in Neighbours.messages if "report.ready" in body]
    owned = {row.folder for model in (Dictation, StoredRelease) for row in model.objects.all()}
    owned |= set(Purge.objects.values_list("name", flat=True))
    promises = {
        "each upload is one dictation": once_each(Dictation.objects.values_list("public_id", flat=True)),
        "each has one report": once_each(
            Revision.objects.filter(kind=Kind.REPORT).values_list(subject, flat=True)
        ),
        "each is billed once": once_each(Entry.objects.filter(worker=None).values_list(subject, flat=True)),
        "each has its audio": all(d.audio.size and d.playback.size for d in Dictation.objects.all()),
        "each was announced under one id": len(told) == len(accepted)
        and all(len(Neighbours.messages[body]) == 1 for body in told),
        "each confirmed save is there": all(
            mark in kept[job] for job, marks in confirmed.items() for mark in marks
        ),
        "erasure can reach each stored file": all(
            "/".join(name.split("/")[:2]) in owned
            for top in ("dictations", "releases")
            for name in files.walk(top)
        ),
        "the trainer was killed in each stage": faults.ambushed == AMBUSHED,
        "the LLM was missed": Neighbours.llm_calls["dropped"] > 0,
        "a release is live, and opens": any(
            open_release(stored).fusion() for stored in StoredRelease.objects.filter(live=True)
        ),
        "the audit log's seals hold": not seals.find_tampering(),
        "no log names a patient": PATIENT.split()[1].lower() not in faults.stack.logs().lower(),
    }
    return [promise for promise, held in promises.items() if not held]


def drill(stack: Stack, hook: str, count: int, seed: int) -> list[str]:
    from clinics.models import AllowedHost, Destination, Message
    from lm_training.cycles.models import Run
    from records.models import Clinic, Dictation, Revision

    chance, began, done, confirmed = (
        random.Random(seed),
        time.monotonic(),
        threading.Event(),
        defaultdict(list),
    )
    logins, faults, clinic = populate(WORKERS), Faults(stack, chance), Clinic.objects.get()
    recordings = [row.audio.read_bytes() for row in WHOLE] + clips(
        count - len(WHOLE), seconds=3, samples=len(WHOLE)
    )
    AllowedHost.objects.create(clinic=clinic, host="127.0.0.1")
    Destination.objects.create(clinic=clinic, channel="webhook", address=hook, secret="whsec_c2VjcmV0")
    give_training_material(clinic)
    stack.start_all()
    delivered = Dictation.objects.filter(state="delivered", unsettled=False)
    unfinished = [Message.objects.filter(progress="waiting"), Run.objects.active()]
    with ThreadPoolExecutor(WORKERS + 2) as pool:
        try:
            uploads = pool.submit(upload_all, api(stack.url, logins["key"]), recordings)
            crowd = [
                pool.submit(work, Browser(stack.url, session), confirmed, done)
                for session in logins["workers"]
            ]
            crowd.append(pool.submit(faults.ambush_training, AMBUSHED, done))
            faults.strike(
                until=lambda: uploads.done() and (ask(delivered.count) or 0) > 0.7 * count,
                progress=Revision.objects.count,
            )
            wait_for(lambda: stack.restart_ended() or ask(deployed_or_asked_for), 900)
            wait_for(
                lambda: (
                    stack.restart_ended()
                    or ask(
                        lambda: delivered.count() == count and not any(rows.exists() for rows in unfinished)
                    )
                ),
                900,
            )
        finally:
            done.set()
    for each in crowd:
        each.result()
    saves = sum(map(len, confirmed.values()))
    print(f"{count} dictations and {saves} confirmed saves in {time.monotonic() - began:.0f} s")
    print(f"{faults.counts.total()} faults:", dict(sorted(faults.counts.items())))
    print(
        "Cycles:",
        dict(Counter(Run.objects.values_list("outcome", flat=True))),
        "LLM calls:",
        dict(Neighbours.llm_calls),
    )
    print("Reasons:", *Run.objects.values_list("reason", flat=True), sep="\n  ")
    return broken_promises(faults, uploads.result(), confirmed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dictations", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    neighbours = ThreadingHTTPServer(("127.0.0.1", 0), Neighbours)
    threading.Thread(target=neighbours.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{neighbours.server_port}"
    settings = {
        "LLM_URL": address,
        "LLM_MODEL": "scripted",
        "DEV_WORDS": "100",
        "DEV_RECORDINGS": "2",
        "NEW_TRANSCRIPTS": "15",
    }
    with Stack(**{f"DICTALOOP_{name}": value for name, value in settings.items()}) as stack:
        stack.set_up()
        os.environ.update(stack.settings)
        django.setup()
        (store := stack.folder / "data/files").mkdir(exist_ok=True)
        subprocess.run(
            ["mount", "-t", "tmpfs", "-o", f"size={args.dictations + 100}m", "tmpfs", store], check=True
        )
        try:
            broken = drill(stack, f"{address}/hook", args.dictations, args.seed)
        finally:
            subprocess.run(["umount", "--lazy", store], check=True)
    sys.exit(f"Not so: {'; '.join(broken)}" if broken else print("Nothing was lost, and nothing doubled."))


if __name__ == "__main__":
    main()
