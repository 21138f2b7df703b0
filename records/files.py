"""The file store, on a volume or in S3: audio, scores and releases."""

import os
import posixpath
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, cast

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import transaction
from django.db.models.fields.files import FieldFile
from django.utils import timezone

from records.models import Purge

if TYPE_CHECKING:
    from storages.backends.s3 import S3File

# No upload or release takes this long to store, so whoever began it was killed.
ABANDONED = timedelta(days=1)
BLOCK = 64 * 1024


def on_disk(name: str | FieldFile) -> Path | None:
    return Path(default_storage.path(str(name))) if isinstance(default_storage, FileSystemStorage) else None


def put(name: str, source: Path) -> str:
    """Returns the stored name once the file is safe from a power cut, so that a row may then point to it."""
    with source.open("rb") as file:
        name = default_storage.save(name, File(file))
    if path := on_disk(name):
        for written in (path, *path.parents[: name.count("/") + 1]):
            descriptor = os.open(written, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
    return name


@contextmanager
def provisional(folder: str) -> Iterator[Callable[[], object]]:
    """For files stored ahead of their row. Call what it yields in the transaction that saves the row.

    Unless that commits, the folder goes: at once, or if this process is killed, when it is ABANDONED.
    """
    made = Purge.objects.create(name=folder, due_at=timezone.now() + ABANDONED)
    pending = Purge.objects.filter(pk=made.pk)
    try:
        yield pending.delete
    finally:
        if pending.update(due_at=timezone.now()):
            finish_purges()


def fetch(name: str | FieldFile, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with default_storage.open(str(name)) as stored, target.open("wb") as copy:
        shutil.copyfileobj(stored, copy)


def read_range(stored: FieldFile, start: int, stop: int) -> Iterator[bytes]:
    with default_storage.open(str(stored)) as file:
        if on_disk(stored):
            file.seek(start)
            for position in range(start, stop, BLOCK):
                yield file.read(min(BLOCK, stop - position))
        else:
            # django-storages would download hours of audio to seek in it.
            with closing(cast("S3File", file).obj.get(Range=f"bytes={start}-{stop - 1}")["Body"]) as body:
                yield from body.iter_chunks(BLOCK)


@contextmanager
def scratch() -> Iterator[Path]:
    """A temporary folder that is as private as the data folder."""
    with tempfile.TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as folder:
        yield Path(folder)


@contextmanager
def local_copy(name: str | FieldFile) -> Iterator[Path]:
    if path := on_disk(name):
        yield path
    else:
        with scratch() as folder:
            fetch(name, folder / "copy")
            yield folder / "copy"


def walk(folder: str) -> Iterator[str]:
    """The name of every file under a folder, which need not exist."""
    try:
        folders, names = default_storage.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return
    yield from (posixpath.join(folder, name) for name in names)
    for name in folders:
        yield from walk(posixpath.join(folder, name))


def remove(name: str) -> None:
    """Removes a file, or a folder with all that it holds."""
    if (path := on_disk(name)) and path.is_dir():
        shutil.rmtree(path)
    else:
        for each in [*walk(name), name]:
            default_storage.delete(each)


def purge(*names: str) -> None:
    """Removes files or folders if, and as soon as, the transaction commits."""
    Purge.objects.bulk_create(Purge(name=name) for name in names)
    transaction.on_commit(finish_purges, robust=True)


def finish_purges() -> None:
    for due in Purge.objects.filter(due_at__lte=timezone.now()):
        remove(due.name)
        due.delete()
