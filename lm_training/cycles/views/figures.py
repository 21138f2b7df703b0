from collections.abc import Iterable
from uuid import UUID

from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_GET, require_POST

from formatting.files.sheets import write_csv
from lm_training.cycles import charts, exports, trends
from lm_training.cycles.forms import PeriodForm
from lm_training.cycles.models import Confusion, Day, Figures, TermDay, Track
from records import audit
from records.access import SignedInRequest, only
from records.models import Dictation, Role
from records.playback import audio_response


@only(Role.ADMIN)
@require_GET
def accuracy(request: SignedInRequest) -> HttpResponse:
    form = PeriodForm(request.GET)
    found = trends.accuracy(Day.objects.filter(**form.filters), form.chosen("by"), weekly=form.weekly)
    context = {
        "form": form,
        "by": form.chosen("by"),
        "found": found,
        "chart": charts.line_chart(found.series),
    }
    return render(request, "cycles/accuracy.html", context)


@only(Role.ADMIN)
@require_GET
def errors(request: SignedInRequest) -> HttpResponse:
    form = PeriodForm(request.GET)
    rows = trends.heat_map(TermDay.objects.filter(**form.filters))
    audit.record("confusions.viewed", actor=request.user, subject=form.chosen("clinic"))
    context = {
        "form": form,
        "rows": rows if any(row["said"] for row in rows) else [],
        "confusions": trends.commonest(Confusion.objects.filter(**form.filters)),
        "latest": trends.LATEST_CONFUSIONS,
    }
    return render(request, "cycles/errors.html", context)


@only(Role.ADMIN)
@require_GET
def audio(request: SignedInRequest, public_id: UUID) -> HttpResponseBase:
    return audio_response(request, get_object_or_404(Dictation, public_id=public_id))


@only(Role.ADMIN)
@require_GET
def figures_csv(request: SignedInRequest) -> HttpResponseBase:
    form = PeriodForm(request.GET)
    audit.record("figures.exported", actor=request.user, subject=form.chosen("clinic"))
    return _download(exports.figures_csv(Figures.objects.filter(**form.filters)), "accuracy.csv")


@only(Role.ADMIN)
@require_GET
def errors_csv(request: SignedInRequest) -> HttpResponseBase:
    found = trends.heat_map(TermDay.objects.filter(**PeriodForm(request.GET).filters))
    rows = ([row["type"], row["said"], *(cell["count"] for cell in row["cells"])] for row in found)
    return _download([write_csv([["type", "said", *trends.KINDS], *rows])], "medical-errors.csv")


@only(Role.ADMIN)
@require_GET
def runs_csv(request: SignedInRequest, pk: int) -> HttpResponseBase:
    return _download([exports.runs_csv(get_object_or_404(Track, pk=pk))], "cycles.csv")


@only(Role.ADMIN)
@require_POST
def nemo(request: SignedInRequest, pk: int) -> HttpResponseBase:
    segments = exports.nemo_zip(get_object_or_404(Track, pk=pk), actor=request.user)
    return _download(segments, "nemo.zip", "application/zip")


def _download(blocks: Iterable[bytes], name: str, type: str = "text/csv; charset=utf-8") -> HttpResponseBase:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return StreamingHttpResponse(blocks, content_type=type, headers=headers)
