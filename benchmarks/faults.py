"""What the drill does to an install, and the outside servers that it talks to."""

import json
import random
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler

import redis

from stack import PROCESSES, Stack, wait_for


class Neighbours(BaseHTTPRequestHandler):
    """The clinic's webhook receiver, and an LLM that proposes nothing."""

    llm_down_until = 0.0
    llm_calls: Counter[str] = Counter()
    messages: dict[str, set[str]] = defaultdict(set)

    @classmethod
    def take_llm_away(cls) -> None:
        cls.llm_down_until = time.monotonic() + 10

    def llm_is_away(self) -> bool:
        # It is seldom asked, so chance alone might never take it away from anybody.
        if not self.llm_calls:
            self.take_llm_away()
        return time.monotonic() < self.llm_down_until

    def do_POST(self) -> None:
        sent, reply = json.loads(self.rfile.read(int(self.headers["Content-Length"]))), {}
        if self.path == "/hook":
            self.messages[json.dumps(sent, sort_keys=True)].add(self.headers["webhook-id"])
        elif self.llm_is_away():
            self.llm_calls["dropped"] += 1
            return
        else:
            self.llm_calls["answered"] += 1
            reply = {"choices": [{"finish_reason": "stop", "message": {"content": '{"edits": []}'}}]}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *arguments: object) -> None:
        pass


class Faults:
    def __init__(self, stack: Stack, chance: random.Random) -> None:
        self.stack, self.chance, self.counts = stack, chance, Counter()
        self.ambushed: set[str] = set()
        self.kinds: dict[str, Callable[[], object]] = {
            **{f"killed {name}": lambda name=name: self.restart(name) for name in [*PROCESSES, "database"]},
            "emptied the broker": redis.Redis(port=stack.broker_port).flushall,
            "filled the file store": self.fill_store,
            "took the LLM away": Neighbours.take_llm_away,
        }

    def restart(self, name: str) -> None:
        self.stack.kill(name)
        time.sleep(1)
        self.stack.start(name)

    def fill_store(self) -> None:
        filler = self.stack.folder / "data/files/filler"
        with suppress(OSError), filler.open("wb", buffering=0) as file:
            while True:
                file.write(bytes(2**20))
        time.sleep(5)
        filler.unlink()

    def strike(self, until: Callable[[], bool], progress: Callable[[], object]) -> None:
        """Every kind in each round, in a random order."""
        while not until():
            for kind in self.chance.sample(list(self.kinds), len(self.kinds)):
                before = ask(progress)
                time.sleep(self.chance.uniform(2, 6))
                # On a slow machine, processes would otherwise be killed again before they had started.
                with suppress(TimeoutError):
                    wait_for(lambda before=before: ask(progress) != before, 20)
                self.kinds[kind]()
                self.counts[kind] += 1
                self.stack.restart_ended()

    def ambush_training(self, stages: set[str], done: threading.Event) -> None:
        """Kills the trainer once in each of these stages, which chance alone would seldom hit."""
        from lm_training.cycles.models import Run

        position = Run.objects.filter(outcome="running").values_list("stage", "pk", "attempts").first
        struck = None
        while self.ambushed != stages and not done.wait(0.01):
            seen = ask(position)
            stage = seen and seen[0].partition(" ")[0]
            if (
                stage in stages - self.ambushed
                and seen != struck
                and (trainer := self.stack.running.get("training"))
            ):
                trainer.kill()
                trainer.wait()
                # It counts only if the trainer had not moved on by then.
                if (struck := ask(position)) == seen:
                    self.ambushed.add(stage)
                    self.counts[f"killed the trainer while {stage}"] += 1


def ask(question: Callable[[], object]) -> object:
    """None while the database is away."""
    from django.db import DatabaseError, connection

    try:
        return question()
    except DatabaseError:
        connection.close()
        return None
