"""The upload page sends one request for each recording, so that one bad file holds up no other."""

from django.core.files.uploadedfile import TemporaryUploadedFile
from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST

from clinics.batch import read_batch
from clinics.forms.dictations import DetailsForm, problems
from clinics.uploads import read_hypotheses, receive
from clinics.views.access import members, own_clinic
from formatting.files.sheet_dates import AmbiguousDate, Order
from records.access import SignedInRequest

ORDERS: dict[str, Order] = {"dmy": "dmy", "mdy": "mdy"}


@members
def upload(request: SignedInRequest) -> HttpResponse:
    clinic = own_clinic(request)
    if request.method != "POST":
        authors = list(clinic.authors.all()[:2])
        author = getattr(request.user, "author", authors[0] if len(authors) == 1 else None)
        form = DetailsForm(clinic, initial={"author": author}, auto_id=False)
        return render(request, "clinics/upload.html", {"form": form, "has_authors": bool(authors)})
    form, audio = DetailsForm(clinic, request.POST), request.FILES.get("audio")
    if not form.is_valid() or not isinstance(audio, TemporaryUploadedFile):
        return _refusal("invalid", problems(form) or "No recording came with the request.")
    try:
        hypotheses = read_hypotheses(request.FILES.getlist("hypotheses"), audio.name or "")
        dictation, new = receive(
            clinic, audio, actor=request.user, hypotheses=hypotheses, **form.cleaned_data
        )
    except ValueError as error:
        return _refusal("refused", str(error))
    url = reverse("clinics:dictation", args=[dictation.public_id])
    return JsonResponse({"new": new, "reference": str(dictation), "url": url}, status=201 if new else 200)


@require_POST
@members
def sheet(request: SignedInRequest) -> HttpResponse:
    """Reads a batch sheet for the page to fill its rows from. Nothing is stored."""
    from formatting.files.sheets import MOST_BYTES

    if not (file := request.FILES.get("sheet")):
        return _refusal("invalid", "No sheet came with the request.")
    order = ORDERS.get(request.POST.get("order", ""))
    try:
        rows = read_batch(own_clinic(request), file.name or "", file.read(MOST_BYTES + 1), order)
    except AmbiguousDate as error:
        return _refusal("ambiguous_date", f"In the sheet's date “{error.text}”, which comes first?")
    except ValueError as error:
        return _refusal("refused", str(error))
    return JsonResponse({"rows": rows})


def _refusal(code: str, message: str) -> JsonResponse:
    return JsonResponse({"error": {"code": code, "message": message}}, status=400)
