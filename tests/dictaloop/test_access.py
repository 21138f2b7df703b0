"""Walks every route as each role, as another clinic and as nobody. A route that is not listed here fails."""

import re

import pytest
from django.core.files.base import ContentFile
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from clinics.keys import make_key
from clinics.models import AllowedHost, Destination, Message
from crowd import jobs
from crowd.models import Assessment, Job, KeptText
from crowd_factories import hire, record
from factories import make_admin, make_clinic, make_clinician, make_dictation, make_staff
from lm_training.cycles.models import Outlier, Sample, Standard
from lm_training.cycles.runs import track_of
from records.models import Archive, AuditEvent, Kind, State

SECRET = "quillfeather"
ADMIN, HOLDER, KEY = {"admin"}, {"worker"}, {"key"}
STAFF, CLINIC = {"staff"}, {"staff", "clinician"}
OTHERS_STAFF, OTHERS = {"other staff"}, {"other staff", "other clinician"}
WORKERS = {"worker", "other worker"}
SIGNED_IN = ADMIN | WORKERS | CLINIC | OTHERS
EVERYONE = SIGNED_IN | {"key", "other key", "nobody"}

# Who gets past the door, and to which routes. Each id in an address is of the first clinic's data.
ACCESS = [
    (set(), "metrics records:setup records:join api:no_such_route"),
    (EVERYONE, "api:schema api:docs"),
    (SIGNED_IN, "home"),
    (ADMIN, """
        records:welcome records:clinics records:add_clinic records:clinic records:invite_worker
        records:invite_admin records:reset_sign_in records:audit_log records:audit_export
        records:audit_verify clinics:allowed_hosts clinics:remove_allowed_host crowd:board crowd:manage
        crowd:retry crowd:kept_texts crowd:kept_text crowd:workers crowd:gold crowd:policy
        crowd:worker_statement crowd:clinic_statement cycles:*"""),
    (ADMIN | STAFF, "records:invite_to_clinic records:person clinics:erase"),
    (ADMIN | STAFF | OTHERS_STAFF, "records:people"),
    (ADMIN | CLINIC | OTHERS, "clinics:worklist clinics:download_many clinics:signed_in"),
    (CLINIC | OTHERS, "clinics:upload clinics:sheet clinics:vocabulary"),
    (ADMIN | CLINIC, """
        clinics:dictation clinics:audio clinics:download clinics:history clinics:correct
        clinics:send_back clinics:answer clinics:cancel clinics:retry"""),
    (CLINIC, "clinics:save clinics:sign clinics:addendum clinics:remove_term"),
    (STAFF | OTHERS_STAFF, """
        clinics:settings clinics:style clinics:preview_style clinics:archives clinics:keys
        clinics:authors clinics:delivery clinics:add_destination"""),
    (STAFF, """
        clinics:confirm_archive clinics:remove_archive clinics:revoke_key clinics:remove_author
        clinics:destination clinics:remove_destination clinics:resend clinics:stop_message"""),
    (CLINIC, "clinics:author clinics:add_normal clinics:normal clinics:remove_normal"),
    (ADMIN | WORKERS, "crowd:queues crowd:claim crowd:feedback crowd:expander crowd:preferences"),
    (STAFF | OTHERS_STAFF, "cycles:standing"),
    (WORKERS, "crowd:agreement"),
    (ADMIN | WORKERS | STAFF | OTHERS_STAFF, "crowd:statements"),
    (ADMIN | HOLDER, "crowd:assessment"),
    (HOLDER, """
        crowd:editor crowd:sheet crowd:audio crowd:peaks crowd:preview crowd:save crowd:submit
        crowd:give_back crowd:ask crowd:split crowd:spelling"""),
    (KEY | {"other key"}, "api:dictations api:authors api:archives"),
    (KEY, """
        api:dictation api:cancel api:answer api:transcript api:captions api:report api:report_file
        api:archive api:confirm_archive"""),
]  # fmt: skip
ALLOWED = {name: who for who, names in ACCESS for name in names.split()}


def routes(patterns=None, prefix="", namespace=""):
    """Each of our own routes, with the names of its arguments. Those under accounts/ are django-allauth's."""
    for each in get_resolver().url_patterns if patterns is None else patterns:
        path = prefix + str(each.pattern)
        if isinstance(each, URLResolver):
            yield from routes(each.url_patterns, path, f"{each.namespace}:" if each.namespace else namespace)
        elif not path.startswith("accounts/"):
            yield f"{namespace}{each.name}", path


