"""The first step with any file that a user brings: bytes to text, or a zip opened within limits."""

import io
import logging
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

MEGABYTE = 2**20
MOST_MEMBERS = 100_000
MOST_EXPANDED = 2048 * MEGABYTE
# Prose packs about 4 to 1, and a spreadsheet's XML up to 30 to 1. Small files are harmless at any ratio.
MOST_EXPANSION = 200
HARMLESS = 16 * MEGABYTE
OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # How .doc and .xls begin, and newer files that have a password.

# It warns even of an empty file, and `decode` reports real trouble itself.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


def decode(data: bytes) -> str:
    """Text as Windows, Excel and everything else save it, with plain line ends."""
    from bs4.dammit import UnicodeDammit

    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup or ""
    if "\0" in text or (text and decoded.contains_replacement_characters):
        raise ValueError("this is not a text file: save it as UTF-8 text")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def open_zip(source: bytes | IO[bytes], most_expanded: int = MOST_EXPANDED) -> zipfile.ZipFile:
    """Checks the declared sizes before anything is unpacked; zipfile never yields more than was declared."""
    with damage_reported("a zip or Office file"):
        archive = zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source)
    members = archive.infolist()
    expanded, packed = sum(one.file_size for one in members), sum(one.compress_size for one in members)
    if len(members) > MOST_MEMBERS:
        raise ValueError(f"it holds more than {MOST_MEMBERS:,} files: split it")
    if expanded > most_expanded:
        raise ValueError(f"it unpacks to more than {most_expanded // MEGABYTE:,} MB: split it")
    if expanded > max(HARMLESS, MOST_EXPANSION * packed):
        raise ValueError(
            f"it unpacks to more than {MOST_EXPANSION} times its size, which no real document does"
        )
    return archive


@contextmanager
def damage_reported(kind: str) -> Iterator[None]:
    """Parsers fail on a damaged file with any exception at all, whose message may quote a patient's text."""
    try:
        yield
    except Exception:
        raise ValueError(f"it cannot be read as {kind}: it is damaged or cut short") from None
