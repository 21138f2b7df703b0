"""The one shape of every error: {"error": {"code", "message"}}, and at times "fields" or "dictation"."""

import logging
from collections.abc import Iterator
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import BadRequest, RequestDataTooBig, SuspiciousOperation
from django.http import Http404, HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions
from rest_framework.response import Response
from rest_framework.views import exception_handler

from clinics.uploads import Conflict
from records.workflow import Refused

logger = logging.getLogger(__name__)


def handle(error: Exception, context: dict[str, Any]) -> Response:
    if isinstance(error, Conflict):
        first = {"dictation": error.first.public_id} if error.first else {}
        return _answer(409, error.code, str(error), **first)
    if isinstance(error, Refused):
        return _answer(409, "refused", str(error))
    if isinstance(error, Http404):
        return _answer(404, "not_found", "This clinic has nothing with that id.")
    if isinstance(error, RequestDataTooBig):
        return _answer(413, "too_large", "Apart from its files, a request may be 10 MB at most.")
    if isinstance(error, SuspiciousOperation | BadRequest | RecursionError):
        return _answer(
            400, "parse_error", "The request is malformed, nested too deeply, or has too many parts."
        )
    if isinstance(error, exceptions.ValidationError):
        detail = error.detail if isinstance(error.detail, dict) else {"non_field_errors": error.detail}
        fields = {name: list(_flatten(problems)) for name, problems in detail.items()}
        message = " ".join(f"{name}: {' '.join(problems)}" for name, problems in fields.items())
        return _answer(400, "invalid", message.removeprefix("non_field_errors: "), fields=fields)
    if isinstance(error, exceptions.APIException) and (response := exception_handler(error, context)):
        response.data = {"error": {"code": error.get_codes(), "message": str(error.detail)}}
        return response
    logger.error("An API request failed", exc_info=error)
    return _answer(500, "server_error", "The server failed. It is safe to try again.")


@csrf_exempt
@login_not_required
def no_such_route(request: HttpRequest) -> JsonResponse:
    advice = "See /api/v1/docs/." if request.path.endswith("/") else "All but files end in a slash."
    error = {"code": "not_found", "message": f"The API has no such address. {advice}"}
    return JsonResponse({"error": error}, status=404)


def _answer(status: int, code: str, message: str, **more: object) -> Response:
    return Response({"error": {"code": code, "message": message, **more}}, status)


def _flatten(detail: Any) -> Iterator[str]:
    if isinstance(detail, str):
        yield str(detail)
    else:
        for each in detail.values() if isinstance(detail, dict) else detail:
            yield from _flatten(each)
