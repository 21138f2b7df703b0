"""The data folder: database, audio, releases and the secret key, private to the user who runs Dictaloop."""

import os
import secrets
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

# Seconds: longer than any upload, training run or backup.
LEFT_OVER_AFTER = 24 * 3600


def data_folder() -> Path:
    return Path(os.environ.get("DICTALOOP_DATA") or user_data_path("dictaloop")).expanduser().resolve()


def prepare(folder: Path) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    (folder / "tmp").mkdir(mode=0o700, exist_ok=True)
    return folder


def clear_leftovers(folder: Path) -> None:
    """A killed process leaves its uploads and working copies behind, where no erasure would find them."""
    for path in (folder / "tmp").iterdir():
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - LEFT_OVER_AFTER:
                shutil.rmtree(path) if path.is_dir() else path.unlink()


def secret_key(folder: Path) -> str:
    path = folder / "secret-key"
    if not path.exists():
        # Written whole and then linked, so that processes which start together all read the same key.
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.link(draft.name, path)
    return path.read_text()
