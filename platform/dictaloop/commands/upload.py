"""Sends each recording in a folder to a Dictaloop server, once. DICTALOOP_API_KEY holds the API key."""

import argparse
import hashlib
import os
import re
import ssl
import stat
import sys
from collections.abc import Iterator
from pathlib import Path
from time import monotonic, sleep
from typing import BinaryIO
from urllib.parse import urlsplit

import httpx
from tqdm import tqdm

from dictaloop import home

RECORDING = re.compile(r"\.(3gp|aac|aiff?|amr|asf|caf|ds[2s]|flac|m4a|mp[34]|og[ag]|opus|wav|webm|wma)", re.I)
LOCAL = {("http", host) for host in ("127.0.0.1", "localhost", "::1")}
LARGEST = 2**30
LONGEST_WAIT = 60
TRIES = 4


class Outage(OSError):
    """No file would get through now."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="searched with its subfolders; nothing in it is changed")
    parser.add_argument(
        "--watch", action="store_true", help="keep running, and send recordings as they arrive"
    )
    parser.add_argument(
        "--url", default=os.environ.get("DICTALOOP_URL"), help="the server (or DICTALOOP_URL)"
    )
    parser.add_argument("--author", help="who dictated these recordings")
    parser.add_argument(
        "--work-type", help="note, letter, history, operation, discharge, imaging or consultation"
    )
    parser.add_argument("--stat", action="store_true", help="mark them urgent")
    parser.add_argument(
        "--settle", type=float, default=10, metavar="SECONDS", help="how long a file must stay unchanged (10)"
    )


def run(args: argparse.Namespace) -> None:
    url, key = (args.url or "").rstrip("/"), os.environ.get("DICTALOOP_API_KEY", "").strip()
    if not url or not key:
        raise ValueError("name the server with --url, and put an API key in DICTALOOP_API_KEY")
    parts = urlsplit(url)
    if parts.scheme != "https" and (parts.scheme, parts.hostname) not in LOCAL:
        raise ValueError("the server's address must start with https://, so that recordings travel encrypted")
    if not args.folder.is_dir():
        if not args.watch:
            raise ValueError(f"{args.folder} is not a folder")
        say(f"{args.folder} is not there now; waiting for it")
    given = {"author": args.author, "work_type": args.work_type, "stat": args.stat and "true"}
    # The system's own trust store, which is where a hospital puts its certificate authority.
    client = httpx.Client(
        base_url=url,
        headers={"Authorization": f"Bearer {key}"},
        timeout=120,
        verify=ssl.create_default_context(),
    )
    with client:
        sender = Sender(client, {name: value for name, value in given.items() if value}, Ledger(url))
        sender.work(Folder(args.folder, args.settle), args.watch)
    if sender.refused:
        raise ValueError(f"{sender.refused} of the recordings could not be sent")


def say(line: str) -> None:
    tqdm.write(line, file=sys.stderr)


class Ledger:
    """Checksums of what this PC has sent to one server. It holds no file's name, which may be a patient's."""

    def __init__(self, url: str) -> None:
        self.path = home.prepare(home.data_folder()) / f"sent-{hashlib.sha256(url.encode()).hexdigest()[:16]}"
        self.known = set(self.path.read_text().split()) if self.path.exists() else set()

    def add(self, checksum: str) -> None:
        self.known.add(checksum)
        with self.path.open("a") as file:
            # The break comes first, so that a line cut short by a power failure spoils no other.
            file.write(f"\n{checksum}")


class Folder:
    """Finds recordings that have stopped changing. A copier can set any date, so only our clock counts."""

    def __init__(self, path: Path, settle: float) -> None:
        self.path, self.settle = path, settle
        self.seen: dict[Path, tuple[object, float]] = {}
        self.done: dict[Path, object] = {}

    def ready(self) -> list[Path]:
        now, before, self.seen = monotonic(), self.seen, {}
        for path in self._recordings():
            if (state := self.state_of(path)) and self.done.get(path) != state:
                self.seen[path] = (
                    before[path] if path in before and before[path][0] == state else (state, now)
                )
        return [path for path, (_, since) in self.seen.items() if now - since >= self.settle]

    def is_unchanged(self, path: Path) -> bool:
        return self.state_of(path) == self.seen[path][0]

    def finish(self, path: Path) -> None:
        self.done[path] = self.seen.pop(path)[0]

    def state_of(self, path: Path) -> tuple[int, int, int] | None:
        try:
            found = path.stat()
        except OSError:
            return None
        return (found.st_size, found.st_mtime_ns, found.st_ctime_ns) if stat.S_ISREG(found.st_mode) else None

    def _recordings(self) -> Iterator[Path]:
        for parent, folders, names in os.walk(self.path):
            # Hidden and system folders hold deleted recordings, and half-copied ones.
            folders[:] = sorted(name for name in folders if not name.startswith((".", "$")))
            visible = (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~")))
            yield from (path for path in visible if RECORDING.fullmatch(path.suffix))


class Sender:
    def __init__(self, client: httpx.Client, details: dict[str, str], ledger: Ledger) -> None:
        self.client, self.details, self.ledger = client, details, ledger
        self.refused = 0

    def work(self, folder: Folder, watch: bool) -> None:
        failures = 0
        while True:
            troubles = []
            ready = folder.ready()
            for path in tqdm(ready, unit="file", leave=False, disable=None if ready else True):
                try:
                    self._send(path, folder)
                except OSError as error:
                    troubles.append(f"{path.name}: {error}")
                    if isinstance(error, Outage):
                        break
            if not watch and not folder.seen:
                return
            failures = failures + 1 if troubles else 0
            if failures >= TRIES and not watch:
                raise OSError(f"{troubles[0]}; run it again to send the rest")
            wait = min(2**failures / 2, LONGEST_WAIT) if troubles else min(folder.settle / 2 + 0.05, 2)
            if troubles:
                say(f"{troubles[0]}; trying again in {wait:g} s")
            sleep(wait)

    def _send(self, path: Path, folder: Folder) -> None:
        # A recorder's card may hold names in an encoding of its own.
        name = path.name.encode(errors="replace").decode()
        with path.open("rb") as file:
            checksum = hashlib.file_digest(file, "sha256").hexdigest()
            if not folder.is_unchanged(path):
                return
            if checksum in self.ledger.known:
                refusal = ""
            elif file.tell() > LARGEST:
                refusal = "A recording may be 1 GB at most."
            else:
                refusal = self._post(name, file, checksum)
        if refusal:
            # It is not tried again unless it changes, or the command is started anew.
            self.refused += 1
            say(f"{name}: NOT SENT. {refusal}")
        folder.finish(path)

    def _post(self, name: str, file: BinaryIO, checksum: str) -> str:
        """Returns why the server will not have this file, if it will not."""
        try:
            files, headers = {"audio": (name, file)}, {"Idempotency-Key": checksum}
            response = self.client.post(
                "/api/v1/dictations/", data=self.details, files=files, headers=headers
            )
        except httpx.TransportError as fault:
            raise Outage(f"the server cannot be reached ({fault})") from None
        status = response.status_code
        if status == 500:
            raise OSError("the server failed")
        if status > 500 or status in (408, 429):
            raise Outage(f"the server is busy or down (HTTP {status})")
        if status == 413:
            return "It is larger than the server takes."
        if "json" not in response.headers.get("Content-Type", ""):
            raise Outage(f"something other than Dictaloop answered (HTTP {status}): check --url")
        answer = response.json()
        error = answer.get("error", {})
        if response.is_success or "dictation" in error:
            self.ledger.add(checksum)
            outcome = "sent" if status == 201 else "already there"
            print(f"{name}: {outcome} as {(answer.get('id') or error['dictation'])[:8].upper()}", flush=True)
            return ""
        if list(error.get("fields", ())) == ["audio"]:
            return " ".join(error["fields"]["audio"])
        if error.get("code") == "parse_error":
            raise OSError("it was cut off on its way")
        # A wrong key or author is wrong for every file.
        raise ValueError(error.get("message", f"the server answered HTTP {status}"))
