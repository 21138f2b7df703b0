"""Runs every process of an embedded install, and starts again any that ends."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path

from filelock import FileLock, Timeout

from dictaloop import home
from dictaloop.commands.run import PROCESSES

GRACE = 3.0


@contextmanager
def claim(folder: Path, host: str, port: int) -> Iterator[socket.socket]:
    """Takes the data folder and the port, and names both in the environment that the settings read."""
    if host not in ("127.0.0.1", "localhost") and not os.environ.get("DICTALOOP_URL"):
        raise ValueError("to listen beyond loopback, set DICTALOOP_URL to the address that users will open")
    try:
        lock = FileLock(home.prepare(folder) / "serve.lock").acquire(timeout=0)
    except Timeout:
        raise ValueError(f"Dictaloop is already running on {folder}") from None
    with lock:
        try:
            listener = socket.create_server((host, port))
        except (OSError, OverflowError) as error:
            raise ValueError(f"cannot listen on {host}:{port}; choose another --port ({error})") from None
        os.environ["DICTALOOP_DATA"] = str(folder)
        os.environ.setdefault("DICTALOOP_URL", f"http://127.0.0.1:{listener.getsockname()[1]}")
        with listener:
            yield listener


def supervise(listener: socket.socket, greeting: str) -> None:
    """Returns when told to stop. Work that is cut off resumes on the next start, once its lease lapses."""
    from dictaloop.broker import open_broker

    open_broker()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    running = {name: start(name, listener) for name in PROCESSES}
    try:
        wait_until_ready(listener)
        print(
            f"Dictaloop is ready at {os.environ['DICTALOOP_URL']} (Ctrl+C stops it)\n\n{greeting}", flush=True
        )
        while True:
            time.sleep(1)
            for name, process in running.items():
                if process.poll() is not None:
                    print(
                        f"The {name} process ended with status {process.returncode}; starting it again",
                        file=sys.stderr,
                    )
                    stop([process])
                    running[name] = start(name, listener)
    except KeyboardInterrupt:
        pass
    finally:
        stop(list(running.values()))


def start(name: str, listener: socket.socket) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-m", "dictaloop", "run", name, "--supervised"]
    shared = [listener.fileno()] if name == "web" else []
    command += [f"--bind=fd://{descriptor}" for descriptor in shared]
    return subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=shared, process_group=0)


def wait_until_ready(listener: socket.socket) -> None:
    """The port is already open, so this request waits in its queue until the web server takes it."""
    host, port = listener.getsockname()
    connection = HTTPConnection(host, port, timeout=300)
    connection.request("GET", "/healthz")
    connection.getresponse().close()


def stop(processes: list[subprocess.Popen[bytes]]) -> None:
    deadline = time.monotonic() + GRACE
    for process in processes:
        process.terminate()
    for process in processes:
        with suppress(subprocess.TimeoutExpired):
            process.wait(max(0.0, deadline - time.monotonic()))
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
