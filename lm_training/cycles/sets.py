"""Freezes the tune and dev sets in versions, so that runs on one version can be compared."""

import zlib
from collections.abc import Sequence

from django.db.models import Model

from lm_training.cycles.models import HeldSet, Sample, Split, Standard, Track
from lm_training.cycles.splits import members, minimum
from lm_training.splits import Tally

Recording = Sample | Standard
# New recordings wait until they add this much, because each version starts the comparison afresh.
WORTH_A_VERSION = 0.25


def name_of(row: Model) -> str:
    """How the training code, which knows no database, refers to a row."""
    return f"{row._meta.model_name} {row.pk}"


def available(track: Track, split: str) -> list[Recording]:
    own = members(track, split).select_related("dictation__clinic", "author").order_by("pk")
    return [*own, *(track.standards.exclude(scores="") if split == Split.DEV else ())]


def freeze(track: Track, split: str) -> tuple[HeldSet, list[Recording]]:
    """The version in force and its recordings. Makes a new version if one is due."""
    recordings = available(track, split)
    now = {name_of(each): zlib.crc32(each.transcript.encode()) for each in recordings}
    held = track.sets.filter(split=split).last()
    if held is None or (why := _why_renew(held, recordings, now)):
        held = track.sets.create(
            split=split,
            version=held.version + 1 if held else 1,
            members=now,
            words=sum(recording.words for recording in recordings),
            why=why if held else "The first version",
        )
    return held, [recording for recording in recordings if name_of(recording) in held.members]


def _why_renew(held: HeldSet, recordings: Sequence[Recording], now: dict[str, int]) -> str:
    if held.members.keys() - now.keys():
        return "A recording was erased, excluded or lost its audio"
    if any(now[name] != reference for name, reference in held.members.items()):
        return "A reference was mended"
    waiting = [recording for recording in recordings if name_of(recording) not in held.members]
    voices = {recording.author for recording in recordings if name_of(recording) in held.members}
    if any(isinstance(recording, Standard) for recording in waiting):
        return "A standard set was imported"
    if any(recording.author not in voices for recording in waiting):
        return "An author joined"
    small = minimum().lack(Tally(len(held.members), held.words))
    if waiting and (small or sum(recording.words for recording in waiting) >= WORTH_A_VERSION * held.words):
        return "It grew"
    return ""
