from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from records.access import SignedInRequest, only
from records.models import Clinic, Dictation, Role

readers = only(Role.ADMIN, Role.STAFF, Role.CLINICIAN)
managers = only(Role.ADMIN, Role.STAFF)
members = only(Role.STAFF, Role.CLINICIAN)
staff = only(Role.STAFF)


def own_clinic(request: SignedInRequest) -> Clinic:
    assert request.user.clinic
    return request.user.clinic


def find_dictation(request: SignedInRequest, public_id: UUID) -> Dictation:
    visible = Dictation.objects.visible_to(request.user).select_related("clinic", "author")
    return get_object_or_404(visible, public_id=public_id)


@readers
def signed_in(request: SignedInRequest) -> HttpResponse:
    """A page asks here to keep its session alive, and before it sends what someone has typed."""
    return HttpResponse(status=204)
