"""What an admin brings in for releases to learn from or be scored by, and how it is taken out again."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from django.core.files import File
from django.db.models import QuerySet

from lm_training.cycles import runs
from lm_training.cycles.models import Run, Track, Trigger
from lm_training.cycles.splits import Quota
from lm_training.cycles.uploads import unpack
from records import audit, corpus, files, releases
from records.models import Archive, Clinic, StoredRelease, Term, User

UMLS_FILES = ("MRCONSO.RRF", "MRSTY.RRF")
LONGEST_TERM = 200
# Each batch is its own transaction, so that a million terms never lock an upload out of SQLite.
BATCH = 5000


def tracks_reached(archive: Archive) -> QuerySet[Track]:
    tracks = Track.objects.filter(genre=archive.genre).select_related("clinic")
    return tracks.filter(clinic=archive.clinic) if archive.clinic else tracks


def confirm(archive: Archive, *, actor: User) -> int:
    """Starts a cycle wherever there is a dev set to judge it by, and says how many. The rest start later."""
    corpus.confirm_archive(archive, actor=actor)
    ready = [track for track in tracks_reached(archive) if Quota(track).can_judge]
    for track in ready:
        runs.request(track, Trigger.IMPORT, actor=actor)
    return len(ready)


def forget_removed_archives() -> None:
    """N-grams remember names, so a release goes with any archive that it learned from, and is rebuilt."""
    # Read before the archives, so that one which is imported meanwhile cannot seem to be gone.
    intact = list(
        Run.objects.filter(release__isnull=False, release__destroyed_at=None).values_list(
            "release", "archives"
        )
    )
    present = set(Archive.objects.values_list("pk", flat=True))
    doomed = StoredRelease.objects.filter(
        pk__in=[pk for pk, archives in intact if not present.issuperset(archives)]
    )
    for clinic in Clinic.objects.filter(pk__in=doomed.values("clinic")):
        releases.destroy(clinic, doomed, actor=None)


def load_term_list(uploads: Sequence[File], *, actor: User) -> int:
    """Terms to score by, from one sheet or from UMLS. Replaces a list of the same name, once all is read."""
    with files.scratch() as folder:
        brought = {name.name: path for name, path in unpack(uploads, folder).items()}
        source, terms = _read_list(brought, folder)
    usable = {text.replace("\0", ""): type for text, type in terms if len(text) <= LONGEST_TERM}
    remove_term_list(source, actor=actor)
    pairs = list(usable.items())
    for start in range(0, len(pairs), BATCH):
        Term.objects.bulk_create(
            Term(text=text, type=type, source=source) for text, type in pairs[start : start + BATCH]
        )
    audit.record("terms.loaded", actor=actor, count=len(pairs))
    return len(pairs)


def _read_list(brought: dict[str, Path], folder: Path) -> tuple[str, list[tuple[str, str]]]:
    from scoring.term_lists import read_terms, read_umls

    umls = {name.upper(): path for name, path in brought.items() if name.upper() in UMLS_FILES}
    if len(umls) == len(UMLS_FILES):
        return "UMLS", read_umls(*(Path(shutil.move(umls[name], folder / name)) for name in UMLS_FILES))
    if umls or len(brought) != 1:
        raise ValueError("Choose one sheet of terms, or both MRCONSO.RRF and MRSTY.RRF.")
    ((name, path),) = brought.items()
    return name[-200:], read_terms(name, path.read_bytes())


def remove_term_list(source: str, *, actor: User) -> None:
    """A clinic may have uploaded a list of the same name, which is its own."""
    listed, count = Term.objects.filter(clinic=None, source=source).exclude(source="").order_by(), 0
    while removed := Term.objects.filter(pk__in=listed.values("pk")[:BATCH]).delete()[0]:
        count += removed
    if count:
        audit.record("terms.removed", actor=actor, count=count)
