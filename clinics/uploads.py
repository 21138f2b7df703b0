"""What the upload page and the API share: naming an author, other engines' transcripts, and repeats."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path, PurePath
from typing import Any

from django.core.files.uploadedfile import TemporaryUploadedFile, UploadedFile

from clinics.filing import PATIENT
from clinics.models import Receipt
from correction.hypotheses import MAX_BYTES, read_hypothesis
from records import intake
from records.models import Author, Clinic, Dictation, User
from records.workflow import Refused

MOST_HYPOTHESES = 8
TITLES = {"dr", "doctor", "prof", "mr", "mrs", "ms", "md", "np", "rn", "phd"}


class Conflict(Refused):
    """An upload that repeats an earlier one, but does not agree with it."""

    def __init__(self, code: str, message: str, first: Dictation | None) -> None:
        super().__init__(message)
        self.code, self.first = code, first


def receive(
    clinic: Clinic, audio: TemporaryUploadedFile, *, actor: User | None, key: str = "", **details: Any
) -> tuple[Dictation, bool]:
    """The dictation, and whether it is new. A repeat with other details is refused, never passed over."""
    path = Path(audio.temporary_file_path())
    receipt = _reserve(clinic, key, path) if key else Receipt()
    unfulfilled = Receipt.objects.filter(pk=receipt.pk, dictation=None)
    try:
        dictation, new = receipt.dictation, False
        if not dictation:
            dictation, new = intake.accept(clinic, path, file_name=audio.name or "", actor=actor, **details)
        if not new:
            _check_agreement(dictation, details)
    except ValueError:
        unfulfilled.delete()
        raise
    unfulfilled.update(dictation=dictation)
    return dictation, new


def _reserve(clinic: Clinic, key: str, path: Path) -> Receipt:
    with path.open("rb") as file:
        checksum = hashlib.file_digest(file, "sha256").hexdigest()
    digest = hashlib.sha256(key.encode()).hexdigest()
    receipt, _ = Receipt.objects.get_or_create(clinic=clinic, digest=digest, defaults={"checksum": checksum})
    if receipt.checksum != checksum:
        raise Conflict("key_reused", "This idempotency key came with other audio before.", receipt.dictation)
    return receipt


def _check_agreement(first: Dictation, details: dict[str, Any]) -> None:
    given = (name for name in (*PATIENT, "service_date", "author", "stat") if details.get(name))
    if any(str(details[name]).casefold() != str(getattr(first, name)).casefold() for name in given):
        message = f"This audio is already here as {first}, with other details. Correct them there."
        raise Conflict("duplicate_audio", message, first)


def find_author(authors: Iterable[Author], name: str) -> Author:
    """Takes "OKAFOR, Ada" or "Dr. Okafor" for Ada Okafor, as long as it can be nobody else."""

    def words(text: str) -> set[str]:
        unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
        return set(re.findall(r"\w+", unaccented.casefold())) - TITLES

    known, wanted = list(authors), words(name)
    for matches in (
        [each for each in known if name.casefold() in (each.name.casefold(), str(each.public_id))],
        [each for each in known if wanted and wanted == words(each.name)],
        [each for each in known if wanted and wanted <= words(each.name)],
    ):
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise ValueError(f"“{name}” could be {' or '.join(each.name for each in matches)}.")
    raise ValueError(f"The clinic has no author called “{name}”.")


def read_hypotheses(files: list[UploadedFile], audio_name: str) -> dict[str, str]:
    """For visit.wav, whisper.json and visit.whisper.json are from "whisper", and visit.txt from "upload"."""
    if len(files) > MOST_HYPOTHESES:
        raise ValueError(f"A recording may come with {MOST_HYPOTHESES} transcripts at most.")
    found = {}
    for file in files:
        stem = PurePath(file.name or "").stem.lower()
        # The recording's own name may be a patient's, and engines' names end up in releases.
        own = stem in (PurePath(audio_name).stem.lower(), audio_name.lower())
        engine = "upload" if own else stem.rpartition(".")[2]
        if not re.fullmatch(r"[a-z0-9_-]{1,32}", engine) or engine in found:
            raise ValueError(f"{file.name}: name each transcript for its own engine, such as whisper.json.")
        try:
            found[engine] = read_hypothesis(file.read(MAX_BYTES + 1))
        except ValueError as error:
            raise ValueError(f"{file.name}: {error}") from None
    return found
