"""What `train` and `evaluate` share: listening to a manifest's recordings, and showing progress."""

from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tqdm import tqdm

from lm_training.material import Example, Progress
from scoring.manifests import Row
from speech.evidence import Evidence
from speech.recogniser import listen_to_all

BAR = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"


def add_scores_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--scores",
        type=Path,
        metavar="DIR",
        help="keep acoustic scores here, and never listen to a file twice",
    )


def hear_examples(rows: Sequence[Row], scores: Path | None) -> list[Example]:
    for row in rows:
        if row.audio and not row.audio.is_file():
            raise ValueError(f"line {row.line} of the manifest names {row.audio}, which does not exist")
    if not (paths := [row.audio for row in rows if row.audio]):
        return [_example(row, None) for row in rows]
    with stage_bars() as progress:
        heard = listen_to_all(paths, scores=scores, progress=lambda done: progress("listening", done))
        return [_example(row, next(heard) if row.audio else None) for row in rows]


def _example(row: Row, evidence: Evidence | None) -> Example:
    report, note = (str(row.extra.get(key) or "") for key in ("report", "note"))
    return Example(
        row.name, row.text, evidence, row.author, row.hypotheses, report, turns=row.turns, note=note
    )


@contextmanager
def stage_bars() -> Iterator[Progress]:
    with tqdm(total=1.0, desc="starting", bar_format=BAR, leave=False) as bar:

        def show(stage: str, done: float) -> None:
            if not bar.disable and stage != bar.desc:
                bar.set_description_str(stage, refresh=False)
                bar.reset()
            bar.update(min(done, 1.0) - bar.n)

        yield show
