"""A worker's own set-up: the editor's preferences, and the expander."""

import json

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from crowd import expansions
from crowd.expansions import MOST_BYTES, checked, read_expansions
from crowd.models import Preferences
from crowd.views.access import crowd_only
from formatting.files.sheets import write_csv
from records.access import SignedInRequest
from records.paging import ROWS

LARGEST_PREFERENCES = 10_000


@require_POST
@crowd_only
def preferences(request: SignedInRequest) -> HttpResponse:
    try:
        chosen = json.loads(request.body[:LARGEST_PREFERENCES])
    except ValueError:
        chosen = None
    if not isinstance(chosen, dict):
        return JsonResponse({"error": "These are not the editor's preferences."}, status=400)
    Preferences.objects.update_or_create(user=request.user, defaults={"editor": chosen})
    return JsonResponse({})


@crowd_only
def expander(request: SignedInRequest) -> HttpResponse:
    if request.method == "POST" and request.content_type == "application/json":
        return _add_from_editor(request)
    if request.method == "POST":
        try:
            messages.success(request, _change_expansions(request))
        except ValueError as error:
            messages.error(request, f"Nothing was changed: {error}.")
        return redirect(request.get_full_path())
    own = Preferences.of(request.user)
    rows = sorted(own.expansions.items(), key=lambda row: row[0].casefold())
    if "csv" in request.GET:
        headers = {"Content-Disposition": 'attachment; filename="expander.csv"'}
        return HttpResponse(
            write_csv([("Short form", "Expansion"), *rows]), content_type="text/csv", headers=headers
        )
    page = Paginator(rows, ROWS).get_page(request.GET.get("page"))
    return render(request, "crowd/expander.html", {"page": page})


def _change_expansions(request: SignedInRequest) -> str:
    if short := request.POST.get("remove"):
        expansions.remove(request.user, short)
        return f"Removed “{short}”."
    if upload := request.FILES.get("file"):
        new = read_expansions(upload.read(MOST_BYTES + 1))
    else:
        new = checked([(1, request.POST.get("short", ""), request.POST.get("long", ""))])
    replaced = expansions.add(request.user, new)
    return f"Saved {len(new):,}" + (
        f", of which {replaced:,} replaced an older expansion." if replaced else "."
    )


def _add_from_editor(request: SignedInRequest) -> HttpResponse:
    try:
        new = checked((1, *pair) for pair in json.loads(request.body))
        expansions.add(request.user, new)
    except ValueError as error:
        return JsonResponse({"error": f"Nothing was changed: {error}."}, status=400)
    return JsonResponse(new)
