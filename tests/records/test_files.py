from pathlib import Path

import pytest
from django.db import transaction
from django.utils import timezone

from records import files
from records.models import Purge

pytestmark = pytest.mark.django_db(transaction=True)

NAME = "dictations/one/original"


def test_files_stay_once_their_row_is_committed():
    with files.provisional("dictations/one") as keep:
        files.put(NAME, Path(__file__))
        keep()
    assert list(files.walk("dictations")) == [NAME]
    assert not Purge.objects.exists()


def test_files_go_if_their_row_is_rolled_back():
    with files.provisional("dictations/one") as keep, transaction.atomic():
        files.put(NAME, Path(__file__))
        keep()
        transaction.set_rollback(True)
    assert not list(files.walk("dictations"))


def test_the_sweep_removes_what_a_killed_process_stored_but_not_what_is_being_stored():
    with files.provisional("dictations/one"):
        files.put(NAME, Path(__file__))
        files.finish_purges()
        assert list(files.walk("dictations")) == [NAME]
        Purge.objects.update(due_at=timezone.now())
        files.finish_purges()
        assert not list(files.walk("dictations"))
