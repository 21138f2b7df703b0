"""One turn of the cycle: gather, train, gate, and deploy or refuse."""

import logging
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.db import transaction
from django.utils import timezone

from correction.llm import LlmUnreachable
from correction.release import Release
from lm_training import gate
from lm_training.cycles import diagnosis, runs, samples, scratch, standards
from lm_training.cycles.gathering import Gathered, choices_of, gather
from lm_training.cycles.models import Outcome, Run, Track, Trigger
from lm_training.cycles.splits import minimum
from lm_training.cycles.stages import compare_stages
from lm_training.material import Progress
from lm_training.splits import Tally
from lm_training.training import TrainingError, train
from records import releases
from records.heartbeat import heartbeat
from records.llm import clinic_llm
from records.models import Clinic, Genre, StoredRelease, User
from records.vocabulary import lexicon_for
from records.workflow import Refused

logger = logging.getLogger(__name__)

KEPT_RELEASES = 5
NO_LLM = (
    "The LLM could not be reached, so its stage could not be tried. Mend it, or disallow it for this clinic."
)
ON_HOLD = "The rollback holds, because there has been no new data since."


def run_now(clinic: Clinic, genre: str = Genre.DICTATION, *, actor: User | None = None) -> Run:
    """Runs a cycle in this process, and returns it ended unless a worker got to it first."""
    run = runs.request(runs.track_of(clinic, genre), Trigger.ADMIN, actor=actor)
    while run.outcome == Outcome.QUEUED:
        execute(run.pk)
        run.refresh_from_db()
    return run


def execute(run_id: int) -> None:
    if not (run := runs.claim(run_id)):
        return
    try:
        with heartbeat(lambda: runs.renew(run)), scratch.folder_for(run) as folder:
            _attempt(run, folder)
    except runs.LeaseLost:
        logger.warning("Run %d passed to another worker", run.pk)


def _attempt(run: Run, folder: Path) -> None:
    try:
        _turn(run, folder)
    except Refused as change:
        runs.start_again(run, str(change))
    except LlmUnreachable:
        runs.end(run, Outcome.REFUSED, NO_LLM)
    except TrainingError as lack:
        runs.end(run, Outcome.REFUSED, str(lack))
    except runs.LeaseLost:
        raise
    except Exception as error:
        logger.exception("Run %d failed", run.pk)
        # The message could hold a patient's words, so only the kind of error is kept.
        runs.end(run, Outcome.FAILED, f"The cycle stopped on an error ({type(error).__name__}): see the log.")


def _turn(run: Run, folder: Path) -> None:
    track, progress = run.track, _reporter(run)
    progress("taking in new work", 0)
    samples.catch_up(track)
    standards.listen(track, progress)
    track.refresh_from_db()
    if runs.is_on_hold(track):
        return runs.end(run, Outcome.REFUSED, ON_HOLD)
    runs.note(run, started_at=timezone.now())
    gathered, against = gather(track), track.live
    runs.note(run, tune_set=gathered.tune_set, dev_set=gathered.dev_set, against=against)
    if lack := minimum().lack(Tally(len(gathered.dev), gathered.dev_set.words)):
        return runs.end(run, Outcome.REFUSED, f"{lack} No candidate was trained.")
    live = releases.open_release(against)
    llm = clinic_llm(track.clinic)
    progress("looking for outliers", 0)
    diagnosis.store_outliers(run, against, live)
    candidate = train(gathered.material, folder / "release", name=str(run), llm=llm, progress=progress)
    if notes := [trial.note for trial in candidate.corrections.trials if trial.stage == "llm" and trial.note]:
        raise LlmUnreachable(notes[0])
    anchors = {stored: releases.open_release(stored) for stored in track.anchors.filter(destroyed_at=None)}
    options: dict[str, Any] = {"lexicon": lexicon_for(track.clinic), "llm": llm, "progress": progress}
    verdict = gate.judge(
        candidate, live, gathered.dev, anchors=list(anchors.values()), minimum=minimum(), **options
    )
    learned = _learned(candidate)
    if verdict.candidate:
        progress("comparing the stages of correction", 0)
        trials = compare_stages(candidate, gathered.dev, options["lexicon"], llm)
        learned["dev_trials"] = [asdict(trial) for trial in trials]
    difference = list(verdict.difference_interval or ())
    runs.note(
        run,
        candidate=verdict.candidate,
        live=verdict.live,
        difference=difference,
        learned=learned,
    )
    diagnosis.store_worse_words(run, verdict.worse_words, gathered.dev_recordings)
    if not verdict.deploy:
        return runs.end(run, Outcome.REFUSED, verdict.reason)
    earlier = {stored: gate.measure(release, gathered.dev, **options) for stored, release in anchors.items()}
    if against:
        earlier[against] = verdict.live
    progress("deploying", 0)
    stored = releases.store_release(
        track.clinic, track.genre, folder / "release", learned_from=gathered.learned_from
    )
    try:
        _deploy(run, stored, against, verdict.reason, _anchors(earlier, verdict.candidate), gathered)
    finally:
        _prune(track)
    return None


def _learned(candidate: Release) -> dict[str, Any]:
    figures = {key: candidate.manifest.get(key, {}) for key in ("corpus", "sources", "weights")}
    return figures | {"trials": [asdict(trial) for trial in candidate.corrections.trials]}


def _anchors(earlier: dict[StoredRelease, dict[str, Any]], new: dict[str, Any]) -> set[StoredRelease]:
    """For each guarded kind of error, the release that made fewest, unless the new one does as well."""
    best = set()
    for kind in gate.GUARDED:
        if better := {
            stored: figures[kind] for stored, figures in earlier.items() if figures[kind] < new[kind]
        }:
            best.add(min(better, key=better.__getitem__))
    return best


@transaction.atomic
def _deploy(
    run: Run,
    stored: StoredRelease,
    against: StoredRelease | None,
    reason: str,
    anchors: set[StoredRelease],
    gathered: Gathered,
) -> None:
    track = run.track
    releases.lock_releases(track.clinic_id)
    if track.live != against:
        raise Refused("The live release changed while the candidate was being compared with it.")
    if choices_of(track) != gathered.choices:
        raise Refused("What may be learned was changed while the candidate was being built.")
    releases.deploy(track.clinic, track.genre, stored, actor=None)
    Track.objects.filter(pk=track.pk).update(chosen=stored, rolled_back_at=None)
    track.anchors.set(anchors)
    runs.end(run, Outcome.DEPLOYED, reason, release=stored, archives=sorted(gathered.choices.archives))


def _prune(track: Track) -> None:
    """Keeps the live release, its anchors and a few to roll back to. A refused one was never stored."""
    intact = track.clinic.releases.filter(genre=track.genre, destroyed_at=None, live=False)
    kept = intact.filter(run__isnull=False).order_by("-number").values_list("pk", flat=True)[:KEPT_RELEASES]
    spared = [*kept, *track.anchors.values_list("pk", flat=True)]
    releases.destroy(track.clinic, intact.exclude(pk__in=spared), actor=None)


def _reporter(run: Run) -> Progress:
    """Writes each new stage at once, and the headway within one at most once a second."""
    told, due = "", 0.0

    def progress(stage: str, done: float) -> None:
        nonlocal told, due
        if stage != told or time.monotonic() >= due:
            runs.note(run, stage=stage[:100], done=done)
            told, due = stage, time.monotonic() + 1

    return progress
