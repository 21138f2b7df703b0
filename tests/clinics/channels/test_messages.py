"""What a receiver gets, as independent libraries read it."""

import json
import re

import pytest
from fhir.resources.R4B.documentreference import DocumentReference
from hl7apy.consts import VALIDATION_LEVEL
from hl7apy.parser import parse_message
from standardwebhooks import Webhook, WebhookVerificationError

from clinics import details, signing
from clinics_factories import AWKWARD, follow, make_report, send_all, sign
from records import erasure

TEXT = f"PLAN: {AWKWARD}\n\nMSH|second line\x1c\x0bend \\.br\\ 5 µg"
NAME = f"{AWKWARD}\r\nOBX|1"


@pytest.fixture
def lifetime(clinic, doctor, staff, receiver):
    """All that one channel says of a report that is delivered, signed, added to and retracted."""

    def run(channel, **fields):
        clinic.name = doctor.author.name = AWKWARD
        clinic.save()
        doctor.author.save()
        server = receiver(channel, **fields)
        dictation = make_report(doctor, TEXT, patient_name=f"{NAME}, Anna", record_number="A|1^2")
        for step in (
            lambda: None,
            lambda: sign(dictation),
            lambda: signing.add_addendum(dictation, "Potassium 4.0.", actor=doctor),
            lambda: details.correct(dictation, {"patient_name": "Other"}, actor=staff),
        ):
            step()
            follow(dictation)
            send_all()
        return server

    return run


def read_hl7(got):
    message = parse_message(got.body.decode(), validation_level=VALIDATION_LEVEL.STRICT)
    assert message.validate()
    return message


def unescape(text):
    named = {"F": "|", "S": "^", "R": "~", "E": "\\", "T": "&"}
    return re.sub(r"\\(\w+)\\", lambda found: named.get(found[1]) or chr(int(found[1][1:], 16)), text)


def test_webhooks_are_signed_and_carry_ids_only(lifetime):
    server = lifetime("webhook")
    hook = Webhook(server.destination.secret)
    events = [hook.verify(got.body, dict(got.headers)) for got in server.received]
    kinds = ["ready", "signed", "addendum", "retracted", "retracted", "ready"]
    assert [event["type"] for event in events] == [f"report.{kind}" for kind in kinds]
    assert events[2]["data"]["parent"] == events[1]["data"]["document"]
    assert not any(word in got.body for got in server.received for word in (b"Brien", b"Anna", b"PLAN"))
    with pytest.raises(WebhookVerificationError):
        hook.verify(server.received[1].body, dict(server.received[0].headers))


def test_fhir_is_valid_and_keeps_text_as_text(lifetime):
    server = lifetime("fhir", secret="token", identifier_system="urn:oid:1.2.3")
    first, final, addendum, _, retracted, _ = (
        DocumentReference.model_validate_json(g.body) for g in server.received
    )
    assert [each.docStatus for each in (first, final, retracted)] == [
        "preliminary",
        "final",
        "entered-in-error",
    ]
    assert (
        first.id == final.id == retracted.id
        and server.received[0].path == f"/in/DocumentReference/{first.id}"
    )
    assert first.content[0].attachment.data.startswith(b"PRELIMINARY") and first.authenticator is None
    assert final.content[0].attachment.data.decode() == TEXT
    assert (addendum.relatesTo[0].code, addendum.relatesTo[0].target.reference) == (
        "appends",
        f"DocumentReference/{final.id}",
    )
    assert retracted.contained[0].name[0].family == NAME and retracted.subject.identifier.value == "A|1^2"
    assert b"PLAN" not in retracted.content[0].attachment.data
    assert server.received[0].headers["Authorization"] == "Bearer token"


def test_hl7_is_valid_and_keeps_text_as_text(lifetime):
    server = lifetime("hl7", application="EHR|1")
    messages = [read_hl7(got) for got in server.received]
    assert [each.msh.msh_9.msh_9_2.value for each in messages] == ["T02", "T04", "T06", "T11", "T11", "T02"]
    first, final, addendum, _, retracted, refiled = messages
    assert [each.txa.txa_17.value for each in (first, final)] == ["PA", "LA"]
    assert (
        addendum.txa.txa_13.value
        == first.txa.txa_12.value
        == retracted.txa.txa_12.value
        != refiled.txa.txa_12.value
    )
    rows = [line.split("|") for line in server.received[1].body.decode().split("\r")[:-1]]
    assert [row[0] for row in rows] == ["MSH", "EVN", "PID", "PV1", "TXA", *["OBX"] * len(TEXT.splitlines())]
    assert [unescape(row[5]) for row in rows[5:]] == TEXT.splitlines()
    assert [unescape(part) for part in rows[2][5].split("^")] == [NAME, "Anna"]
    assert server.received[4].body.decode().split("\r")[2].split("|") == rows[2]


def test_a_report_with_no_details_is_still_valid(doctor, receiver):
    fhir, hl7 = receiver("fhir"), receiver("hl7")
    follow(make_report(doctor, patient_name="", record_number="", birth_date=None, author=None))
    send_all()
    DocumentReference.model_validate_json(fhir.received[0].body)
    assert not re.search(r'""|null|\[\]|\{\}', json.dumps(json.loads(fhir.received[0].body)))
    assert read_hl7(hl7.received[0]).pid.pid_5.value == '""'


def test_the_retraction_of_an_erased_report_is_valid_and_names_its_document(clinic, doctor, staff, receiver):
    fhir, hl7, dictation = receiver("fhir"), receiver("hl7"), make_report(doctor)
    follow(dictation)
    send_all()
    details.correct(dictation, {"record_number": "9"}, actor=staff)
    erasure.erase(clinic, [dictation], actor=staff)
    send_all()
    assert DocumentReference.model_validate_json(fhir.received[1].body).id == str(dictation.public_id)
    report, retraction = map(read_hl7, hl7.received)
    assert retraction.txa.txa_12.value == report.txa.txa_12.value
    assert retraction.pid.pid_3.value == retraction.pid.pid_5.value == '""'


def test_a_signed_only_receiver_gets_one_t02(doctor, receiver):
    server, dictation = receiver("hl7", signed_only=True), make_report(doctor)
    follow(dictation)
    sign(dictation)
    follow(dictation)
    send_all()
    (message,) = map(read_hl7, server.received)
    assert (message.msh.msh_9.value, message.txa.txa_17.value) == ("MDM^T02^MDM_T02", "LA")
