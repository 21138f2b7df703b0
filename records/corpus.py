"""Brings in archives of written reports."""

from pathlib import Path

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from records import audit
from records.models import Archive, ArchivedReport, Clinic, Genre, User


def import_archive(
    clinic: Clinic | None,
    path: Path,
    *,
    name: str,
    actor: User | None,
    genre: str = Genre.DICTATION,
    column: str | None = None,
) -> Archive:
    """Stores it unconfirmed, for a preview. Raises ValueError, with nothing stored, if it holds no report."""
    from formatting.files.archives import read_archive

    read = read_archive(path, column=column, name=name)
    with transaction.atomic():
        archive = Archive.objects.create(
            clinic=clinic,
            genre=genre,
            name=name[-255:],
            report_count=len(read.reports),
            word_count=sum(len(report.text.split()) for report in read.reports),
            unreadable=[[file.name, file.reason] for file in read.unreadable],
        )
        rows = (
            ArchivedReport(archive=archive, name=r.name, author=r.author, text=r.text) for r in read.reports
        )
        ArchivedReport.objects.bulk_create(rows, batch_size=500)
        audit.record("archive.imported", actor=actor, subject=archive, reports=archive.report_count)
    return archive


@transaction.atomic
def confirm_archive(archive: Archive, *, actor: User | None) -> None:
    archive.confirmed_at = timezone.now()
    archive.save(update_fields=["confirmed_at"])
    audit.record("archive.confirmed", actor=actor, subject=archive)


@transaction.atomic
def remove_archive(archive: Archive, *, actor: User | None) -> None:
    audit.record("archive.removed", actor=actor, subject=archive)
    archive.delete()


def archives_for(clinic: Clinic, genre: str) -> QuerySet[Archive]:
    """What this clinic's releases may learn from: its own archives, and the base corpus."""
    return Archive.objects.filter(Q(clinic=clinic) | Q(clinic=None), genre=genre, confirmed_at__isnull=False)
