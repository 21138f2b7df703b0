import json
import re
import sys
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import kombu
import pytest

import population
from clients import api, clips
from stack import Stack, missing_programs, wait_for

LEASE = 4
# Celery acknowledges a message before its task runs, and so would never deliver a running one again.
# Acknowledging late is the worst case.
SETTINGS = f"""
from datetime import timedelta
from dictaloop.settings import *
from records import heartbeat

CELERY_TASK_ACKS_LATE = True
heartbeat.LEASE = timedelta(seconds={LEASE})
"""


@pytest.fixture
def slow_engine():
    """A second recogniser, which keeps each task that calls it waiting until it is told to answer."""

    class Engine(BaseHTTPRequestHandler):
        def do_POST(self):
            server.calls.append(self.rfile.read(int(self.headers["Content-Length"])))
            server.answer.wait()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(b'{"text": "subjective"}')

    with ThreadingHTTPServer(("127.0.0.1", 0), Engine) as server:
        server.calls, server.answer = [], threading.Event()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.answer.set()
        server.shutdown()


@pytest.mark.model
@pytest.mark.skipif(bool(missing_programs()), reason="needs PostgreSQL and Redis")
def test_a_task_that_outlasts_the_visibility_timeout_and_its_lease_works_once(slow_engine, tmp_path):
    (tmp_path / "impatient.py").write_text(SETTINGS)
    with Stack(
        PYTHONPATH=str(tmp_path),
        DJANGO_SETTINGS_MODULE="impatient",
        DICTALOOP_LOG_LEVEL="INFO",
        DICTALOOP_ENGINE_SLOW_URL=f"http://127.0.0.1:{slow_engine.server_port}",
        DICTALOOP_ENGINE_SLOW_MODEL="slow",
    ) as stack:
        stack.set_up()
        clinic = api(stack.url, json.loads(stack.run(sys.executable, population.__file__, "0").stdout)["key"])
        stack.start("web", "pipeline", "recognition", "drafting")
        stack.wait_for_web()
        audio = {"audio": ("clip.wav", *clips(1, seconds=3, samples=1))}
        clinic.post("dictations/", files=audio).raise_for_status()
        wait_for(lambda: slow_engine.calls)

        options = {"visibility_timeout": 1, "unacked_mutex_key": "the test's own"}
        with kombu.Connection(stack.settings["CELERY_BROKER_URL"], transport_options=options) as broker:
            time.sleep(2 * LEASE)
            # What each worker does for itself, but only every 100 seconds.
            broker.default_channel.qos.restore_visible()

        def ended_twice():
            return 2 in Counter(re.findall(r"tasks\.draft\[([\w-]+)\] succeeded", stack.logs())).values()

        # The second delivery gets the time to start on the same dictation, if it would.
        time.sleep(2)
        slow_engine.answer.set()
        wait_for(ended_twice, 60)
        assert len(slow_engine.calls) == 1
        drafts = stack.run(
            "psql", stack.settings["DATABASE_URL"], "-Atc", "SELECT kind FROM records_revision"
        )
        assert drafts.stdout.split() == ["draft"]
