"""Sends a dictation's audio to a browser. The caller has checked that this user may hear it."""

import re
from datetime import timedelta

from django.db.models.fields.files import FieldFile
from django.http import FileResponse, Http404, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils import timezone

from records import audit, files
from records.access import SignedInRequest
from records.models import AuditEvent, Dictation
from speech.audio import PLAYBACK_TYPE

# A player asks for many ranges of one file; they count as one play.
ONE_PLAY = timedelta(minutes=10)


def audio_response(request: SignedInRequest, dictation: Dictation) -> HttpResponseBase:
    if not dictation.playback:
        raise Http404("This dictation has no audio to play.")
    _record_play(request, dictation)
    return ranged_response(request, dictation.playback)


def ranged_response(request: SignedInRequest, stored: FieldFile) -> HttpResponseBase:
    """Answers `Range`, without which no browser can seek."""
    size = stored.size
    start, stop, status = 0, size, 200
    asked = re.fullmatch(r"bytes=(\d{0,18})-(\d{0,18})", request.headers.get("Range", ""))
    if asked and any(asked.groups()):
        first, last = asked.groups()
        start = int(first) if first else max(0, size - int(last))
        stop = min(size, int(last) + 1) if first and last else size
        status = 206
    if start >= stop:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    headers = {"Accept-Ranges": "bytes", "Content-Length": str(stop - start)}
    if status == 206:
        headers["Content-Range"] = f"bytes {start}-{stop - 1}/{size}"
    blocks = files.read_range(stored, start, stop)
    return StreamingHttpResponse(blocks, content_type=PLAYBACK_TYPE, status=status, headers=headers)


def peaks_response(dictation: Dictation) -> HttpResponseBase:
    if not dictation.peaks:
        raise Http404("This dictation has no waveform.")
    return FileResponse(dictation.peaks.open("rb"), content_type="application/octet-stream")


def _record_play(request: SignedInRequest, dictation: Dictation) -> None:
    plays = AuditEvent.objects.filter(
        subject=str(dictation.public_id), action="dictation.played", actor=request.user
    )
    if not plays.filter(at__gt=timezone.now() - ONE_PLAY).exists():
        audit.record("dictation.played", actor=request.user, subject=dictation)
