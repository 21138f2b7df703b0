from uuid import UUID

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase, QueryDict, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from clinics.downloads import FORMATS, zip_reports
from clinics.forms.dictations import FilterForm
from clinics.models import Message, Progress
from clinics.views.access import readers
from clinics.worklist import GROUPS, count_open, narrow, pin_down
from records.access import SignedInRequest
from records.models import Dictation
from records.paging import paginate
from records.workflow import WITH_THE_CLINIC

MOST_REPORTS = 2000


@readers
def worklist(request: SignedInRequest) -> HttpResponse:
    if request.method == "POST":
        # A search names a patient, so it lives in the session and not in the address.
        request.session["search"] = request.POST.get("search", "").replace("\0", "").strip()[:100]
        return redirect(request.get_full_path())
    form, countable, listed = _select(request, request.GET)
    counts = count_open(countable)
    failing = Message.objects.filter(destination__clinic=request.user.clinic_id, progress=Progress.WAITING)
    context = {
        "form": form,
        "page": paginate(request, listed.prefetch_related("author", "clinic")),
        "tabs": [(name, label, counts.get(name)) for name, (label, _) in GROUPS.items()],
        "status": form.cleaned_data.get("status", ""),
        "filtered": any(value for name, value in form.cleaned_data.items() if name != "status"),
        "search": request.session.get("search", ""),
        "formats": FORMATS,
        "failing": request.user.role == "staff" and failing.filter(attempts__gt=2).exists(),
    }
    return render(request, "clinics/worklist.html", context)


@require_POST
@readers
def download_many(request: SignedInRequest) -> HttpResponseBase:
    """The ticked dictations or, with none ticked, every finished report that the worklist's filters find."""
    try:
        ticked = [UUID(each) for each in request.POST.getlist("dictation")]
    except ValueError:
        return HttpResponse("A dictation's id is not valid.", status=400, content_type="text/plain")
    chosen: QuerySet[Dictation]
    if ticked:
        chosen = Dictation.objects.visible_to(request.user).filter(public_id__in=ticked)
    else:
        chosen = _select(request, request.GET)[2].filter(state__in=WITH_THE_CLINIC)
    ids = list(chosen.values_list("pk", flat=True)[: MOST_REPORTS + 1])
    extension = request.POST.get("format", "")
    if not 0 < len(ids) <= MOST_REPORTS or extension not in FORMATS:
        too_many = f"A download holds {MOST_REPORTS:,} reports at most. Narrow the list by date."
        messages.error(request, too_many if len(ids) > MOST_REPORTS else "There is no report to download.")
        return redirect("clinics:worklist")
    # Each is read when its turn comes, so that it is filed as it stands then.
    rows = Dictation.objects.select_related("clinic", "author")
    dictations = (dictation for pk in ids for dictation in rows.filter(pk=pk))
    headers = {"Content-Disposition": f'attachment; filename="reports-{timezone.localdate()}.zip"'}
    stream = zip_reports(dictations, extension, actor=request.user)
    return StreamingHttpResponse(stream, content_type="application/zip", headers=headers)


def _select(
    request: SignedInRequest, query: QueryDict
) -> tuple[FilterForm, QuerySet[Dictation], QuerySet[Dictation]]:
    """The filters, what the tabs count, and what the chosen tab lists."""
    form = FilterForm(request.user.clinic, query)
    form.is_valid()
    search = request.session.get("search", "")
    countable = listed = narrow(Dictation.objects.visible_to(request.user), form.cleaned_data, search)
    if search:
        few = pin_down(listed)
        countable, listed = (listed.none(), listed) if few is None else (few, few)
    if status := form.cleaned_data.get("status"):
        listed = listed.filter(state__in=GROUPS[status][1])
    return form, countable, listed.order_by(*(("-stat", "due_at") if status == "progress" else ("-pk",)))
