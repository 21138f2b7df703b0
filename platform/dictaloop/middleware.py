import time
from collections.abc import Callable
from typing import Any

from allauth.mfa.utils import is_mfa_enabled
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.cache import add_never_cache_headers

from dictaloop.health import READINESS, database, examine
from records.models import User
from speech.recording import MOST_BYTES

Handler = Callable[[HttpRequest], HttpResponse]

# The largest recording, and room for the form around it.
LARGEST_REQUEST = MOST_BYTES + 2**24
PROBES = {"/healthz": {"database": database}, "/readyz": READINESS}


def health(get_response: Handler) -> Handler:
    """Comes first, so that a probe needs neither TLS nor the site's host name."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path not in PROBES:
            return get_response(request)
        failed = [name for name, sound, _ in examine(PROBES[request.path]) if not sound]
        answer = f"failing: {', '.join(failed)}" if failed else "ok"
        return HttpResponse(f"{answer}\n", status=503 if failed else 200, content_type="text/plain")

    return middleware


def refuse_oversize(get_response: Handler) -> Handler:
    """Answers from the header alone, before a byte of the body is read."""

    def middleware(request: HttpRequest) -> HttpResponse:
        length = request.headers.get("Content-Length", "")
        if length.isdecimal() and int(length) > LARGEST_REQUEST:
            error = {"code": "too_large", "message": "An upload may be 1 GB at most."}
            return JsonResponse({"error": error}, status=413)
        return get_response(request)

    return middleware


def never_store(get_response: Handler) -> Handler:
    """Keeps patient text and audio out of browser and proxy caches."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        add_never_cache_headers(response)
        return response

    return middleware


class SignInRequired(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> HttpResponseRedirect:
        """A form's own address may take only POST, so signing in leads back to the page that held it."""
        if request.method == "POST":
            return redirect_to_login(request.headers.get("Referer", "/"))
        return super().handle_no_permission(request, view_func)


def require_second_factor(get_response: Handler) -> Handler:
    """Admins and workers reach many clinics' records, so beyond loopback a password alone is not enough."""

    def middleware(request: HttpRequest) -> HttpResponse:
        user = request.user
        required = settings.BEYOND_LOOPBACK and isinstance(user, User) and user.clinic_id is None
        if required and not request.path.startswith("/accounts/") and not is_mfa_enabled(user):
            messages.info(request, "To go on, confirm your password and set up an authenticator app.")
            return redirect("mfa_activate_totp")
        return get_response(request)

    return middleware


def clinic_time(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        clinic = getattr(request.user, "clinic", None)
        with timezone.override(clinic.time_zone if clinic else None):
            return get_response(request)

    return middleware


def stay_signed_in(get_response: Handler) -> Handler:
    """A session ends when it has not been saved for a while. Saving only once a minute spares writes."""

    def middleware(request: HttpRequest) -> HttpResponse:
        minute = int(time.time() // 60)
        if request.user.is_authenticated and request.session.get("seen") != minute:
            request.session["seen"] = minute
        return get_response(request)

    return middleware
