from dataclasses import replace
from datetime import date

import pytest

from crowd import jobs, saving
from crowd.checks import run_checks
from crowd.desk import Desk
from crowd.texts import starting_work
from crowd_factories import do, minutes_ago, record

SPEECH = (
    "the left knee is not swollen period the right hip is tender|slender period "
    "give five milligrams of warfarin period she walks to work period"
)


def names(worker, edit, played=((0, 999),), **changes):
    job = jobs.claim(worker)
    saving.note_effort(job, worker, 1, [list(stretch) for stretch in played])
    work = starting_work(job)
    return [finding.name for finding in run_checks(Desk(job, replace(work, text=edit(work.text), **changes)))]


def test_checks_of_a_transcript(clinic, worker):
    record(clinic, SPEECH)
    assert names(worker, str, played=[(0, 3)]) == ["Audio not played"]
    for old, new, expected in [
        ("tender", "slender", []),
        ("tender", "___", []),
        ("five", "5", ["Digits"]),
        ("warfarin", "insulin", ["Not heard"]),
        ("is tender", "is never ever tender", ["Not heard"]),
    ]:
        assert names(worker, lambda text: text.replace(old, new)) == expected, new  # noqa: B023


def test_checks_of_a_report(clinic, worker):
    record(clinic, SPEECH)
    do(worker)
    for old, new, expected in [
        ("walks", "strolls", []),
        ("5 mg", "five milligrams", []),
        ("5 mg", "50 mg", ["Number differs"]),
        ("5 mg", "0.5 mg", ["Number differs"]),
        ("5 mg", ".5 mg", ["Number differs"]),
        ("5 mg", "5 mcg", ["Unit differs"]),
        ("not ", "", ["Negation differs"]),
        ("warfarin", "heparin", ["Drug differs"]),
        ("left knee is not swollen. The right", "right knee is not swollen. The left", ["Side differs"] * 2),
        ("work", "[place]", ["Unfilled field"]),
    ]:
        assert names(worker, lambda text: text.replace(old, new)) == expected, new  # noqa: B023


def test_a_worker_who_has_just_heard_it_as_crowd_t_is_asked_only_about_a_slip_of_the_key(clinic, worker):
    record(clinic, SPEECH, created_at=minutes_ago(1))
    names(worker, str)
    do(worker)
    assert names(worker, str, played=[]) == ["Just opened"]
    saving.note_effort(jobs.claim(worker), worker, 20, [])
    assert names(worker, str, played=[]) == []
    assert names(worker, str, played=[], fields={"date_of_service": "3/4/26"}) == ["Unreadable date"]


def test_a_report_can_be_written_by_hand_when_the_formatter_fails(clinic, worker):
    clinic.style = {"spelling": "no such spelling"}
    clinic.save()
    record(clinic, SPEECH)
    do(worker)
    assert starting_work(jobs.claim(worker)).text.startswith("the left knee is not swollen period")


@pytest.mark.parametrize(
    ("said", "fields", "mismatch"),
    [
        ("patient name is jane sample period", None, False),
        ("patient name is peter jones period", None, True),
        ("", {"patient_name": "Sample, Jane"}, False),
        ("", {"date_of_birth": "1960-02-01"}, True),
    ],
)
def test_a_patient_mismatch_is_named(clinic, worker, said, fields, mismatch):
    record(
        clinic, f"{said} she walks to work period", patient_name="Jane Sample", birth_date=date(1960, 1, 2)
    )
    do(worker)
    assert ("Patient mismatch" in names(worker, str, **({"fields": fields} if fields else {}))) == mismatch
