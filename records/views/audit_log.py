import json
import re
from itertools import islice

from django.db import connection
from django.db.models import QuerySet
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from records import audit
from records.access import SignedInRequest, only
from records.hints import hint
from records.models import AuditEvent, Role, User
from records.paging import paginate

# Hops from one action to the next in their index, where DISTINCT would read every row.
ACTIONS = """
    WITH RECURSIVE hop(name) AS (
        SELECT min(action) FROM records_auditevent
        UNION ALL
        SELECT (SELECT min(action) FROM records_auditevent WHERE action > name) FROM hop
        WHERE name IS NOT NULL
    ) SELECT name FROM hop WHERE name IS NOT NULL
"""


def actions_with(word: str) -> list[str]:
    with connection.cursor() as cursor:
        cursor.execute(ACTIONS)
        return [action for (action,) in cursor if word in action]


def matching(request: SignedInRequest) -> QuerySet[AuditEvent]:
    """Each word is a reference, a user's name or else part of an action, so that it has an index."""
    events = AuditEvent.objects.all()
    for word in request.GET.get("q", "").replace("\0", "").lower().split()[:5]:
        if re.fullmatch("[0-9a-f]{8}[0-9a-f-]*", word):
            events = events.filter(subject__startswith=word)
        elif actors := list(User.objects.filter(name__icontains=word)):
            events = events.filter(actor__in=actors)
        else:
            events = events.filter(action__in=actions_with(word))
    return events


@only(Role.ADMIN)
def audit_log(request: SignedInRequest) -> HttpResponse:
    page = paginate(request, matching(request).prefetch_related("actor", "clinic"))
    checks = (
        AuditEvent.objects.filter(action=action).first()
        for action in ("audit.check_requested", "audit.checked")
    )
    check = max(filter(None, checks), key=lambda event: event.pk, default=None)
    return render(request, "records/audit_log.html", {"page": page, "check": check})


@only(Role.ADMIN)
def export(request: SignedInRequest) -> StreamingHttpResponse:
    audit.record("audit.exported", actor=request.user)
    columns = ("id", "at", "action", "actor__email", "clinic__name", "subject", "detail", "seal__digest")
    lines = map(json.JSONEncoder(default=str).encode, matching(request).values(*columns).iterator())
    return StreamingHttpResponse(
        # Many lines at a time, since each block costs a write to the socket.
        iter(lambda: "".join(f"{line}\n" for line in islice(lines, 1000)), ""),
        content_type="application/jsonl",
        headers={"Content-Disposition": 'attachment; filename="audit-log.jsonl"'},
    )


@require_POST
@only(Role.ADMIN)
def verify(request: SignedInRequest) -> HttpResponse:
    audit.record("audit.check_requested", actor=request.user)
    hint("records.tasks.check_audit_log")
    return redirect("records:audit_log")
