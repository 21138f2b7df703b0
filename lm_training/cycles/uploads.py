"""Several files brought at once, loose or in a zip."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import IO

from django.core.files import File

from formatting.files.unpacking import damage_reported, open_zip

MOST_UNPACKED = 4 * 2**30


def unpack(uploads: Sequence[File], folder: Path) -> dict[PurePosixPath, Path]:
    """Where each file now lies, by the name that it came under. Nothing is written under such a name."""
    brought: dict[PurePosixPath, Path] = {}
    for upload in uploads:
        try:
            for name, stream in _members(upload):
                if name in brought:
                    raise ValueError(f"{name} comes twice")
                brought[name] = folder / str(len(brought))
                with brought[name].open("wb") as copy, damage_reported("a zip"):
                    shutil.copyfileobj(stream, copy)
        except ValueError as error:
            raise ValueError(f"{upload.name}: {error}.") from None
    return brought


def _members(upload: File) -> Iterator[tuple[PurePosixPath, IO[bytes]]]:
    if not str(upload.name).lower().endswith(".zip"):
        yield PurePosixPath(str(upload.name)), upload
        return
    archive = open_zip(upload, MOST_UNPACKED)
    for member in archive.infolist():
        name = PurePosixPath(member.filename)
        if not member.is_dir() and not name.name.startswith("."):
            with damage_reported("a zip"):
                stream = archive.open(member)
            with stream:
                yield name, stream
