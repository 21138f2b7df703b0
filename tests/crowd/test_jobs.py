import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.db import connection
from django.utils import timezone

from crowd import agreements, handing_back, jobs, saving, submission, tasks
from crowd.board import offers_to
from crowd.models import Entry, Job, KeptText, Turn
from crowd.work import Work
from crowd_factories import do, hire, queue_up
from factories import make_clinic, make_staff, make_worker
from records import workflow
from records.models import Dictation, Kind, Revision, State
from records.workflow import Refused


def lapse(job):
    Job.objects.filter(pk=job.pk).update(lease_until=timezone.now())


def hours(count):
    return timezone.now() + timedelta(hours=count)


def test_stat_comes_first_then_the_deadline_across_queues(clinic):
    late, stat = queue_up(clinic, due_at=hours(9)), queue_up(clinic, due_at=hours(20), stat=True)
    soon = queue_up(clinic, due_at=hours(1), state=State.EDITING)
    queue_up(make_clinic(), stat=True)
    assert [jobs.claim(hire(clinic)) for _ in range(4)] == [stat, soon, late, None]


def test_nothing_is_claimed_without_the_agreement_in_force(clinic, worker, admin):
    queue_up(clinic)
    agreements.publish("New terms.", actor=admin)
    for person in (make_worker(clinic), worker):
        with pytest.raises(Refused, match="agreement"):
            jobs.claim(person)
    with pytest.raises(Refused, match="changed"):
        agreements.accept(worker, 1)
    agreements.accept(worker, 2)
    assert jobs.claim(worker)


def test_a_lapsed_job_passes_on_with_its_work_and_a_late_save_is_kept_aside(clinic, worker, admin):
    queue_up(clinic)
    job = jobs.claim(worker)
    lapse(job)
    assert saving.save(job, worker, Work("so far"), saving.Stamp("a", 0, 1)) == "saved"
    assert jobs.claim(hire(clinic)) is None
    lapse(job)
    assert jobs.claim(hire(clinic)).work["text"] == "so far"
    assert saving.save(job, worker, Work("too late"), saving.Stamp("a", 1, 2)) == "lost"
    with pytest.raises(jobs.LeaseLost):
        submission.submit(job, worker, Work("too late"))
    saving.restore(KeptText.objects.get(), actor=admin)
    assert (Job.objects.get().work["text"], KeptText.objects.get().work["text"]) == ("too late", "so far")
    saving.save(job, worker, Work("later still"), saving.Stamp("a", 1, 3))
    assert {kept.work["text"] for kept in KeptText.objects.all()} == {"so far", "later still"}


def test_saves_that_cross_or_go_unanswered_keep_the_newest(clinic, worker):
    queue_up(clinic)
    job = jobs.claim(worker)
    for text, version in (("one", 1), ("three", 3), ("two", 2)):
        assert saving.save(job, worker, Work(text), saving.Stamp("a", 0, version)) == "saved"
    assert Job.objects.get().work["text"] == "three"


def test_a_question_stops_the_job_and_the_answer_brings_it_back_as_it_was(clinic, worker):
    queue_up(clinic)
    job = jobs.claim(worker)
    saving.save(job, worker, Work("so far"), saving.Stamp("a", 0, 1))
    handing_back.ask_clinic(job, worker, "Which knee?")
    assert jobs.claim(worker) is None
    assert "clinic's answer" in offers_to(worker)[0].why_empty
    workflow.answer(job.dictation, "The left.", actor=make_staff(clinic))
    jobs.follow(job.dictation)
    assert jobs.claim(hire(clinic)).work["text"] == "so far"


@pytest.mark.parametrize(("stat", "kept"), [(False, True), (True, False)])
def test_an_answered_job_waits_for_its_worker_if_they_are_at_work(clinic, worker, stat, kept):
    queue_up(clinic, stat=stat)
    job = jobs.claim(worker)
    handing_back.ask_clinic(job, worker, "Which knee?")
    queue_up(clinic)
    jobs.claim(worker)
    workflow.answer(job.dictation, "The left.", actor=make_staff(clinic))
    jobs.follow(job.dictation)
    assert jobs.claim(hire(clinic)) == (None if kept else job)


