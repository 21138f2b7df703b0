"""Runs one process of an install. `serve` runs them all; docker-compose.yml gives each a container."""

import os
import signal
import sys
import threading
from argparse import SUPPRESS, ArgumentParser, Namespace

import django
from django.conf import settings

from dictaloop import home

# Each queue, with its worker's threads. A queue has a process of its own, so that none holds up another.
WORKERS = {"recognition": 1, "drafting": 4, "pipeline": 2, "delivery": 8, "training": 1}
PROCESSES = ["web", *WORKERS, "beat"]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "process", choices=["setup", *PROCESSES], help="`setup` migrates and fetches the model"
    )
    parser.add_argument("--bind", default="127.0.0.1:8000", help="where `web` listens (default: %(default)s)")
    parser.add_argument("--supervised", action="store_true", help=SUPPRESS)


def run(args: Namespace) -> None:
    if args.supervised:
        threading.Thread(target=stop_with_parent, daemon=True).start()
    # The hourly task does this too, but on one host only.
    home.clear_leftovers(settings.DATA)
    if args.process == "setup":
        set_up()
    elif args.process == "web":
        serve_web(args.bind)
    else:
        run_celery(args.process)


def set_up() -> None:
    from dictaloop import install
    from speech.model import Model

    install.migrate()
    Model.configured().prepare()
    if invitation := install.first_admin():
        print(invitation)


def serve_web(bind: str) -> None:
    from gunicorn.app.wsgiapp import run as gunicorn

    workers = os.environ.get("DICTALOOP_WEB_WORKERS") or "2"
    options = f"--workers {workers} --threads 8 --graceful-timeout 5 --log-level warning --no-control-socket"
    sys.argv = ["gunicorn", "dictaloop.wsgi", "--bind", bind, *options.split()]
    gunicorn()


def run_celery(process: str) -> None:
    # `setup` has made Django's checks, which would load every view into every worker.
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    django.setup()
    from dictaloop.celery import app
    from records.heartbeat import heartbeat
    from records.releases import drop_mirrors

    if process == "beat":
        # Every entry is a short interval, so there is no state worth a file.
        app.start(["--quiet", "beat", "--scheduler", "celery.beat:Scheduler"])
        return
    if process == "training":
        os.nice(10)
    if process == "recognition":
        from speech.recogniser import load_recogniser

        load_recogniser()
    options = f"--queues {process} --pool threads --concurrency {WORKERS[process]} --hostname {process}@%h"
    options += f" --without-gossip --without-mingle --without-heartbeat --loglevel {settings.LOG_LEVEL}"
    # With S3, each host has its own copies of releases, which an erasure on another host cannot reach.
    with heartbeat(drop_mirrors):
        app.start(["--quiet", "worker", *options.split()])


def stop_with_parent() -> None:
    """`serve` holds the other end of standard input, so this returns even if `serve` is killed outright."""
    os.read(0, 1)
    os.killpg(0, signal.SIGKILL)
