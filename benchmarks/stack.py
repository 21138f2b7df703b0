"""Production without Docker: docker-compose.yml's own commands, on a private PostgreSQL and Redis."""

import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self, TypeVar

import httpx
import yaml

T = TypeVar("T")

COMPOSE = Path(__file__).parents[1] / "docker-compose.yml"
SERVICES = yaml.safe_load(COMPOSE.read_text())["services"]
COMMANDS = {name: service["command"] for name, service in SERVICES.items() if service["image"] == "dictaloop"}
PROCESSES = [name for name in COMMANDS if name != "setup"]
# Debian keeps PostgreSQL's server programs off the PATH.
PATH = os.pathsep.join(
    [
        str(Path(sys.executable).parent),
        *map(str, Path("/usr/lib/postgresql").glob("*/bin")),
        os.environ["PATH"],
    ]
)


def missing_programs() -> list[str]:
    return [name for name in ("postgres", "redis-server") if not shutil.which(name, path=PATH)]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(condition: Callable[[], T], seconds: float = 240) -> T:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} seconds in vain")
        time.sleep(0.3)
    return result


def answers(url: str) -> bool:
    with suppress(httpx.TransportError):
        return httpx.get(url, trust_env=False).is_success
    return False


class Stack:
    def __init__(self, **settings: str) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="dictaloop-stack-"))
        self.web_port, self.database_port, self.broker_port = free_port(), free_port(), free_port()
        self.url = f"http://127.0.0.1:{self.web_port}"
        self.running: dict[str, subprocess.Popen[bytes]] = {}
        self.settings = {
            "DICTALOOP_DATA": str(self.folder / "data"),
            "DICTALOOP_URL": self.url,
            "DATABASE_URL": f"postgres://dictaloop@127.0.0.1:{self.database_port}/postgres",
            "CELERY_BROKER_URL": f"redis://127.0.0.1:{self.broker_port}",
            "DJANGO_SETTINGS_MODULE": "dictaloop.settings",
            "PATH": PATH,
            **settings,
        }

    def __enter__(self) -> Self:
        self.folder.chmod(0o711)
        (self.folder / "postgres").mkdir(mode=0o700)
        if os.geteuid() == 0:
            shutil.chown(self.folder / "postgres", "nobody")
        self.spawn(
            "initdb", "initdb -D postgres -U dictaloop -A trust -E UTF8 --no-sync", as_nobody=True
        ).wait()
        self.start("database", "broker")
        wait_for(
            lambda: self.run("pg_isready", "-h", "127.0.0.1", "-p", str(self.database_port)).returncode == 0
        )
        return self

    def __exit__(self, *error: object) -> None:
        for name in reversed(list(self.running)):
            self.kill(name)
        shutil.rmtree(self.folder, ignore_errors=True)

    def run(self, *command: str, **settings: str) -> subprocess.CompletedProcess[str]:
        environment = os.environ | self.settings | settings
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    def set_up(self) -> str:
        done = self.run(*shlex.split(COMMANDS["setup"]))
        assert done.returncode == 0, done.stderr
        return done.stdout

    def start(self, *names: str) -> None:
        for name in names:
            if name == "database":
                listen = f"-D postgres -h 127.0.0.1 -p {self.database_port} -k ''"
                self.spawn(name, f"{SERVICES[name]['command']} {listen}", as_nobody=True)
            elif name == "broker":
                self.spawn(name, f"redis-server --save '' --bind 127.0.0.1 --port {self.broker_port}")
            else:
                # The one change: a container's own network becomes a free loopback port.
                self.spawn(name, COMMANDS[name].replace("0.0.0.0:8000", f"127.0.0.1:{self.web_port}"))

    def start_all(self) -> None:
        self.start(*PROCESSES)
        self.wait_for_web()

    def wait_for_web(self) -> None:
        wait_for(lambda: answers(f"{self.url}/readyz"))

    def restart_ended(self) -> None:
        """What Docker's restart policy does."""
        self.start(*(name for name in PROCESSES if self.running[name].poll() is not None))

    def spawn(self, name: str, command: str, *, as_nobody: bool = False) -> subprocess.Popen[bytes]:
        with (self.folder / f"{name}.log").open("ab") as log:
            self.running[name] = subprocess.Popen(
                shlex.split(command),
                env=os.environ | self.settings,
                cwd=self.folder,
                stdout=log,
                stderr=log,
                process_group=0,
                # PostgreSQL refuses to run as root.
                user="nobody" if as_nobody and os.geteuid() == 0 else None,
            )
        return self.running[name]

    def kill(self, name: str) -> None:
        """With no chance to tidy up. For PostgreSQL that is immediate shutdown, from which it recovers."""
        process = self.running.pop(name)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGQUIT if name == "database" else signal.SIGKILL)
        process.wait()

    def cpu_seconds(self, name: str) -> float:
        """Of a process and its children, ended or not. Linux only."""
        pid, ticks = str(self.running[name].pid), 0
        for path in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError):
                _, parent, *fields = path.read_text().rpartition(")")[2].split()
                if pid in (path.parent.name, parent):
                    ticks += sum(map(int, fields[9:13]))
        return ticks / os.sysconf("SC_CLK_TCK")

    def logs(self) -> str:
        return "".join(path.read_text() for path in self.folder.glob("*.log") if path.stem in PROCESSES)
