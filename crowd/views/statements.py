"""An admin sees every statement, a worker their own, and clinic staff their clinic's."""

from datetime import datetime, time, timedelta
from uuid import UUID

from django.db.models import Count, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone

from crowd.forms import PeriodForm
from crowd.models import Entry
from crowd.statements import as_entry, sheet, sums
from formatting.files.sheets import write_csv
from records import audit
from records.access import SignedInRequest, only
from records.models import Clinic, Role, User
from records.paging import paginate


@only(Role.ADMIN, Role.WORKER, Role.STAFF)
def overview(request: SignedInRequest) -> HttpResponse:
    user = request.user
    if user.clinic:
        return _statement(request, user.clinic, Entry.objects.filter(clinic=user.clinic, worker=None))
    if not user.is_admin:
        return _statement(request, user, Entry.objects.filter(worker=user))
    period = PeriodForm(request.GET)
    entries = _within(period, Entry.objects.all())
    tables = []
    for title, party, own in (
        ("Workers", "worker", entries.exclude(worker=None)),
        ("Clinics", "clinic", entries.filter(worker=None)),
    ):
        rows = own.values(party).annotate(count=Count("pk"), **sums())
        named = (User if party == "worker" else Clinic).objects.in_bulk([row[party] for row in rows])
        totals = [(named[row[party]], row["count"], as_entry(row)) for row in rows]
        tables.append((title, f"crowd:{party}_statement", sorted(totals, key=lambda total: str(total[0]))))
    return render(request, "crowd/statements.html", {"period": period, "tables": tables})


@only(Role.ADMIN)
def of_worker(request: SignedInRequest, public_id: UUID) -> HttpResponse:
    worker = get_object_or_404(User, public_id=public_id)
    return _statement(request, worker, Entry.objects.filter(worker=worker))


@only(Role.ADMIN)
def of_clinic(request: SignedInRequest, public_id: UUID) -> HttpResponse:
    clinic = get_object_or_404(Clinic, public_id=public_id)
    return _statement(request, clinic, Entry.objects.filter(clinic=clinic, worker=None))


def _statement(request: SignedInRequest, party: User | Clinic, entries: QuerySet[Entry]) -> HttpResponse:
    period = PeriodForm(request.GET)
    entries = _within(period, entries).order_by("-at", "-pk")
    if "csv" in request.GET and period.is_valid():
        audit.record("statement.downloaded", actor=request.user, subject=party)
        name = "statement-{first}-to-{last}.csv".format(**period.cleaned_data)
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        return HttpResponse(write_csv(sheet(entries)), content_type="text/csv", headers=headers)
    page = {
        "party": party,
        "period": period,
        "total": as_entry(entries.aggregate(**sums())),
        "page": paginate(request, entries.select_related("clinic")),
    }
    return render(request, "crowd/statement.html", page)


def _within(period: PeriodForm, entries: QuerySet[Entry]) -> QuerySet[Entry]:
    if not period.is_valid():
        return entries.none()
    first, last = (datetime.combine(period.cleaned_data[name], time()) for name in ("first", "last"))
    return entries.filter(
        at__gte=timezone.make_aware(first), at__lt=timezone.make_aware(last + timedelta(days=1))
    )
