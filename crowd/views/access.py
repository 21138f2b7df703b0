"""Who may use the crowd's pages, and the only ways in which a request finds a job."""

from uuid import UUID

from django.http import Http404
from django.shortcuts import get_object_or_404

from crowd import jobs
from crowd.agreements import has_accepted
from crowd.models import Job
from records.access import SignedInRequest, only
from records.models import Role

admin_only = only(Role.ADMIN)
crowd_only = only(Role.WORKER, Role.ADMIN)


def once_held(request: SignedInRequest, public_id: UUID) -> Job:
    """A job that this user was given at some time, which alone lets them read nothing of it."""
    given = Job.objects.filter(turns__worker=request.user).select_related("dictation", "clinic")
    return get_object_or_404(given, public_id=public_id)


def held(request: SignedInRequest, public_id: UUID) -> Job:
    job = once_held(request, public_id)
    if not (job.is_leased and jobs.is_theirs(job, request.user) and has_accepted(request.user)):
        raise Http404
    return job
