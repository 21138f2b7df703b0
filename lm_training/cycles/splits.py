"""Gives each dictation its split, keeping those of one patient or one recording together."""

from collections import defaultdict
from collections.abc import Iterable

from django.conf import settings
from django.db.models import Count, Q, QuerySet, Sum

from lm_training.cycles.models import Sample, Split, Track
from lm_training.cycles.models.tracks import SampleQuerySet
from lm_training.splits import Minimum, Tally, choose_split, shortfall
from records.corpus import archives_for

KEYS = ("checksum", "record_number", "patient")
# An author with this many dictations in train, and none in the set, gives it the next one.
AUTHORS_TURN = {Split.DEV: 2, Split.TUNE: 4}


def minimum() -> Minimum:
    return Minimum(settings.CYCLES["DEV_RECORDINGS"], settings.CYCLES["DEV_WORDS"])


def members(track: Track, split: str) -> SampleQuerySet:
    """What a split can use now. Tune and dev lose a dictation with its audio, and so get refilled."""
    usable = track.samples.usable().filter(split=split)
    if not track.clinic.training_accepted:
        return usable.none()
    return usable if split == Split.TRAIN else usable.audible()


def tallies(track: Track) -> dict[str, Tally]:
    counts = {split.value: _tally(members(track, split)) for split in Split}
    counts[Split.DEV] = _plus(counts[Split.DEV], _tally(track.standards.filter(failure="")))
    return counts


class Quota:
    """A track's counts, read once and kept up while a batch of dictations is assigned."""

    def __init__(self, track: Track) -> None:
        self.track = track
        self.counts = tallies(track)
        # Imported text is enough to train a first release on, so the clinic's own can go to tune and dev.
        self.imported = archives_for(track.clinic, track.genre).exists()

    @property
    def shortfall(self) -> int:
        return shortfall(self._credited(), minimum())

    @property
    def can_judge(self) -> bool:
        return not minimum().lack(self.counts[Split.DEV])

    @property
    def can_train(self) -> bool:
        return self._credited()[Split.TRAIN].words > 0

    def assign(self, sample: Sample, *, fit_to_judge_by: bool) -> None:
        if kin := self._splits_of_kin(sample):
            # Kin in two splits leave it no place: as train, `Kin` keeps it out of every corpus.
            sample.split = kin.pop() if len(kin) == 1 else Split.TRAIN
        elif fit_to_judge_by:
            sample.split = self._authors_turn(sample) or choose_split(self._credited(), minimum())
        else:
            sample.split = Split.TRAIN
        self.counts[sample.split] = _plus(self.counts[sample.split], Tally(1, sample.words))

    def _credited(self) -> dict[str, Tally]:
        credit = Tally(minimum().recordings, minimum().words) if self.imported else Tally()
        return self.counts | {Split.TRAIN: _plus(self.counts[Split.TRAIN], credit)}

    def _splits_of_kin(self, sample: Sample) -> set[str]:
        sharing = Q(pk=sample.pk)
        for key in KEYS:
            if value := getattr(sample, key):
                sharing |= Q(track=self.track, **{key: value})
        others = Sample.objects.filter(sharing).exclude(split="").only("split", "birth_date", *KEYS)
        return {other.split for other in others if are_kin(sample, other)}

    def _authors_turn(self, sample: Sample) -> str:
        if not sample.author_id or self.shortfall:
            return ""
        for split, after in AUTHORS_TURN.items():
            theirs = {each: members(self.track, each).filter(author=sample.author_id) for each in Split}
            if not theirs[split].exists() and theirs[Split.TRAIN][:after].count() == after:
                return split
        return ""


class Kin:
    """Whether a sample has a patient or a recording in common with any of these."""

    def __init__(self, samples: Iterable[Sample]) -> None:
        self._by_key = defaultdict(list)
        for sample in samples:
            for key in KEYS:
                if value := getattr(sample, key):
                    self._by_key[key, value].append(sample)

    def __contains__(self, sample: Sample) -> bool:
        sharing = (other for key in KEYS for other in self._by_key.get((key, getattr(sample, key)), ()))
        return any(are_kin(sample, other) for other in sharing)


def are_kin(one: Sample, other: Sample) -> bool:
    """Namesakes are taken for one patient unless a birth date or record number tells them apart."""
    checksum, record_number, patient, birth_date = (
        getattr(one, key) == getattr(other, key) if getattr(one, key) and getattr(other, key) else None
        for key in (*KEYS, "birth_date")
    )
    namesakes = birth_date is False or (birth_date is None and record_number is False)
    return bool(checksum or record_number or (patient and not namesakes))


def _tally(rows: QuerySet) -> Tally:
    return Tally(**rows.aggregate(recordings=Count("*"), words=Sum("words", default=0)))


def _plus(one: Tally, other: Tally) -> Tally:
    return Tally(one.recordings + other.recordings, one.words + other.words)
