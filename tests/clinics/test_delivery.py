import json
from datetime import timedelta

import pytest
from django.core.serializers import serialize
from django.utils import timezone

from clinics import addresses, delivery, details, outbox, signing
from clinics.models import Destination, Message
from clinics_factories import follow, make_report, send_all, sign
from factories import make_worker
from records import erasure, workflow
from records.models import AuditEvent, Revision, State
from records.workflow import Refused

KEPT = [Message, Revision, AuditEvent]
IDS = {
    "webhook": lambda got: got.headers["webhook-id"],
    "fhir": lambda got: got.headers["X-Request-Id"],
    "hl7": lambda got: got.body.split(b"|")[9],
}


def filed(server):
    """Each document that a FHIR receiver was sent: its status and its patient."""
    resources = [json.loads(got.body) for got in server.received]
    return [(each["docStatus"], each["subject"]["display"]) for each in resources]


@pytest.mark.parametrize("channel", IDS)
def test_a_receiver_that_is_down_slow_then_rejecting_gets_the_report_under_one_id(
    doctor, staff, receiver, monkeypatch, channel
):
    server, dictation = receiver(channel, up=False), make_report(doctor)
    follow(dictation)
    follow(dictation)

    def attempt():
        send_all()
        return Message.objects.values_list("progress", "outcome").get()

    assert attempt() == ("waiting", "The receiver took no connection.")
    server.start()
    with monkeypatch.context() as patch:
        patch.setattr(addresses, "TIMEOUT", 0.5)
        server.slow = True
        assert attempt()[1].endswith("in time.")
    server.slow = False
    for server.answer in ["AE|{}", "AR|{}", "AA|another"] if channel == "hl7" else [400, 401, 503]:
        assert attempt()[0] == "waiting"
    server.answer, server.received = None, server.received[-3:]
    assert attempt()[0] == "delivered"
    send_all()
    assert len(server.received) == 4
    outbox.resend(Message.objects.get(), actor=staff)
    send_all()
    assert len(server.received) == 5
    assert len({(IDS[channel](got), got.body) for got in server.received}) == 1


def test_the_wait_doubles_up_to_a_limit_and_is_kept(doctor, receiver):
    server = receiver("webhook")
    server.answer = 503
    follow(make_report(doctor))
    waits = []
    for _ in range(8):
        send_all()
        delivery.deliver(server.destination.pk)
        message = Message.objects.get()
        waits.append((message.due_at - message.tried_at).total_seconds())
    assert waits == [15, 30, 60, 120, 240, 480, 900, 900]
    assert len(server.received) == 8


def test_a_dead_receiver_costs_one_try_however_much_waits(doctor, receiver):
    receiver("webhook", up=False)
    for _ in range(3):
        follow(make_report(doctor))
    send_all()
    assert sorted(Message.objects.values_list("attempts", flat=True)) == [0, 0, 1]


def test_a_refused_message_holds_up_its_own_dictation_only(doctor, staff, receiver):
    server, first = receiver("fhir"), make_report(doctor, patient_name="First")
    server.answer = 422
    follow(first)
    send_all()
    sign(first)
    follow(first)
    follow(make_report(doctor, patient_name="Second"))
    server.answer, server.received = None, []
    delivery.deliver(server.destination.pk)
    assert filed(server) == [("preliminary", "Second")]
    send_all()
    assert filed(server)[1:] == [("preliminary", "First"), ("final", "First")]
    with pytest.raises(Refused, match="replaced"):
        outbox.resend(Message.objects.first(), actor=staff)


def test_giving_up_lets_the_next_message_past(doctor, staff, receiver):
    server, dictation = receiver("fhir"), make_report(doctor)
    follow(dictation)
    sign(dictation)
    follow(dictation)
    outbox.give_up(Message.objects.first(), actor=staff)
    send_all()
    assert filed(server) == [("final", "Fictional, Alex")]


def test_a_second_sender_waits_until_a_dead_ones_lease_runs_out(doctor, receiver):
    server = receiver("webhook")
    follow(make_report(doctor))
    for seconds, count in ((30, 0), (-1, 1)):
        Destination.objects.update(busy_until=timezone.now() + timedelta(seconds=seconds))
        send_all()
        assert len(server.received) == count


