"""How fast language models train: a million words beside lmplz, or a very large generated corpus."""

import argparse
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from correction.release import Release
from formatting.files.archives import read_archive
from lm_training.corpus import spoken_form
from lm_training.estimation.estimator import estimate
from lm_training.language_models import PIECE_ORDER, PIECE_VOCABULARY, WORD_ORDER, Vocabulary
from lm_training.material import Document, Material
from lm_training.training import train
from speech.pieces import PIECES, encode

REPORT_WORDS = 500


def best_of(runs: int, work: Callable[[], object]) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def ours(text: Path, pieces: bool, out: Path) -> None:
    lines = text.read_text().splitlines()
    vocabulary = Vocabulary(lines)
    if pieces:
        estimate([vocabulary.pieces(lines)], PIECE_VOCABULARY, PIECE_ORDER, out)
    else:
        estimate([vocabulary.words(lines)], vocabulary.tokens, WORD_ORDER, out)


def against_lmplz(texts: list[str], folder: Path, runs: int) -> None:
    """From a text file to a model file. lmplz is given its pieces ready cut, and we cut our own."""
    lines, words = [], 0
    while words < 1_000_000:
        lines += (text := texts.pop()).splitlines()
        words += len(text.split())
    (folder / "words").write_text("\n".join(lines) + "\n")
    (folder / "pieces").write_text("".join(" ".join(PIECES[p] for p in encode(x)) + "\n" for x in lines))
    run = partial(subprocess.run, check=True, capture_output=True, cwd=folder)
    print(f"| {words:,} words | Dictaloop | lmplz | lmplz and build_binary |\n| --- | --- | --- | --- |")
    for tokens, order in (("words", WORD_ORDER), ("pieces", PIECE_ORDER)):
        options = f"-o {order} -S 1G -T . --discount_fallback --text {tokens} --arpa arpa"
        own = best_of(runs, partial(ours, folder / "words", tokens == "pieces", folder / "ours"))
        lmplz = best_of(runs, partial(run, ["lmplz", *options.split()]))
        binary = best_of(runs, partial(run, ["build_binary", "arpa", "binary"]))
        print(
            f"| {order}-gram of {tokens} | {own:.2f} s | {lmplz:.2f} s | {lmplz + binary:.2f} s |", flush=True
        )


def generate(texts: list[str], words: int) -> list[Document]:
    """Each word follows the one before as it does somewhere in the archive, so longer runs are mostly new."""
    vocabulary = Vocabulary(texts)
    stream = vocabulary.words([" ".join(" ".join(texts).split())])[1:-1]
    places = np.argsort(stream, kind="stable")
    counts = np.bincount(stream)
    firsts = np.cumsum(counts) - counts
    generator = np.random.default_rng(0)
    columns = [generator.choice(stream, words // REPORT_WORDS)]
    while len(columns) < REPORT_WORDS:
        place = places[firsts[columns[-1]] + generator.integers(counts[columns[-1]])]
        columns.append(stream[(place + 1) % len(stream)])
    tokens = np.array(vocabulary.tokens, dtype=object)
    return [Document(" ".join(tokens[row])) for row in np.transpose(columns)]


def at_scale(documents: list[Document], folder: Path) -> None:
    wall, cpu = time.perf_counter(), time.process_time()
    manifest = train(Material(clinic=documents), folder / "trained").manifest
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(
        f"{manifest['corpus']['tokens']:,} words: {wall:.0f} s, {cpu:.0f} s of CPU, {peak:.1f} GB at the peak"
    )
    for name, model in manifest["models"].items():
        print(f"{name}: {model['distinct_ngrams']:,} distinct n-grams, {model['kept_ngrams']:,} kept")
    start = time.perf_counter()
    Release.load((folder / "trained").rename(folder / "unopened")).fusion()
    print(f"{sum(manifest['files'].values()) / 2**20:.0f} MB, opened in {time.perf_counter() - start:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds dictations/archive.csv")
    parser.add_argument("--generate", type=int, metavar="WORDS", help="train on so many generated words")
    parser.add_argument("--runs", type=int, default=3, help="beside lmplz, which must be on PATH")
    args = parser.parse_args()
    reports = read_archive(args.data / "dictations" / "archive.csv").reports
    texts = [spoken_form(report.text, written=True) for report in reports]
    with tempfile.TemporaryDirectory() as folder:
        if args.generate:
            at_scale(generate(texts, args.generate), Path(folder))
        else:
            against_lmplz(texts, Path(folder), args.runs)


if __name__ == "__main__":
    main()
