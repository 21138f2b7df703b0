"""Checks of a running install. Each returns what it found, or raises what is wrong."""

import shutil
import uuid
from collections.abc import Callable, Iterator, Mapping
from datetime import timedelta

from django.conf import settings
from django.core import checks, mail
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from dictaloop import install
from dictaloop.celery import app
from records import seals
from records.models import AuditEvent, Dictation, State

Check = Callable[[], str]

LEAST_FREE = 2 * 2**30
STALLED = timedelta(minutes=5)


def database() -> str:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    return f"{connection.display_name} answers"


def migrations() -> str:
    install.refuse_newer_data()
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise ValueError("not applied: start `dictaloop serve`, or run `dictaloop run setup`")
    return "all applied"


def broker() -> str:
    with app.connection_for_write() as link:
        link.ensure_connection(max_retries=0)
        return f"{link.transport.driver_name} answers"


def file_store() -> str:
    default_storage.delete(default_storage.save(f"probes/{uuid.uuid4()}", ContentFile(b"probe")))
    return "takes a file"


def disk() -> str:
    free = shutil.disk_usage(settings.DATA).free
    if free < LEAST_FREE:
        raise ValueError(f"only {free / 2**30:.1f} GB is free in {settings.DATA}")
    return f"{free / 2**30:.0f} GB free"


def model() -> str:
    from speech.model import Model

    return f"{Model.configured().prepare().parent.name} is built"


def llm() -> str:
    from correction.llm import Llm

    if not (client := Llm.from_environment()):
        return "none is set"
    client.endpoint.client.models.list()
    return f"the server of {client.model} answers"


def email() -> str:
    if not settings.EMAIL_HOST:
        return "no server is set, so no notice is sent"
    with mail.get_connection():
        return f"{settings.EMAIL_HOST} answers"


def transport() -> str:
    if not settings.BEYOND_LOOPBACK:
        return "loopback only"
    if warnings := checks.run_checks(include_deployment_checks=True, tags=["security"]):
        raise ValueError(f"set an https:// DICTALOOP_URL behind a TLS proxy ({warnings[0].id})")
    return "HTTPS"


def workers() -> str:
    long_ago = timezone.now() - STALLED
    due = AuditEvent.objects.filter(at__lt=long_ago).first()
    if due and not hasattr(due, "seal"):
        raise ValueError("the sweep is not running: check the beat and pipeline processes")
    drafting = Dictation.objects.filter(state=State.DRAFTING)
    if (
        drafting.filter(state_since__lt=long_ago).exists()
        and not drafting.filter(busy_until__gt=long_ago).exists()
    ):
        raise ValueError(
            "dictations wait and none is being drafted: check the recognition and drafting processes"
        )
    if failed := Dictation.objects.filter(state=State.FAILED).count():
        raise ValueError(f"{failed} dictations have failed: retry them from the board")
    return "no work has stalled"


def audit_log() -> str:
    if fault := seals.find_tampering():
        raise ValueError(fault)
    return "every seal holds"


READINESS: dict[str, Check] = {"database": database, "broker": broker, "file store": file_store}
CHECKS: dict[str, Check] = READINESS | {
    "migrations": migrations,
    "disk": disk,
    "model": model,
    "LLM": llm,
    "email": email,
    "transport": transport,
    "workers": workers,
    "audit log": audit_log,
}


def examine(wanted: Mapping[str, Check]) -> Iterator[tuple[str, bool, str]]:
    for name, check in wanted.items():
        try:
            yield name, True, check()
        except Exception as error:
            yield name, False, str(error).partition("\n")[0] or type(error).__name__