def test_the_sweep_wakes_only_destinations_with_work(doctor, receiver, monkeypatch):
    woken = []
    monkeypatch.setattr(delivery, "hint", lambda task, pk: woken.append(pk))
    busy, _, _ = receiver("fhir"), receiver("fhir", active=False), receiver("fhir", signed_only=True)
    follow(make_report(doctor))
    follow(make_report(doctor))
    delivery.sweep()
    assert woken == [busy.destination.pk]


def test_a_wrong_patient_is_retracted_and_then_refiled(doctor, staff, receiver):
    server, dictation = receiver("fhir"), make_report(doctor, patient_name="Wrong")
    sign(dictation)
    signing.add_addendum(dictation, "Potassium 4.0.", actor=doctor)
    follow(dictation)
    send_all()
    assert details.correct(dictation, {"patient_name": "Right"}, actor=staff)
    follow(dictation)
    send_all()
    assert filed(server) == [
        *[("final", "Wrong")] * 2,
        *[("entered-in-error", "Wrong")] * 2,
        ("preliminary", "Right"),
    ]
    report, addendum, *retracted, refiled = (got.path for got in server.received)
    assert retracted == [addendum, report] and refiled not in retracted
    with pytest.raises(Refused, match="retracted"):
        outbox.resend(Message.objects.first(), actor=staff)

    details.correct(dictation, {"patient_name": "Third"}, actor=staff)
    send_all()
    assert filed(server)[5:] == [("entered-in-error", "Right")]


@pytest.mark.parametrize("removed", [False, True])
def test_a_retraction_outlives_erasure_but_its_patient_does_not(
    clinic, doctor, staff, visit, receiver, removed
):
    server, dictation = receiver("fhir"), make_report(doctor, patient_name="Wrong")
    follow(dictation)
    send_all()
    Destination.objects.update(active=False)
    details.correct(dictation, {"patient_name": "Right"}, actor=staff)
    follow(dictation)
    assert "safer to wait" in visit(staff).get(f"/clinic/dictations/{dictation.public_id}/").text
    erasure.erase(clinic, [dictation], actor=staff)
    assert "Wrong" not in "".join(serialize("json", model.objects.all()) for model in KEPT)
    send_all()
    assert len(server.received) == 1
    outbox.remove(server.destination, actor=staff) if removed else Destination.objects.update(active=True)
    send_all()
    report, retraction = server.received
    assert retraction.path == report.path and json.loads(retraction.body)["status"] == "entered-in-error"
    assert b"Wrong" in report.body and b"Wrong" not in retraction.body
    assert not Message.objects.filter(progress="waiting").exists()


@pytest.mark.parametrize(("answer", "retracted"), [(422, []), (504, [("entered-in-error", "Wrong")])])
def test_only_a_report_that_may_have_arrived_is_retracted(doctor, staff, receiver, answer, retracted):
    server, dictation = receiver("fhir"), make_report(doctor, patient_name="Wrong")
    server.answer = answer
    follow(dictation)
    send_all()
    server.answer, server.received = None, []
    details.correct(dictation, {"patient_name": "Right"}, actor=staff)
    follow(dictation)
    send_all()
    assert filed(server) == [*retracted, ("preliminary", "Right")]


def test_cancelling_a_report_that_was_sent_back_retracts_it(doctor, staff, receiver):
    server, dictation = receiver("fhir"), make_report(doctor)
    follow(dictation)
    send_all()
    signing.send_back(dictation, "Wrong visit.", actor=doctor)
    details.cancel(dictation, actor=staff)
    follow(dictation)
    send_all()
    assert [status for status, _ in filed(server)] == ["preliminary", "entered-in-error"]


def test_email_tells_the_right_people_and_names_no_patient(clinic, doctor, staff, settings, mailoutbox):
    settings.EMAIL_HOST = "localhost"
    dictation = make_report(doctor)
    follow(dictation)
    send_all()
    assert [mail.to for mail in mailoutbox] == [[doctor.email]]
    workflow.move(dictation, State.EDITING, actor=None)
    workflow.ask(dictation, "Is this Alex?", actor=make_worker(clinic))
    follow(dictation)
    send_all()
    assert {mail.to[0] for mail in mailoutbox[1:]} == {doctor.email, staff.email}
    for mail in mailoutbox:
        assert str(dictation.public_id) in mail.body
        assert not any(word in str(mail.message()) for word in ("Alex", "000123", "Furosemide"))
