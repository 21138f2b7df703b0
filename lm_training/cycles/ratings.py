"""People's ratings of notes, which go out blind in a sheet and come back in it, beside an LLM judge's."""

import logging
import math
import random
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean
from textwrap import wrap
from typing import Any

from django.db import transaction
from django.db.models import Max, Min, Q, QuerySet

from correction.consultations.judging import QUESTIONS, judge_note
from correction.consultations.support import EXTRACTS
from correction.llm import LlmError, LlmUnreachable
from formatting.files.sheets import Row, read_sheet, write_csv
from lm_training.cycles.models import NoteRating
from records import audit
from records.hints import hint
from records.llm import llm_for
from records.models import Clinic, Genre, Kind, Revision, State, User
from scoring.notes import intraclass_correlations
from scoring.speakers import read_turns

logger = logging.getLogger(__name__)

QUALITIES = [*QUESTIONS, "usefulness"]
COLUMNS = {"code": [], "rater": ["your name", "name"], **{quality: [] for quality in QUALITIES}}
COLUMNS["usefulness"] = ["clinical usefulness"]
MOST_VISITS = 25
LONGEST_CELL = 30_000  # A spreadsheet takes 32,767 characters.
CODE = re.compile(r"note-([0-9a-f]{32})")


def notes_to_rate(clinic: Clinic) -> QuerySet[Revision]:
    """The machine's note and Crowd-R's, of each of the latest delivered consultations."""
    visits = clinic.dictations.of_genre(Genre.CONSULTATION).filter(state__in=[State.DELIVERED, State.SIGNED])
    latest = visits.filter(pk__in=list(visits.order_by("-pk").values_list("pk", flat=True)[:MOST_VISITS]))
    pairs = latest.values("pk").annotate(
        machine=Min("revisions__pk", filter=Q(revisions__kind=Kind.FORMATTED)),
        finished=Max("revisions__pk", filter=Q(revisions__kind=Kind.REPORT)),
    )
    return Revision.objects.filter(pk__in=[pair[key] for pair in pairs for key in ("machine", "finished")])


def blind_sheet(clinic: Clinic, *, actor: User) -> bytes:
    """Shuffled afresh for each rater, with nothing to say who or what wrote a note."""
    notes = list(notes_to_rate(clinic).select_related("dictation"))
    random.SystemRandom().shuffle(notes)
    spoken = Revision.objects.filter(
        dictation__in={note.dictation_id for note in notes}, kind=Kind.TRANSCRIPT
    )
    transcripts = dict(spoken.values_list("dictation", "text"))
    rows = []
    for note in notes:
        said = _named(transcripts.get(note.dictation_id, ""))
        cells = wrap(said, LONGEST_CELL, replace_whitespace=False)
        text = note.text.removeprefix(EXTRACTS).strip()
        rows.append([f"note-{note.public_id.hex}", "", *[""] * len(QUALITIES), text, *cells])
    for dictation in {note.dictation for note in notes}:
        audit.record("dictation.downloaded", actor=actor, subject=dictation, form="rating sheet")
    header = [
        "Code",
        "Rater",
        *(f"{quality.capitalize()} (1 to 5)" for quality in QUALITIES),
        "Note",
        "Transcript",
    ]
    width = max(map(len, [header, *rows]))
    header += [f"Transcript, part {n}" for n in range(2, width - len(header) + 2)]
    return write_csv([header, *(row + [""] * (width - len(row)) for row in rows)])


@transaction.atomic
def take_ratings(clinic: Clinic, name: str, data: bytes, *, actor: User) -> int:
    """All of a sheet or none of it. A rater's second rating of a note replaces their first."""
    rows = read_sheet(name, data, COLUMNS, required=list(COLUMNS))
    rated = [row for row in rows if any(row.cells[quality] for quality in QUALITIES)]
    if not rated:
        raise ValueError(f"{name} has no ratings in it.")
    raters = {" ".join(row.cells["rater"].split()).title() for row in rows} - {""}
    codes = {row.line: CODE.fullmatch(row.cells["code"].lower()) for row in rated}
    known = Revision.objects.filter(
        dictation__clinic=clinic,
        kind__in=[Kind.FORMATTED, Kind.REPORT],
        public_id__in=[code[1] for code in codes.values() if code],
    )
    notes = {public_id.hex: pk for public_id, pk in known.values_list("public_id", "pk")}
    for row in rated:
        if not (code := codes[row.line]) or code[1] not in notes:
            raise ValueError(
                f"Row {row.line}: its code is not that of a note of {clinic}, or the note was erased."
            )
        # A sheet with one rater need name them only once.
        rater = " ".join(row.cells["rater"].split()).title() or (
            next(iter(raters)) if len(raters) == 1 else ""
        )
        if not rater or len(rater) > 200 or not rater.isprintable():
            raise ValueError(f"Row {row.line}: put the rater's name or initials under Rater.")
        NoteRating.objects.update_or_create(
            note_id=notes[code[1]], rater=rater, by_llm=False, defaults={"scores": _scores(row)}
        )
    audit.record("ratings.added", actor=actor, subject=clinic, count=len(rated))
    hint("lm_training.cycles.tasks.run_judge", clinic.pk)
    return len(rated)


