"""Brings the stored data up to this version, before anything else runs."""

import django
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.loader import MigrationLoader


def migrate() -> None:
    django.setup()
    refuse_newer_data()
    call_command("migrate", verbosity=0, skip_checks=False)
    call_command("createcachetable", verbosity=0)


def refuse_newer_data() -> None:
    """The migrations that a database has had are its format version."""
    try:
        loader = MigrationLoader(connection)
    except OperationalError as error:
        raise ValueError(f"cannot open the database: {str(error).splitlines()[0]}") from None
    if unknown := sorted(loader.applied_migrations.keys() - loader.disk_migrations.keys()):
        raise ValueError(f"a newer Dictaloop wrote this database ({'.'.join(unknown[0])}): upgrade first")


def require_data() -> None:
    if not connection.introspection.table_names():
        raise ValueError(
            "this install has no data yet: is DICTALOOP_DATA or DATABASE_URL set as for `serve`?"
        )


def first_admin() -> str | None:
    from records.invitations import setup_link

    link = setup_link()
    return link and f"Make the first admin with this one-time link:\n\n  {link}\n"
