"""Downloads that are made while they are sent, so that none times out and none lies about after erasure."""

import io
import json
import zipfile
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from formatting.files.sheets import write_csv
from lm_training.cycles.models import Figures, Sample, Split, Track
from lm_training.cycles.models.figures import COUNTS
from lm_training.cycles.splits import Kin, members
from records import audit, files
from records.evidence import load_evidence
from records.models import User

BATCH = 2000
GATE_FIGURES = ("wer", "term_errors", "critical_errors")


def runs_csv(track: Track) -> bytes:
    figures = [(side, name) for side in ("live", "candidate") for name in GATE_FIGURES]
    header = ["cycle", "requested", "outcome", "release", "dev_version", "dev_words"]
    rows: list[list[object]] = [
        [*header, *(f"{side}_{name}" for side, name in figures), "change_low", "change_high", "reason"]
    ]
    for run in track.runs.select_related("release", "dev_set"):
        rows.append(
            [
                run.number,
                run.created_at.isoformat(timespec="seconds"),
                run.outcome,
                run.release.number if run.release else "",
                run.dev_set.version if run.dev_set else "",
                run.live.get("words", ""),
                *(getattr(run, side).get(name, "") for side, name in figures),
                *(run.difference or ["", ""]),
                run.reason,
            ]
        )
    return write_csv(rows)


def figures_csv(figures: QuerySet[Figures]) -> Iterator[bytes]:
    """A row for each dictation, named by its reference and not by its patient."""
    counts = [name for name in COUNTS if name != "dictations"]
    yield write_csv([["dictation", "day", "clinic", "author", "work_type", "release", *counts]])
    named = ("dictation__public_id", "day", "clinic__name", "author__name", "work_type", "release__number")
    rows, last = figures.order_by("pk").values_list("pk", *named, *counts), 0
    while batch := list(rows.filter(pk__gt=last)[:BATCH]):
        last = batch[-1][0]
        yield write_csv(row[1:] for row in batch).removeprefix(BOM_UTF8)


class Pipe(io.RawIOBase):
    """Cannot seek, which makes zipfile write each byte once and in order."""

    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, data: Any) -> int:
        self._written += data
        return len(data)

    def drain(self) -> bytes:
        written, self._written = bytes(self._written), bytearray()
        return written


def nemo_zip(track: Track, *, actor: User) -> Iterator[bytes]:
    """Aligned segments with a manifest for each split, so that an acoustic model can keep off the dev set."""
    from lm_training.export import export_segments
    from speech.audio import AudioError

    pipe, manifests = Pipe(), defaultdict(list)
    held_out = Kin(track.samples.filter(split__in=[Split.TUNE, Split.DEV]).defer("transcript", "report"))
    with zipfile.ZipFile(pipe, "w") as archive:
        for sample in _audible(track):
            dictation = sample.dictation
            if sample.split == Split.TRAIN and sample in held_out:
                continue
            with files.scratch() as folder:
                try:
                    if not (evidence := load_evidence(dictation)):
                        continue
                    with files.local_copy(dictation.audio) as audio:
                        name, password = dictation.public_id.hex, track.clinic.recorder_password
                        rows = export_segments(audio, evidence, sample.transcript, folder, name, password)
                except (AudioError, FileNotFoundError):
                    manifests["skipped.txt"].append(f"{dictation}: its audio cannot be read")
                    continue
                audit.record("dictation.exported", actor=actor, subject=dictation)
                for row in rows:
                    archive.write(folder / row["audio_filepath"], row["audio_filepath"])
                    manifests[f"{sample.split}.jsonl"].append(json.dumps(row))
                    yield pipe.drain()
        for name, lines in manifests.items():
            archive.writestr(name, "\n".join([*lines, ""]))
    yield pipe.drain()


def _audible(track: Track) -> Iterator[Sample]:
    """Each is read when its turn comes, so that one erased during a long download is not in it."""
    for split in Split:
        rows = members(track, split).audible().exclude(dictation__audio="").select_related("dictation")
        for pk in list(rows.order_by("pk").values_list("pk", flat=True)):
            yield from rows.filter(pk=pk)
