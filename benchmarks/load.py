"""Times every page, API route and command on a small and a full database, and holds a crowd autosaving.

Usage: python benchmarks/load.py [--dictations 300000] [--workers 200]
The real pipeline makes the demo's clinic on PostgreSQL, and its dictations are then copied in SQL.
It ends non-zero if a route is over its limit or makes more queries when full, or if anything fails.
"""

import argparse
import os
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain

import django
from django.conf import settings
from django.utils.module_loading import import_string

import population
from clients import Browser, api, clips
from multiplying import multiply
from routes import EXPORTS, Cost, p95, time_routes
from stack import Stack

AUTOSAVE_SECONDS = 5
WORKING_MS, DASHBOARD_MS = 100, 500
DASHBOARDS = ("cycles:", "crowd:statements", "crowd:workers", "metrics")


def misses(route: str, small: Cost, full: Cost) -> Iterator[str]:
    limit = DASHBOARD_MS if route.split()[1].startswith(DASHBOARDS) else WORKING_MS
    if full.milliseconds >= limit:
        yield f"{route} is over {limit} ms"
    if full.queries > small.queries:
        yield f"{route} makes more queries"


def time_jobs(stack: Stack) -> Iterator[tuple[str, float]]:
    """The seconds that each sweep, whole export and command takes."""
    from records.models import User

    def command(install: Stack, *words: str) -> None:
        done = install.run("dictaloop", *words)
        assert done.returncode == 0, done.stdout + done.stderr

    def download(address: str) -> None:
        with admin.stream("GET", address) as response:
            assert sum(map(len, response.raise_for_status().iter_bytes()))

    admin = Browser(stack.url, population.session_of(User.objects.get(email="admin@example.org")))
    backup = stack.folder / "backup.tar"
    with Stack() as empty:
        jobs: dict[str, Callable[[], object]] = {
            **{task: import_string(task) for task in settings.CELERY_BEAT_SCHEDULE},
            **{name: partial(download, address) for name, address in EXPORTS.items()},
            "dictaloop run setup": partial(command, stack, "run", "setup"),
            "dictaloop doctor": partial(command, stack, "doctor"),
            "dictaloop backup": partial(command, stack, "backup", str(backup)),
            "dictaloop restore": partial(command, empty, "restore", str(backup)),
        }
        for name, job in jobs.items():
            began = time.monotonic()
            job()
            yield name, time.monotonic() - began
    backup.unlink()


def autosave(browser: Browser, job: dict, start: float, until: float) -> list[float]:
    times, text = [], job["work"]["text"] * 5
    while start < until:
        time.sleep(max(0, start - time.monotonic()))
        began, text = time.monotonic(), f"{text} word"
        assert browser.save(job, text)
        times.append(time.monotonic() - began)
        start += AUTOSAVE_SECONDS
    return times


def hold_a_crowd(stack: Stack, sessions: list[str], seconds: int) -> None:
    from clinics.keys import make_key
    from records.models import Clinic, ScoreSlice

    browsers = [Browser(stack.url, session) for session in sessions]
    jobs = [browser.claim() for browser in browsers]
    clinic = api(stack.url, make_key(Clinic.objects.get(), "long recordings", actor=None))
    for recording in clips(6, seconds=480):
        clinic.post("dictations/", files={"audio": ("long.wav", recording)}).raise_for_status()
    before = {name: stack.cpu_seconds(name) for name in ("web", "database")}
    heard_before, now = ScoreSlice.objects.order_by("pk").last().pk, time.monotonic()
    starts = [now + AUTOSAVE_SECONDS * at / len(jobs) for at in range(len(jobs))]
    with ThreadPoolExecutor(len(jobs)) as pool:
        times = list(chain(*pool.map(autosave, browsers, jobs, starts, [now + seconds] * len(jobs))))
    heard = sum(part.end - part.start for part in ScoreSlice.objects.filter(pk__gt=heard_before))
    print(
        f"\n{len(jobs)} workers, each saving every {AUTOSAVE_SECONDS} s: {len(times)} saves with no error, "
        f"p95 {p95(times):.0f} ms, while recognition ran at {heard / seconds:.1f}x real time"
    )
    for name, used in before.items():
        print(
            f"CPU of the {name} for each save: {1000 * (stack.cpu_seconds(name) - used) / len(times):.1f} ms"
        )


def print_table(header: list[str], rows: Iterator[list[str]]) -> None:
    print()
    for row in chain([header, ["---"] * len(header)], rows):
        print("|", " | ".join(row), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dictations", type=int, default=300_000)
    parser.add_argument("--workers", type=int, default=200)
    args = parser.parse_args()
    with Stack(
        DICTALOOP_DEV_RECORDINGS="3", DICTALOOP_DEV_WORDS="150", DICTALOOP_METRICS_TOKEN="token"
    ) as stack:
        stack.set_up()
        os.environ.update(stack.settings)
        django.setup()
        from dictaloop import sample_clinic

        sample_clinic.seed()
        stack.start("web")
        stack.wait_for_web()
        small, small_jobs = time_routes(stack.url), dict(time_jobs(stack))
        sessions = population.hire(args.workers)
        print(multiply(args.dictations), flush=True)
        full = time_routes(stack.url)
        routes = sorted(small.keys() & full.keys(), key=full.get, reverse=True)
        print_table(
            ["Route", "p95 small, ms", "Queries", "p95 full, ms", "Queries"],
            ([route, *(f"{figure:.0f}" for figure in (*small[route], *full[route]))] for route in routes),
        )
        print(
            "Reached at one size only:",
            {route: (small | full)[route] for route in small.keys() ^ full.keys()},
        )
        stack.start("recognition", "drafting", "pipeline", "beat")
        hold_a_crowd(stack, sessions, seconds=45)
        for name in ("recognition", "drafting", "pipeline", "beat"):
            stack.kill(name)
        print_table(
            ["Job", "Small, s", "Full, s"],
            ([name, f"{small_jobs[name]:.2f}", f"{took:.2f}"] for name, took in time_jobs(stack)),
        )
        missed = [miss for route in routes for miss in misses(route, small[route], full[route])]
        missed += ["a process logged an error"] * ('"ERROR"' in stack.logs())
    sys.exit(f"Missed: {'; '.join(missed)}" if missed else print("Every limit holds."))


if __name__ == "__main__":
    main()
