import json

import pytest
from django.db import connection
from django.urls import reverse

from factories import make_admin
from records import audit, seals, tasks

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def sealed_log(client):
    for action in ("dictation.viewed", "dictation.signed", "revision.signed"):
        audit.record(action, actor=None)
    seals.seal()
    client.force_login(make_admin())


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("SIGNED", ["revision.signed", "dictation.signed"]),
        ("dictation sign", ["dictation.signed"]),
        ("zzz%", []),
    ],
)
def test_part_of_an_action_finds_its_rows(client, words, found):
    page = client.get(reverse("records:audit_log"), {"q": words}).context["page"]
    assert [event.action for event in page] == found


def test_an_export_has_a_line_for_each_row_with_its_seal(client):
    lines = client.get(reverse("records:audit_export"), {"q": "signed"}).getvalue().splitlines()
    rows = [json.loads(line) for line in lines]
    assert [row["action"] for row in rows] == ["revision.signed", "dictation.signed"]
    assert all(row["seal__digest"] for row in rows)


def test_the_check_runs_outside_the_request_and_its_result_shows(client, mailoutbox):
    assert "was asked for" in client.post(reverse("records:audit_verify"), follow=True).text
    tasks.check_audit_log()
    assert "Every seal held" in client.get(reverse("records:audit_log")).text
    assert not mailoutbox
    with connection.cursor() as cursor:
        cursor.execute("UPDATE records_auditevent SET action = 'other' WHERE action = 'dictation.viewed'")
    tasks.check_audit_log()
    assert "has been tampered with" in client.get(reverse("records:audit_log")).text
    assert "tampered" in mailoutbox[0].subject