def _scores(row: Row) -> dict[str, int]:
    for quality in QUALITIES:
        if row.cells[quality] and not re.fullmatch(r"[1-5](?:[.,]0+)?", row.cells[quality]):
            raise ValueError(f"Row {row.line}: {quality} must be a whole number from 1 to 5.")
    return {quality: int(row.cells[quality][0]) for quality in QUALITIES if row.cells[quality]}


def _named(transcript: str) -> str:
    return "\n".join(turn.named for turn in read_turns(transcript))


def judge_rated(clinic_id: int) -> None:
    """Has the LLM judge each note that people have rated and it has not, if the clinic allows that."""
    rated = Revision.objects.filter(dictation__clinic=clinic_id, ratings__by_llm=False)
    for note in rated.exclude(ratings__by_llm=True).distinct().select_related("dictation__clinic"):
        transcript = note.dictation.latest(Kind.TRANSCRIPT)
        if not transcript or not (llm := llm_for(note.dictation)):
            continue
        try:
            shares = judge_note(note.text.removeprefix(EXTRACTS), _named(transcript.text), llm)
        except LlmError as error:
            logger.warning("A note was not judged: %s", error)
            if isinstance(error, LlmUnreachable):
                return
        else:
            scores = {quality: 1 + 4 * share for quality, share in shares.items()}
            NoteRating.objects.get_or_create(
                note=note, rater=llm.model, by_llm=True, defaults={"scores": scores}
            )


def summary(clinic: Clinic) -> dict[str, Any]:
    """Mean ratings by who wrote the note, and agreement as ICC(2,1), each for every quality."""
    ratings = NoteRating.objects.filter(note__dictation__clinic=clinic).annotate(
        extracts=Q(note__text__startswith=EXTRACTS)
    )
    groups: dict[tuple[str, bool], dict[int, list[dict[str, float]]]] = defaultdict(lambda: defaultdict(list))
    people: dict[int, dict[str, dict[str, float]]] = defaultdict(dict)
    judge = {}
    for note, kind, extracts, rater, by_llm, scores in ratings.values_list(
        "note", "note__kind", "extracts", "rater", "by_llm", "scores"
    ):
        source = "Crowd-R" if kind == Kind.REPORT else "Extracts" if extracts else "The LLM"
        groups[source, by_llm][note].append(scores)
        if by_llm:
            judge[note] = scores
        else:
            people[note][rater] = scores
    means = [
        (
            source,
            by_llm,
            len(notes),
            [_mean((s for own in notes.values() for s in own), q) for q in QUALITIES],
        )
        for (source, by_llm), notes in sorted(groups.items())
    ]
    raters = sorted({rater for own in people.values() for rater in own})
    between = [
        [[own.get(rater, {}).get(q) for rater in raters] for own in people.values()] for q in QUALITIES
    ]
    against = [
        [[_mean(people[note].values(), q), own.get(q)] for note, own in judge.items()] for q in QUALITIES
    ]
    agreement = [
        ("Between raters", [*map(_agreement, between)]),
        ("Raters' mean and the judge", [*map(_agreement, against)]),
    ]
    return {"means": means, "agreement": agreement, "raters": raters}


def _mean(ratings: Iterable[dict[str, float]], quality: str) -> float | None:
    given = [scores[quality] for scores in ratings if quality in scores]
    return fmean(given) if given else None


def _agreement(table: Sequence[Sequence[float | None]]) -> tuple[float, int] | None:
    """Over the notes that everyone rated, with how many those are."""
    full = [[score for score in row if score is not None] for row in table if None not in row]
    if len(full) < 2 or len(full[0]) < 2:
        return None
    icc = intraclass_correlations(full)["ICC2"]
    return None if math.isnan(icc) else (icc, len(full))
