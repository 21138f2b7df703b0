"""Notices when a clinic's drafts have been getting worse."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Q, Sum
from django.urls import reverse
from django.utils import timezone

from lm_training.cycles.models import Day, Track
from records.models import Genre, WorkType
from records.notices import notify_admins

RECENT = timedelta(days=7)
USUAL = timedelta(days=28)
LEAST_WORDS = 2000
# Both must be passed: a fifth more errors, and one more in every hundred words.
LEAST_RATIO = 1.2
LEAST_RISE = 0.01


@dataclass(frozen=True)
class Drift:
    usual: float
    recent: float


def find_drift(track: Track) -> Drift | None:
    turn = timezone.localdate() - RECENT
    consultation = Q(work_type=WorkType.CONSULTATION)
    days = Day.objects.filter(consultation if track.genre == Genre.CONSULTATION else ~consultation)
    sums = days.filter(clinic=track.clinic_id, day__gt=turn - USUAL).aggregate(
        **{
            f"{period}_{count}": Sum(count, filter=when, default=0)
            for period, when in {"usual": Q(day__lte=turn), "recent": Q(day__gt=turn)}.items()
            for count in ("words", "errors")
        }
    )
    if min(sums["usual_words"], sums["recent_words"]) < LEAST_WORDS:
        return None
    usual, recent = (sums[f"{period}_errors"] / sums[f"{period}_words"] for period in ("usual", "recent"))
    return Drift(usual, recent) if recent >= max(usual * LEAST_RATIO, usual + LEAST_RISE) else None


def tell_admins() -> None:
    """At most once a week for each track."""
    now = timezone.now()
    untold = Track.objects.exclude(drift_told_at__gt=now - RECENT)
    for track in untold.select_related("clinic"):
        if (drift := find_drift(track)) and untold.filter(pk=track.pk).update(drift_told_at=now):
            news = f"Live WER has drifted up from {drift.usual:.1%} to {drift.recent:.1%} ({track})"
            if not notify_admins(news, f"{reverse('cycles:accuracy')}?clinic={track.clinic_id}"):
                Track.objects.filter(pk=track.pk).update(drift_told_at=None)