@pytest.fixture
def world(db):
    """Who can ask, and what to put in an address, by the part of it that comes before."""
    clinic, other = make_clinic(), make_clinic()
    people = {
        "admin": make_admin(),
        "staff": make_staff(clinic),
        "clinician": make_clinician(clinic, name=f"Dr {SECRET}"),
        "worker": hire(clinic),
        "other staff": make_staff(other),
        "other clinician": make_clinician(other),
        "other worker": hire(clinic, other),
    }
    clients = {name: Client() for name in [*people, "nobody"]}
    for name, person in people.items():
        clients[name].force_login(person)
    for name, owner in {"key": clinic, "other key": other}.items():
        key = make_key(owner, SECRET if owner == clinic else "other", actor=None)
        clients[name] = Client(headers={"Authorization": f"Bearer {key}"})

    author = people["clinician"].author
    patient = {"patient_name": f"Zebedee {SECRET}", "author": author}
    job = record(clinic, f"zebedee {SECRET} has gout period", **patient)
    jobs.claim(people["worker"])
    texts = dict.fromkeys([Kind.TRANSCRIPT, Kind.REPORT], f"{SECRET} has gout")
    done = make_dictation(clinic, State.DELIVERED, texts, playback=job.dictation.playback, **patient)
    past = Job.objects.create(
        dictation=done,
        clinic=clinic,
        stat=False,
        due_at=done.due_at,
        queue="transcribe",
        worker=people["worker"],
        ended_at=done.due_at,
        submitted=True,
        work={"text": SECRET},
    )
    archive = Archive.objects.create(clinic=clinic, name=SECRET, report_count=1, word_count=1)
    destination = Destination.objects.create(
        clinic=clinic, channel="webhook", address=f"https://{SECRET}.example"
    )
    track = track_of(clinic)
    run = track.runs.create(number=1, trigger="admin", outcome="refused")
    sample = Sample.objects.create(dictation=done, track=track, split="dev", transcript=SECRET, finished=True)
    standard = Standard.objects.create(track=track, name=SECRET, transcript=SECRET, words=1)
    standard.playback.save("playback", ContentFile(SECRET))
    ids = {
        "dictations": done.public_id,
        "samples": done.public_id,
        "retry": done.public_id,
        "jobs": job.public_id,
        "clinics": clinic.public_id,
        "people": people["clinician"].public_id,
        "join": people["worker"].public_id,
        "workers": people["worker"].public_id,
        "authors": author.public_id,
        "archives": archive.public_id,
        "corpus": archive.public_id,
        "delivery": destination.public_id,
        "keys": clinic.api_keys.get().public_id,
        "standards": standard.public_id,
        "tracks": track.pk,
        "cycles": run.pk,
        "normals": author.normals.create(name="exam", text=SECRET).pk,
        "reports": archive.reports.create(name="one", text=SECRET).pk,
        "allowed-hosts": AllowedHost.objects.create(clinic=clinic, host=SECRET).pk,
        "messages": Message.objects.create(
            destination=destination, event="report.ready", subject=done.public_id
        ).public_id,
        "kept": KeptText.objects.create(job=job, worker=people["worker"], work={"text": SECRET}).pk,
        "feedback": Assessment.objects.create(job=past, words=1, points=0, passed=True, comment=SECRET).pk,
        **dict.fromkeys(["vocabulary", "terms"], clinic.terms.create(text=SECRET).pk),
        **dict.fromkeys(
            ["exclude", "restore"],
            Outlier.objects.create(
                run=run, sample=sample, perplexity=1, words=1, unknown_words=0, suspect=True
            ).pk,
        ),
        "report": "txt",
        "new": "webhook",
        "roll-back": 0,
        "examples": "0" * 16,
        "setup": "guess",
        "": "guess",
    }
    return clients, ids


def address(path, ids):
    path = re.sub(r"\(\?P<(\w+)>[^)]*\)", r"<\1>", path).replace("^", "").replace("$", "")
    return "/" + re.sub(
        r"(?<=[/.])<[^>]+>", lambda found: str(ids[re.split("[/.>]", path[: found.start() - 1])[-1]]), path
    )


def ask(client, method, url):
    """The answer, with whatever it changed undone, and whether it changed anything that is audited."""
    with transaction.atomic():
        before = AuditEvent.objects.count()
        response = client.generic(method, url, "{}", "application/json")
        body = response.getvalue().decode(errors="replace").lower() + str(response.headers).lower()
        acted = AuditEvent.objects.count() > before
        transaction.set_rollback(True)
    turned_away = response.status_code in (401, 403, 404, 405) or response.get("Location", "").startswith(
        reverse("account_login")
    )
    return not turned_away, SECRET in body, acted


def test_every_route_lets_in_only_whom_it_should(world):
    clients, ids = world
    faults, seen_by = [], set()
    for name, path in routes():
        allowed = ALLOWED.get(name, ALLOWED.get(f"{name.partition(':')[0]}:*"))
        assert allowed is not None, f"{name} is a new route: say in ACCESS who may use it"
        url = address(path, ids)
        for who, client in clients.items():
            methods = ["GET", "POST", "PATCH", "DELETE"] if name.startswith("api:") else ["GET", "POST"]
            let_in, saw, acted = map(any, zip(*(ask(client, method, url) for method in methods), strict=True))
            if let_in != (who in allowed) or (acted and not let_in):
                faults.append(f"{name} {'lets in' if let_in or acted else 'turns away'} {who}")
            if saw:
                seen_by.add(who)
    assert not faults, "\n".join(faults)
    assert seen_by == {"admin", "staff", "clinician", "worker", "key"}
