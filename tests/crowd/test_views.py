import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from crowd import agreements, jobs
from crowd.models import Assessment, Job, KeptText
from crowd_factories import do, hire, queue_up, record
from factories import make_clinic, make_dictation, make_staff
from records.models import State

READS = ["", "sheet", "audio", "peaks", "preview"]
ADMINS = ["board/", "board/kept/", "board/workers/", "board/gold/", "board/policy/"]


def readable(client, job):
    return [path for path in READS if client.get(f"/work/jobs/{job.public_id}/{path}").status_code == 200]


def post(client, job, action, **sent):
    return client.post(f"/work/jobs/{job.public_id}/{action}", sent, content_type="application/json")


@pytest.mark.parametrize(
    "change", ["submitted", "taken", "deactivated", "unqualified", "new agreement", "cancelled"]
)
def test_a_dictation_is_seen_only_while_its_job_is_held(clinic, worker, admin, client, change):
    job = record(clinic, "no pain")
    client.force_login(worker)
    assert readable(client, job) == []
    jobs.claim(worker)
    assert readable(client, job) == READS
    {
        "submitted": lambda: do(worker),
        "taken": lambda: jobs.assign(job, hire(clinic), actor=admin),
        "deactivated": lambda: type(worker).objects.filter(pk=worker.pk).update(is_active=False),
        "unqualified": worker.works_for.clear,
        "new agreement": lambda: agreements.publish("New terms.", actor=admin),
        "cancelled": lambda: clinic.dictations.update(state=State.CANCELLED),
    }[change]()
    assert readable(client, job) == []


def test_others_reach_neither_a_job_nor_its_feedback_nor_the_board(clinic, reviewer, client):
    trainee = hire(clinic, is_trainee=True)
    job = record(clinic, "no pain")
    do(trainee), do(trainee), do(reviewer)
    for outsider in (hire(clinic), make_staff(clinic)):
        client.force_login(outsider)
        paths = [
            *ADMINS,
            f"feedback/{Assessment.objects.first().pk}/",
            f"statements/workers/{trainee.public_id}/",
        ]
        assert {client.get(f"/work/{path}").status_code for path in paths} <= {403, 404}
        assert post(client, job, "save", work={"text": "x"}, tab="a", base=0, version=1).status_code in (
            403,
            404,
        )
    assert not KeptText.objects.exists()


def test_odd_text_is_saved_and_bad_requests_change_nothing(clinic, worker, client):
    queue_up(clinic)
    job = jobs.claim(worker)
    client.force_login(worker)
    stamp = {"tab": "a", "base": 0, "version": 1}
    assert (
        post(client, job, "save", work={"text": "a\0b \ud800 😀 <b>"}, **stamp).json()["outcome"] == "saved"
    )
    stamp["version"] = 2
    assert "longer than" in post(client, job, "save", work={"text": "x" * 1_000_001}, **stamp).json()["error"]
    for action, sent in [("split", {"time": "soon"}), ("ask", {"question": " "})]:
        assert post(client, job, action, **sent).status_code == 400
    assert Job.objects.get().work["text"] == "a b   😀 <b>"


def test_the_admin_assigns_releases_and_retries(clinic, worker, admin, client):
    job, failed = queue_up(clinic), make_dictation(clinic, State.FAILED)
    client.force_login(admin)
    client.post(f"/work/board/jobs/{job.public_id}/", {"worker": worker.public_id})
    assert Job.objects.leased().get().worker == worker
    client.post(f"/work/board/jobs/{job.public_id}/", {"release": ""})
    assert not Job.objects.leased().exists()
    client.post(f"/work/board/retry/{failed.public_id}/")
    assert clinic.dictations.get(pk=failed.pk).state == State.DRAFTING
    elsewhere = queue_up(make_clinic()).dictation
    assert list(client.get("/work/board/?view=yours").context["rows"]) == [elsewhere]
    clinic.dictations.filter(jobs=job).update(due_at=timezone.now())
    assert list(client.get("/work/board/?view=overdue").context["rows"]) == [job.dictation]


def test_queries_do_not_grow_with_rows(clinic, reviewer, admin, client):
    def queries():
        trainee = hire(clinic, is_trainee=True)
        queue_up(clinic)
        do(trainee, "transcribe"), do(trainee, "edit"), do(reviewer, "review")
        jobs.assign(queue_up(clinic), hire(clinic), actor=admin)
        with CaptureQueriesContext(connection) as made:
            for path in [*ADMINS, "", "feedback/", "statements/", f"statements/clinics/{clinic.public_id}/"]:
                assert client.get(f"/work/{path}").status_code == 200
        return len(made)

    client.force_login(admin)
    assert queries() >= queries() == queries()


def test_a_stale_board_takes_no_job_from_a_worker(clinic, worker, admin, client):
    job = queue_up(clinic)
    jobs.claim(worker)
    client.force_login(admin)
    page = client.post(f"/work/board/jobs/{job.public_id}/", {"take": "waiting"}, follow=True)
    assert "has just taken this job" in page.text
    assert Job.objects.leased().get().worker == worker


def test_a_new_agreement_lets_a_question_through_and_opens_no_further_job(clinic, worker, admin, client):
    queue_up(clinic), queue_up(clinic)
    job = jobs.claim(worker)
    agreements.publish("New terms.", actor=admin)
    client.force_login(worker)
    assert post(client, job, "ask", question="Which knee?", next=True).json() == {"leave": "/work/"}
