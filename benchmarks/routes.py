"""Uses every page and API route as each role would, and notes what each request costs."""

import re
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

import httpx
from django.core.wsgi import get_wsgi_application
from django.db import connection
from django.urls import resolve

from clients import Browser, api, clips
from population import session_of

ROUNDS = 30
# These take as long as they are large, and are timed whole.
EXPORTS = {"records:audit_export": "/audit/export/", "cycles:figures_csv": "/learning/accuracy.csv"}
FILTERS = {
    "clinics:worklist": ["status=progress", "status=signed", "status=signed&page=20"],
    "api:dictations": ["state=editing"],
    "records:audit_log": ["q=signed", "q=0badc0de", "q=nothing"],
    "crowd:board": ["view=overdue", "view=yours"],
}
# In the full database these find none, 300 and 21,000 dictations.
SEARCHES = ["nobody", "Tess", "Ada"]


class Cost(NamedTuple):
    milliseconds: float
    queries: int


def p95(seconds: list[float]) -> float:
    return 1000 * statistics.quantiles(seconds, n=20, method="inclusive")[-1]


def name_of(path: str) -> str:
    route = resolve(path)
    return ".".join(filter(None, [route.view_name, route.kwargs.get("extension")]))


class Meter(httpx.BaseTransport):
    """Notes each route's time and, if the server runs in this thread, its queries."""

    def __init__(self, inner: httpx.BaseTransport) -> None:
        self.inner, self.who, self.seconds, self.queries = inner, "", defaultdict(list), defaultdict(int)

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        queries, began = [], time.perf_counter()
        with connection.execute_wrapper(lambda run, *query: queries.append(query) or run(*query)):
            response = self.inner.handle_request(request)
            response.read()
        took, name, query = time.perf_counter() - began, name_of(request.url.path), request.url.query.decode()
        route = f"{request.method} {name}{f'?{query}' * (query in FILTERS.get(name, ()))} ({self.who})"
        self.seconds[route].append(took)
        self.queries[route] = max(self.queries[route], len(queries))
        return response


def crawl(client: httpx.Client, *starts: str) -> Iterator[str]:
    """One address for each route that this user can reach by following links, and its FILTERS."""
    waiting, seen = list(starts), set(EXPORTS)
    while waiting:
        url = waiting.pop(0)
        name = name_of(urlsplit(url).path)
        if name in seen or name.startswith(("account_", "mfa_")):
            continue
        seen.add(name)
        page = client.get(url)
        if page.is_redirect:
            waiting.append(page.headers["Location"])
        elif page.raise_for_status():
            yield url
            yield from (urljoin(url, f"?{query}") for query in FILTERS.get(name, ()))
            if "html" in page.headers["Content-Type"]:
                links = re.findall(r'<a [^>]*href="(?!/static/)([/?][^"#]*)', page.text)
                waiting += [urljoin(url, unescape(link)) for link in links]


class Visitors:
    """The sample clinic's people and its own system, whose requests all pass through one meter."""

    def __init__(self, url: str) -> None:
        from clinics.keys import make_key
        from records.models import Clinic, Dictation, User

        self.meter, self.clip = Meter(httpx.HTTPTransport()), clips(1, seconds=10, samples=1)[0]

        def browser(login: str) -> Browser:
            return Browser(url, session_of(User.objects.get(email=f"{login}@example.org")), self.meter)

        self.clients: dict[str, httpx.Client] = {
            who: browser(who) for who in ("admin", "staff", "worker", "clinician")
        }
        self.pages = {who: list(crawl(client, "/")) for who, client in self.clients.items()}
        for words in SEARCHES:
            who = f"staff, searching for {words}"
            self.clients[who], self.pages[who] = browser("staff"), ["/clinic/"]
            self.clients[who].post("/clinic/", data={"search": words})
        # A key for reading and one for writing, since each has its own limit of requests a minute.
        for who in ("API", "API, writing"):
            self.clients[who] = api(url, make_key(Clinic.objects.get(), who, actor=None), self.meter)
        signed = f"dictations/{Dictation.objects.filter(state='signed').first().public_id}/"
        ends = ["", "transcript/", "transcript.vtt", "report/", "report.docx", "report.pdf"]
        reads = ["dictations/", "authors/", "archives/", *(signed + end for end in ends)]
        self.pages["API"] = list(crawl(self.clients["API"], *(f"{url}/api/v1/{each}" for each in reads)))
        self.clients["Prometheus"], self.pages["Prometheus"] = (
            api(url, "token", self.meter),
            [f"{url}/metrics"],
        )

    def acting_as(self, who: str, doing: str = "") -> httpx.Client:
        self.meter.who = doing or who
        return self.clients[who]

    def make_a_round(self) -> None:
        for who, pages in self.pages.items():
            for page in pages:
                self.acting_as(who).get(page).raise_for_status()
        self.take_a_dictation_through()

    def take_a_dictation_through(self) -> None:
        """From upload to erasure. The workers' part is done here, between requests."""
        from dictaloop import drafts, listening, pipeline
        from records.models import Author, Dictation

        details = {"author": Author.objects.get(user__isnull=False).name, "stat": True}
        sent = self.acting_as("API, writing").post(
            "dictations/", data=details, files={"audio": ("a.wav", self.clip)}
        )
        dictation = Dictation.objects.get(public_id=sent.raise_for_status().json()["id"])
        own, page = f"dictations/{dictation.public_id}/", f"/clinic/dictations/{dictation.public_id}/"
        # First in each queue, so that both sizes time the same job.
        Dictation.objects.filter(pk=dictation.pk).update(due_at="2000-01-01T00:00Z")
        listening.listen_to_all()
        drafts.draft_all()
        self.clients["API, writing"].patch(own, json={"patient_name": "Fictional Ann"}).raise_for_status()
        for queue in ("Crowd-T", "Crowd-R"):
            worker = self.acting_as("worker", queue)
            job = worker.claim()
            for end in ("", "peaks", "audio", "preview"):
                worker.get(job["url"] + end).raise_for_status()
            assert worker.save(job, f"{job['work']['text']} again")
            worker.submit(job)
            pipeline.settle(dictation.pk)
        clinician = self.acting_as("clinician", "clinician, signing")
        seen = re.search(r'name="seen" value="([^"]+)', clinician.get(page).text)[1]
        assert clinician.post(f"{page}sign/", data={"seen": seen, "text": job["work"]["text"]}).is_redirect
        self.acting_as("API, writing").delete(own).raise_for_status()


def time_routes(url: str) -> dict[str, Cost]:
    """Each route's p95 over HTTP, and its queries."""
    visitors = Visitors(url)
    meter = visitors.meter
    for _ in range(2):
        visitors.make_a_round()
    meter.seconds.clear()
    for _ in range(ROUNDS):
        visitors.make_a_round()
    times = {route: p95(seconds) for route, seconds in meter.seconds.items()}
    meter.inner, counts = httpx.WSGITransport(get_wsgi_application()), []
    # A session is saved once a minute, so one round of two may have more queries.
    for _ in range(2):
        meter.queries.clear()
        visitors.make_a_round()
        counts.append(dict(meter.queries))
    return {route: Cost(took, min(count[route] for count in counts)) for route, took in times.items()}
