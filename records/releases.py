"""Keeps release folders, and knows which one is live."""

import shutil
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from records import audit, files
from records.models import Clinic, Dictation, StoredRelease, User
from records.workflow import Refused

if TYPE_CHECKING:
    from correction.release import Release


def live_release(clinic: Clinic, genre: str) -> StoredRelease | None:
    """Asked afresh for each draft, which is how workers pick up a new release without a restart."""
    return clinic.releases.filter(genre=genre, live=True).first()


def open_release(stored: StoredRelease | None) -> "Release":
    from correction.release import Release

    return Release.load(files.on_disk(stored.folder) or _mirror(stored)) if stored else Release.none()


def _mirror(stored: StoredRelease) -> Path:
    """Language models are mapped from disk, so a host keeps its own copy of a release that lies in S3."""
    mirror = settings.RELEASE_MIRRORS / str(stored.public_id)
    if not mirror.exists():
        with files.scratch() as folder:
            for name in files.walk(stored.folder):
                files.fetch(name, folder / name)
            mirror.parent.mkdir(exist_ok=True)
            with suppress(OSError):  # Another process got there first.
                (folder / stored.folder).rename(mirror)
    return mirror


def drop_mirrors() -> None:
    """Removes this host's copies of destroyed releases."""
    mirrors = {mirror.name: mirror for mirror in settings.RELEASE_MIRRORS.glob("*")}
    for stored in StoredRelease.objects.filter(public_id__in=mirrors, destroyed_at__isnull=False):
        shutil.rmtree(mirrors[str(stored.public_id)], ignore_errors=True)


def lock_releases(clinic_id: int) -> None:
    """Orders storing, deploying and erasing, so that no release outlives a dictation that it learned from."""
    Clinic.objects.select_for_update(no_key=True).get(pk=clinic_id)


def store_release(
    clinic: Clinic, genre: str, folder: Path, *, learned_from: Collection[int]
) -> StoredRelease:
    """Copies a finished folder into the store. `learned_from` holds the ids of dictations."""
    stored = StoredRelease(clinic=clinic, genre=genre)
    with files.provisional(stored.folder) as keep:
        for path in filter(Path.is_file, folder.rglob("*")):
            files.put(f"{stored.folder}/{path.relative_to(folder)}", path)
        with transaction.atomic():
            lock_releases(clinic.pk)
            if not set(learned_from) <= set(
                Dictation.objects.filter(clinic=clinic).values_list("pk", flat=True)
            ):
                raise Refused("A dictation was erased while this release was learning from it.")
            stored.number = (
                clinic.releases.filter(genre=genre).aggregate(last=Max("number"))["last"] or 0
            ) + 1
            stored.save()
            link = StoredRelease.learned_from.through
            link.objects.bulk_create(link(storedrelease=stored, dictation_id=pk) for pk in set(learned_from))
            keep()
    return stored


@transaction.atomic
def deploy(clinic: Clinic, genre: str, stored: StoredRelease | None, *, actor: User | None) -> None:
    """Makes this the one live release. With None, the clinic drafts with no language model."""
    lock_releases(clinic.pk)
    clinic.releases.filter(genre=genre, live=True).update(live=False)
    if stored:
        intact = clinic.releases.filter(pk=stored.pk, genre=genre, destroyed_at=None)
        if not intact.update(live=True, deployed_at=timezone.now()):
            raise Refused(f"{stored} has been destroyed, because it learned from erased text.")
        stored.refresh_from_db()
    audit.record("release.deployed", actor=actor, subject=stored or clinic, genre=genre)


@transaction.atomic
def destroy(clinic: Clinic, doomed: QuerySet[StoredRelease], *, actor: User | None) -> None:
    """Removes these releases for good. In place of a live one serves the clean one that was live last."""
    lock_releases(clinic.pk)
    releases = list(doomed.filter(clinic=clinic, destroyed_at=None).distinct())
    for stored in releases:
        clinic.releases.filter(pk=stored.pk).update(live=False, destroyed_at=timezone.now())
        stored.learned_from.clear()
        files.purge(stored.folder)
        audit.record("release.destroyed", actor=actor, subject=stored)
    for genre in {stored.genre for stored in releases if stored.live}:
        clean = clinic.releases.filter(genre=genre, destroyed_at=None, deployed_at__isnull=False)
        deploy(clinic, genre, clean.order_by("deployed_at").last(), actor=actor)
