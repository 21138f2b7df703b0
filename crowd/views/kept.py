"""The admin's pages for texts that were kept aside."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from crowd import saving
from crowd.models import KeptText
from crowd.views.access import admin_only
from records import audit
from records.access import SignedInRequest
from records.mending.changes import find_changes
from records.paging import paginate
from records.vocabulary import lexicon_for
from records.workflow import Refused


@admin_only
def kept_texts(request: SignedInRequest) -> HttpResponse:
    kept = (
        KeptText.objects.select_related("worker", "job__dictation")
        .defer("work", "job__work")
        .order_by("-saved_at")
    )
    return render(request, "crowd/kept_texts.html", {"page": paginate(request, kept)})


@admin_only
def kept_text(request: SignedInRequest, pk: int) -> HttpResponse:
    kept = get_object_or_404(KeptText, pk=pk)
    if request.method != "POST":
        audit.record("dictation.viewed", actor=request.user, subject=kept.job.dictation)
        changes = find_changes(kept.job.work.get("text", ""), kept.work["text"], lexicon_for(kept.job.clinic))
        return render(request, "crowd/kept_text.html", {"kept": kept, "changes": changes})
    try:
        if "restore" in request.POST:
            saving.restore(kept, actor=request.user)
            messages.success(request, f"{kept.job} now has the text that was kept.")
        else:
            saving.discard(kept, actor=request.user)
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect("crowd:kept_texts")