def test_a_job_given_back_is_offered_to_that_worker_last(clinic, worker):
    first, second = queue_up(clinic), queue_up(clinic)
    handing_back.give_back(jobs.claim(worker), worker)
    assert [do(worker, "transcribe"), do(worker, "transcribe")] == [second, first]


def test_the_sweep_frees_a_deactivated_workers_job_and_alerts_once(clinic, worker, admin, mailoutbox):
    job = queue_up(clinic, stat=True, due_at=hours(0.2))
    queue_up(clinic, stat=True, due_at=hours(2))
    jobs.claim(worker)
    worker.is_active = False
    worker.save()
    tasks.sweep()
    tasks.sweep()
    assert jobs.claim(hire(clinic)) == job
    (mail,) = mailoutbox
    assert str(job.dictation) in mail.subject and job.dictation.patient_name not in mail.body


@pytest.mark.django_db(transaction=True)
def test_fifty_racing_workers_do_every_job_exactly_once(clinic):
    dictations = [queue_up(clinic).dictation for _ in range(60)]
    crowd, start = [hire(clinic) for _ in range(50)], Barrier(50)

    def race(worker):
        start.wait()
        claimed = []
        try:
            while job := jobs.claim(worker):
                claimed.append(job.pk)
                submission.submit(job, worker, Work(f"by worker {worker.pk}"))
        finally:
            connection.close()
        return claimed

    with ThreadPoolExecutor(50) as pool:
        claims = Counter(pk for claimed in pool.map(race, crowd) for pk in claimed)
    assert set(claims.values()) == {1}
    assert len(claims) == Turn.objects.count() == 2 * len(dictations)
    assert set(Dictation.objects.values_list("state", flat=True)) == {State.DELIVERED}
    assert Revision.objects.filter(kind__in=[Kind.TRANSCRIPT, Kind.REPORT]).count() == len(claims)


@pytest.mark.parametrize("seed", range(3))
def test_no_order_of_events_loses_a_job_or_gives_it_twice(clinic, admin, seed):
    chance = random.Random(seed)
    crowd = [hire(clinic, may_review=at > 0, is_trainee=at == 0) for at in range(3)]
    for _ in range(6):
        queue_up(clinic, stat=chance.random() < 0.3, due_at=hours(chance.random()))
    given = []

    def claim(worker, _):
        if job := jobs.claim(worker):
            assert leased.get(job.pk, worker.pk) == worker.pk
            given.append((worker, job))

    def answer(*_):
        for dictation in Dictation.objects.filter(state=State.HELD):
            workflow.answer(dictation, "Yes.", actor=None)
            jobs.follow(dictation)

    back = submission.Verdict(comment="Again.", send_back=chance.choice(["edit", "transcribe"]))
    events = [
        *[claim] * 4,
        *[lambda worker, job: submission.submit(job, worker, Work("text"))] * 3,
        lambda worker, job: submission.submit(job, worker, Work("text"), verdict=back),
        lambda worker, job: lapse(job),
        lambda worker, job: handing_back.give_back(job, worker),
        lambda worker, job: handing_back.ask_clinic(job, worker, "Who?"),
        lambda worker, job: jobs.assign(job, chance.choice(crowd), actor=admin),
        answer,
    ]
    for _ in range(120):
        leased = dict(Job.objects.leased().values_list("pk", "worker"))
        event = chance.choice(events) if given else claim
        try:
            event(*((chance.choice(crowd), None) if event is claim else chance.choice(given[-4:])))
        except Refused:
            assert dict(Job.objects.leased().values_list("pk", "worker")) == leased
        wanted = {
            pk: jobs.QUEUE_OF[state]
            for pk, state in Dictation.objects.values_list("pk", "state")
            if state in jobs.QUEUE_OF
        }
        assert dict(Job.objects.open().values_list("dictation", "queue")) == wanted

    answer()
    Job.objects.update(lease_until=timezone.now())
    while job := jobs.claim(admin):
        submission.submit(job, admin, Work("text"))
    assert set(Dictation.objects.values_list("state", flat=True)) == {State.DELIVERED}
    assert Entry.objects.filter(worker=None).count() == 6
    for review in Job.objects.filter(queue="review", submitted=True).exclude(worker=admin):
        earlier = review.dictation.jobs.filter(submitted=True, pk__lt=review.pk).exclude(queue="review")
        assert not earlier.filter(worker=review.worker).exists()
