"""Speed and accuracy from file to fused text, side by side with faster-whisper and with transformers.

The systems take turns on each file, with their models already loaded. The tables are written again after
every file, so a run that is cut short still reports what it covered.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import wave
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from itertools import cycle
from pathlib import Path

import numpy as np
from tqdm import tqdm

from correction.drafting import draft
from correction.release import Release
from scoring.alignment import align, corpus_wer
from scoring.manifests import Row, read_manifest
from scoring.normaliser import normalise
from speech.audio import mix, read
from speech.chunking import cut_stretches
from speech.model import Model
from speech.recogniser import load_recogniser, store, stored_scores
from speech.recording import RATE
from speech.words import greedy_words

GENRES = ("dictations", "interviews")
SAME_CHUNKS = "transformers on Dictaloop's chunks"
WARM_UP = Path(__file__).parents[1] / "platform" / "dictaloop" / "samples" / "dictation-08.opus"


@dataclass(frozen=True)
class Outcome:
    text: str
    seconds: float = 0.0


@dataclass(frozen=True)
class Trial:
    genre: str
    name: str
    duration: float
    reference: str
    outcomes: dict[str, Outcome]


Peer = Callable[[Path], Outcome]


@contextmanager
def start_peer(python: str, *arguments: object) -> Iterator[Peer]:
    command = [python, Path(__file__).with_name("recognition_peers.py"), *map(str, arguments)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as worker:

        def ask(path: Path) -> Outcome:
            print(path, file=worker.stdin, flush=True)
            return Outcome(**json.loads(worker.stdout.readline() or sys.exit(f"{arguments[0]} has stopped")))

        yield ask


def run_dictaloop(audio: Path, release: Release, scores: Path | None = None) -> dict[str, Outcome]:
    began = time.perf_counter()
    evidence = load_recogniser().listen(audio)
    fused = Outcome(draft(evidence, release).text, time.perf_counter() - began)
    if scores:
        store(evidence, stored_scores(audio, scores))
    greedy = " ".join(word.text for chunk in evidence.chunks for word in greedy_words(chunk))
    return {"dictaloop": fused, "greedy": Outcome(greedy)}


def run_on_stretches(peer: Peer, audio: Path) -> Outcome:
    with tempfile.NamedTemporaryFile(suffix=".npz") as file:
        began = time.perf_counter()
        stretches = [stretch.samples for stretch in cut_stretches(read(audio)) if len(stretch.frames)]
        cutting = time.perf_counter() - began
        np.savez(file.name, *stretches)
        outcome = peer(Path(file.name))
    return Outcome(outcome.text, outcome.seconds + cutting)


def run_length(audio: Path, seconds: float, release: Path) -> tuple[float, float]:
    """Seconds and peak MB of a `transcribe` process, on the start of `audio` repeated to this length."""
    blocks, wanted = cycle(list(read(audio, end=120))), int(seconds * RATE)
    with tempfile.NamedTemporaryFile() as file:
        with wave.open(file.name, "wb") as out:
            out.setparams((1, 2, RATE, 0, "NONE", ""))
            while left := wanted - out.getnframes():
                out.writeframes((mix(next(blocks))[:left].clip(-1, 1) * 32767).astype("<i2").tobytes())
        manage = Path(__file__).parents[1] / "manage.py"
        began = time.perf_counter()
        command = [sys.executable, manage, "transcribe", file.name, "--release", release]
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit("transcribe failed")
    return time.perf_counter() - began, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def in_turn(data: Path, split: str, most: int | None) -> list[tuple[str, int, Row]]:
    """Both genres at the same pace, so that any first part of the run is a fair sample."""
    sets = {genre: read_manifest(data / genre / f"{split}.jsonl")[:most] for genre in GENRES}
    turns = [(genre, index, row) for genre, rows in sets.items() for index, row in enumerate(rows)]
    return sorted(turns, key=lambda turn: turn[1] / len(sets[turn[0]]))


def wer(trials: list[Trial], system: str) -> float:
    def words(text: str, genre: str) -> list[str]:
        return normalise(text, commands=genre != "dictations")

    return corpus_wer(
        [align(words(t.reference, t.genre), words(t.outcomes[system].text, t.genre)) for t in trials]
    )


def speed(trials: list[Trial], system: str) -> float:
    return sum(trial.duration for trial in trials) / sum(trial.outcomes[system].seconds for trial in trials)


def table(trials: list[Trial], lengths: dict[float, tuple[float, float]]) -> str:
    def covered(part: list[Trial]) -> str:
        return f"{len(part)} files, {sum(trial.duration for trial in part) / 60:.0f} min"

    rows = [("Measure", "Covered", "Dictaloop", "Peer", "Result"), ("---",) * 5]
    checked = [trial for trial in trials if "transformers" in trial.outcomes]
    genres = {genre: [trial for trial in trials if trial.genre == genre] for genre in GENRES}
    for peer, part in (("faster-whisper", trials), ("transformers", checked), (SAME_CHUNKS, checked)):
        if part:
            ours, theirs = speed(part, "dictaloop"), speed(part, peer)
            figures = f"{ours:.1f}x real time", f"{theirs:.1f}x real time", f"{ours / theirs:.2f}x faster"
            rows.append((f"Speed against {peer}", covered(part), *figures))
    for genre, part in genres.items():
        if part:
            ours, theirs = wer(part, "dictaloop"), wer(part, "faster-whisper")
            figures = f"{ours:.2%}", f"{theirs:.2%}", f"{1 - ours / theirs:.0%} lower"
            rows.append((f"WER on {genre} against faster-whisper", covered(part), *figures))
    if checked:
        ours, theirs = wer(checked, "greedy"), wer(checked, SAME_CHUNKS)
        figures = f"{ours:.2%}", f"{theirs:.2%}", f"{100 * (ours - theirs):+.2f} points"
        rows.append(("WER of int8 against float32, no language model", covered(checked), *figures))
    (short, before), (long, after) = lengths.items()
    for measure, unit, small, large in zip(("Time", "Peak memory"), ("s", "MB"), before, after, strict=True):
        figures = f"{small:.0f} {unit}, {large:.0f} {unit}", "", f"{large / small:.2f}x"
        rows.append((f"{measure} for 10x the length", f"{short / 60:.3g} min, {long / 60:.3g} min", *figures))
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds dictations/ and interviews/")
    parser.add_argument("--peers-python", required=True, help="has faster-whisper, transformers and torch")
    parser.add_argument(
        "--release", action="append", required=True, metavar="GENRE=DIR", help="one for each genre"
    )
    parser.add_argument("--whisper", default="small", help="a faster-whisper model's name or folder")
    parser.add_argument("--split", default="test")
    parser.add_argument("--most", type=int, metavar="N", help="only the first N files of each genre")
    parser.add_argument("--transformers-every", type=int, default=1, metavar="N", help="file of each genre")
    parser.add_argument("--short", type=float, default=120, help="seconds of the shorter of the two lengths")
    parser.add_argument("--minutes", type=float, default=float("inf"), help="start no file after this long")
    parser.add_argument("--scores", type=Path, help="keep the acoustic scores here, for other benchmarks")
    parser.add_argument("--out", type=Path, required=True, help="folder for table.md and trials.jsonl")
    args = parser.parse_args()
    args.release = {
        genre: Path(folder) for genre, _, folder in (each.partition("=") for each in args.release)
    }
    if args.release.keys() != set(GENRES):
        parser.error("give --release dictations=DIR and --release interviews=DIR")
    return args


def main() -> None:
    args, began = parse(), time.monotonic()
    turns = in_turn(args.data, args.split, args.most)
    releases = {genre: Release.load(folder) for genre, folder in args.release.items()}
    interview = next(row.audio for genre, _, row in turns if genre == "interviews")
    Model.configured().prepare()
    # Before this process loads the model: a child's peak memory starts at its parent's.
    lengths = {n: run_length(interview, n, args.release["interviews"]) for n in (args.short, 10 * args.short)}
    args.out.mkdir(parents=True, exist_ok=True)
    trials: list[Trial] = []
    threads = load_recogniser().threads
    with (
        start_peer(args.peers_python, "whisper", args.whisper, threads) as whisper,
        start_peer(args.peers_python, "transformers", Model.configured().fetch(), threads) as transformers,
        (args.out / "trials.jsonl").open("w") as log,
    ):
        whisper(WARM_UP)
        run_on_stretches(transformers, WARM_UP)
        run_dictaloop(WARM_UP, releases["dictations"])
        for genre, index, row in tqdm(turns, unit="file"):
            if time.monotonic() - began > 60 * args.minutes:
                break
            outcomes = run_dictaloop(row.audio, releases[genre], args.scores)
            outcomes["faster-whisper"] = whisper(row.audio)
            if index % args.transformers_every == 0:
                outcomes["transformers"] = transformers(row.audio)
                outcomes[SAME_CHUNKS] = run_on_stretches(transformers, row.audio)
            trials.append(Trial(genre, row.name, row.extra["duration"], row.text, outcomes))
            print(json.dumps(asdict(trials[-1])), file=log, flush=True)
            (args.out / "table.md").write_text(table(trials, lengths))
    print(f"{len(trials)} of {len(turns)} {args.split} files, on {threads} cores\n\n{table(trials, lengths)}")


if __name__ == "__main__":
    main()
