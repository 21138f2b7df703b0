"""Makes a large PostgreSQL database from a small one, by copying each dictation with all its rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from django.apps import apps
from django.db import connection, transaction
from django.db.models import Field, Model

COPIED = """records.Dictation records.Revision records.ScoreSlice records.AuditEvent crowd.Job crowd.Turn
    crowd.Entry cycles.Sample cycles.Figures cycles.Confusion"""
# The SQL for the dictation that a row belongs to, where that is not its `dictation_id`.
OWNERS = {
    "Dictation": "id",
    "Job": "CASE WHEN ended_at IS NOT NULL THEN dictation_id END",
    "Turn": "(SELECT dictation_id FROM crowd_job WHERE id = job_id)",
    "AuditEvent": "(SELECT id FROM records_dictation WHERE public_id::text = subject "
    "AND action NOT IN ('dictation.viewed', 'dictation.downloaded'))",
}
# More than any id in the small database.
STRIDE = 10_000
# A week's backlog would be a crisis, so only this many copies of unfinished work are made.
UNFINISHED_COPIES = 300
SPAN_DAYS = 365


def copy_of(field: Field, models: list[type[Model]], copies: int) -> str:
    """The SQL for this column in copy number n."""
    column, kind = f'"{field.column}"', field.get_internal_type()
    if field.primary_key or field.related_model in models:
        return f"{column} + n * {STRIDE}"
    if kind == "UUIDField":
        return f"md5({column}::text || n)::uuid"
    if field.name == "subject":
        return f"md5({column} || n)::uuid::text"
    if field.name in ("checksum", "patient_name", "patient", "record_number"):
        return f"left(n || {column}, 64)"
    if kind in ("DateField", "DateTimeField") and field.name != "due_at":
        return f"{column} - n * interval '{SPAN_DAYS} days' / {copies}"
    if field.name == "data":
        # Timed words are most of a database's bytes, and no query reads them but for its own dictation.
        return f"CASE WHEN n <= {UNFINISHED_COPIES} THEN {column} ELSE '{{}}' END"
    if field.name == "split":
        return f"CASE WHEN n <= 20 THEN {column} ELSE 'train' END"
    return column


@contextmanager
def indexed_afterwards(table: str) -> Iterator[None]:
    """An index is built in far less time than it takes to keep it up row by row."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT indexname, indexdef FROM pg_indexes "
            "WHERE tablename = %s AND indexname NOT IN (SELECT conname FROM pg_constraint)",
            [table],
        )
        indexes = dict(cursor.fetchall())
        for name in indexes:
            cursor.execute(f'DROP INDEX "{name}"')
        yield
        for definition in indexes.values():
            cursor.execute(definition)


def seal_the_copies() -> None:
    """What the sweep would have done over the year, in one pass."""
    from records import seals
    from records.models import AuditEvent, AuditSeal

    last = AuditSeal.objects.last()
    position, digest = last.position, last.digest
    events = AuditEvent.objects.filter(pk__gt=last.event_id).order_by("pk").values_list(*seals.SEALED)
    rows = events.iterator()
    while batch := list(islice(rows, 100_000)):
        with (
            connection.cursor() as cursor,
            cursor.copy("COPY records_auditseal (position, event_id, digest) FROM STDIN") as copy,
        ):
            for event in batch:
                position, digest = position + 1, seals.digest(digest, event)
                copy.write_row((position, event[0], digest))


def multiply(dictations: int) -> str:
    from lm_training.cycles import samples
    from lm_training.cycles.models import Day, Sample, TermDay
    from records.models import Dictation

    samples.take_in(Sample.objects.all())
    models = [apps.get_model(label) for label in COPIED.split()]
    finished = list(Dictation.objects.exclude(delivered_at=None).values_list("pk", flat=True))
    copies = dictations // len(finished)
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL session_replication_role = replica; SET LOCAL maintenance_work_mem = '1GB'")
        # A row is copied before its owner, which is then found among few.
        for model in [Day, TermDay, *reversed(models)]:
            table, fields = model._meta.db_table, model._meta.concrete_fields
            count = copies if model in models else SPAN_DAYS
            default = "dictation_id" if hasattr(model, "dictation") else finished[0]
            owner = OWNERS.get(model.__name__, default)
            columns = ", ".join(f'"{field.column}"' for field in fields)
            values = ", ".join(copy_of(field, models, count) for field in fields)
            wanted = f"CASE WHEN {owner} = ANY(%s) THEN {count} ELSE {UNFINISHED_COPIES} END"
            numbers = f"generate_series(1, {wanted})"
            with indexed_afterwards(table):
                cursor.execute(
                    f"INSERT INTO {table} ({columns}) SELECT {values} FROM {table}, {numbers} n ORDER BY n",
                    [finished],
                )
            cursor.execute(
                f"SELECT setval(pg_get_serial_sequence(%s, %s), {(count + 1) * STRIDE})",
                [table, model._meta.pk.column],
            )
        seal_the_copies()
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")
        cursor.execute("SELECT pg_size_pretty(pg_database_size(current_database()))")
        size = cursor.fetchone()[0]
    return f"{size}: " + ", ".join(f"{model.objects.count():,} {model.__name__}" for model in models)
