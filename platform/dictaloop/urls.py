from allauth.account.views import PasswordResetView
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import include, path
from django.views.defaults import page_not_found

from dictaloop.metrics import metrics
from records.access import SignedInRequest
from records.models import Role
from records.views.setup import next_step

HOMES: dict[str, str] = {
    Role.ADMIN: "crowd:board",
    Role.WORKER: "crowd:queues",
    Role.STAFF: "clinics:worklist",
    Role.CLINICIAN: "clinics:worklist",
}


def home(request: SignedInRequest) -> HttpResponse:
    return redirect("records:welcome" if request.user.is_admin and next_step() else HOMES[request.user.role])


urlpatterns = [
    path("", home, name="home"),
    path("metrics", metrics, name="metrics"),
    path("", include("records.urls")),
    # Only whoever manages an account changes its address, so that it names the person who was invited.
    path("accounts/email/", login_not_required(lambda request: page_not_found(request, Exception()))),
    path(
        "accounts/password/reset/",
        PasswordResetView.as_view(extra_context={"sends_mail": settings.EMAIL_HOST}),
    ),
    path("accounts/", include("allauth.urls")),
    path("clinic/", include("clinics.urls")),
    path("api/v1/", include("clinics.api.urls")),
    path("work/", include("crowd.urls")),
    path("learning/", include("lm_training.cycles.urls")),
]
