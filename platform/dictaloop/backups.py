"""One tar file with the database, the file store and the generated secret key. It holds patient records."""

import io
import json
import os
import shutil
import sqlite3
import subprocess
import tarfile
from contextlib import closing, suppress
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import connection
from tqdm import tqdm

from dictaloop import install
from records import files, seals

FORMAT = 1


def back_up(target: Path) -> None:
    """Safe while the service runs. A file is stored before its row, so the files go in after the database."""
    if target.exists():
        raise ValueError(f"{target} already exists")
    install.require_data()
    unfinished = target.with_name(f"{target.name}.unfinished")
    try:
        with tarfile.open(unfinished, "w") as tar, files.scratch() as folder:
            _add(tar, "backup.json", json.dumps({"format": FORMAT, "database": connection.vendor}).encode())
            # The audit log's newest seal goes first: a later one would name rows that the dump lacks.
            for name in files.walk(seals.HEADS):
                _add(tar, f"files/{name}", b"")
            _dump(folder / "database")
            stored = [name for name in files.walk("") if not name.startswith(f"{seals.HEADS}/")]
            for name in tqdm(stored, "Files", disable=None):
                # One that has gone since the listing was erased, and should not come back.
                with suppress(FileNotFoundError), files.local_copy(name) as path:
                    tar.add(path, f"files/{name}")
            if not os.environ.get("DICTALOOP_SECRET_KEY"):
                _add(tar, "secret-key", settings.SECRET_KEY.encode())
            tar.add(folder / "database", "database")
        unfinished.rename(target)
    finally:
        unfinished.unlink(missing_ok=True)


def restore(source: Path) -> None:
    """Only into an empty install. The database comes last, so a restore that breaks off can be run again."""
    if connection.introspection.table_names():
        raise ValueError("this install already has a database: restore into an empty one")
    try:
        with tarfile.open(source) as tar, files.scratch() as folder:
            about = json.load(_open(tar, "backup.json"))
            if about["format"] > FORMAT:
                raise ValueError("this backup was made by a newer Dictaloop: upgrade first")
            if about["database"] != connection.vendor:
                raise ValueError(
                    f"this is a {about['database']} backup, and this install uses {connection.vendor}"
                )
            with (folder / "database").open("wb") as dump:
                shutil.copyfileobj(_open(tar, "database"), dump)
            for member in tqdm(tar.getmembers(), "Files", disable=None):
                if member.name.startswith("files/") and (content := tar.extractfile(member)):
                    name = member.name.removeprefix("files/")
                    default_storage.delete(name)
                    default_storage.save(name, File(content))
            with suppress(KeyError):
                (settings.DATA / "secret-key").write_bytes(_open(tar, "secret-key").read())
            _load(folder / "database")
    except (tarfile.TarError, KeyError):
        raise ValueError(f"{source} is not a whole Dictaloop backup") from None
    install.migrate()


def _add(tar: tarfile.TarFile, name: str, content: bytes) -> None:
    member = tarfile.TarInfo(name)
    member.size = len(content)
    tar.addfile(member, io.BytesIO(content))


def _open(tar: tarfile.TarFile, name: str) -> IO[bytes]:
    if content := tar.extractfile(name):
        return content
    raise KeyError(name)


def _dump(path: Path) -> None:
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("VACUUM INTO %s", [str(path)])
    else:
        _postgres("pg_dump", "--format=custom", f"--file={path}")


def _load(path: Path) -> None:
    if connection.vendor == "sqlite":
        with closing(sqlite3.connect(path)) as dump:
            dump.backup(connection.connection)
    else:
        _postgres("pg_restore", "--no-owner", "--no-privileges", "--single-transaction", str(path))


def _postgres(program: str, *arguments: str) -> None:
    """Passes the connection in the environment, which keeps its password out of the process list."""
    database = connection.settings_dict
    given = {f"PG{name}": database[name] for name in ("HOST", "PORT", "USER", "PASSWORD")}
    given |= {f"PG{name.upper()}": value for name, value in database["OPTIONS"].items()}
    environment = os.environ | {name: str(value) for name, value in given.items() if value}
    command = [program, f"--dbname={database['NAME']}", *arguments]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        raise ValueError(" ".join(done.stderr.split()))
