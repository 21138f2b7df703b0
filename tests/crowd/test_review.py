import pytest

from crowd import gold, handing_back, jobs
from crowd.board import offers_to
from crowd.models import Assessment, Entry, Policy
from crowd.qualifications import left_to_admins
from crowd.submission import Verdict
from crowd_factories import do, hire, queue_up, record
from records.models import Dictation, Kind, State
from records.workflow import Refused

FILLER = "The patient walks well. " * 24


def state():
    return Dictation.objects.get().state


@pytest.mark.parametrize(
    ("trainee", "report", "percent", "reviewed"),
    [
        (False, "No pain.", 0, False),
        (True, "No pain.", 0, True),
        (False, "No ___.", 0, True),
        (False, "No pain.", 100, True),
    ],
)
def test_trainees_blanks_and_a_sample_are_reviewed(clinic, trainee, report, percent, reviewed):
    Policy.objects.update(sample_percent=percent)
    queue_up(clinic)
    do(hire(clinic, is_trainee=trainee))
    do(hire(clinic), text=report)
    assert state() == (State.REVIEWING if reviewed else State.DELIVERED)


def test_nobody_reviews_their_own_and_then_it_is_the_admins(clinic, reviewer, admin):
    queue_up(clinic)
    do(reviewer), do(reviewer, text="No ___.")
    assert jobs.claim(reviewer) is None
    assert "your own work" in offers_to(reviewer)[-1].why_empty
    assert left_to_admins().count() == 1
    other = hire(clinic, may_review=True)
    assert not left_to_admins().exists()
    other.works_for.clear()
    do(admin, text="No pain.")
    assert state() == State.DELIVERED
    assert Assessment.objects.get(job__queue="edit").points == 0


@pytest.mark.parametrize(
    ("corrected", "points", "failed"),
    [("Left knee aches", 0, False), ("Left knee hurts.", 1, False), ("Right knee aches.", 7, True)],
)
def test_errors_are_weighed_and_poor_work_is_marked(clinic, reviewer, corrected, points, failed):
    Policy.objects.update(critical_weight=7)
    dictation, trainee = queue_up(clinic).dictation, hire(clinic, is_trainee=True)
    do(trainee), do(trainee, text=f"{FILLER}Left knee aches.")
    do(reviewer, text=FILLER + corrected)
    assert Assessment.objects.get(job__queue="edit").points == points
    assert dictation.latest(Kind.REPORT).data["failed_review"] == failed
    assert not dictation.latest(Kind.TRANSCRIPT).data["failed_review"]


@pytest.mark.parametrize(("queue", "kind"), [("transcribe", Kind.TRANSCRIPT), ("edit", Kind.REPORT)])
def test_work_goes_back_to_its_worker_and_is_reviewed_again(clinic, worker, reviewer, queue, kind):
    dictation = queue_up(clinic).dictation
    do(worker), do(worker, text="No ___.")
    with pytest.raises(Refused, match="say what is wrong"):
        do(reviewer, verdict=Verdict(send_back=queue))
    do(reviewer, verdict=Verdict(send_back=queue, comment="Listen again."))
    assert dictation.latest(kind).data["failed_review"]
    assert jobs.claim(hire(clinic)) is None
    assert do(worker, text="no pain").note == "Listen again."
    if queue == "transcribe":
        do(worker)
    do(reviewer, "review")
    assert dictation.latest(Kind.REPORT).text.lower().startswith("no pain")
    assert not dictation.latest(kind).data["failed_review"]
    assert Entry.objects.filter(worker=worker).count() == 2


def test_a_gold_job_scores_and_pays_the_worker_and_changes_nothing(clinic, worker, admin):
    known = record(clinic, "no pane|pain in the right|left knee").dictation
    do(worker, text="no pain in the left knee"), do(worker)
    gold.add(known, actor=admin)
    Policy.objects.update(gold_percent=100)
    real, revisions, tested = queue_up(clinic), known.revisions.count(), hire(clinic)
    job = do(tested, text="no pain in the right knee")
    assert job.gold and job.assessment.points == 3
    assert known.revisions.count() == revisions
    assert (Entry.objects.filter(worker=tested).count(), Entry.objects.filter(worker=None).count()) == (1, 1)

    # They never get the same one twice, and having failed it they are reviewed.
    assert do(tested) == real
    do(tested)
    assert "below the pass mark" in real.dictation.jobs.open().get().note


def test_a_second_listen_comes_last_and_from_someone_else(clinic, reviewer):
    dictation = record(clinic, "no pane|pain", second_listen=True).dictation
    do(reviewer), do(reviewer)
    assert jobs.claim(reviewer) is None
    other, urgent = hire(clinic, may_review=True, may_edit=False), queue_up(clinic)
    assert do(other) == urgent
    do(other, text="no pain")
    dictation.refresh_from_db()
    assert (dictation.state, dictation.second_listen) == (State.DELIVERED, False)
    assert (
        dictation.latest(Kind.TRANSCRIPT).text,
        dictation.latest(Kind.TRANSCRIPT).data["second_listen"],
    ) == ("no pain", True)


def test_an_empty_text_is_refused(clinic, worker):
    queue_up(clinic)
    with pytest.raises(Refused, match="no text"):
        do(worker, text=" \n")
    handing_back.ask_clinic(jobs.claim(worker), worker, "Silent.", bad_audio=True)
    assert state() == State.HELD
