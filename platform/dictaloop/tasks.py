"""Each task imports what it runs, so that a worker holds only the libraries of its own queue."""

from celery import shared_task
from django.conf import settings
from django.core.management import call_command

from dictaloop import broker, home, pipeline
from records.models import Dictation


@shared_task
def settle(dictation_id: int) -> None:
    pipeline.settle(dictation_id)


@shared_task
def sweep() -> None:
    pipeline.sweep()


@shared_task
def tidy() -> None:
    broker.forget_delivered()
    home.clear_leftovers(settings.DATA)
    call_command("clearsessions")


@shared_task
def listen() -> None:
    from dictaloop.listening import listen_to_all

    listen_to_all()


@shared_task
def draft() -> None:
    from dictaloop.drafts import draft_all

    draft_all()


@shared_task
def prepare_playback(dictation_id: int) -> None:
    from dictaloop import drafts

    for dictation in Dictation.objects.filter(pk=dictation_id):
        drafts.prepare_playback(dictation)
