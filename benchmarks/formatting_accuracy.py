"""Measures the formatter on dictations whose reports are known, beside nemo-text-processing."""

import argparse
import csv
import json
import re
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TypeVar

from rapidfuzz.distance import Levenshtein

from formatting.formatter import format_transcript
from formatting.learning.model import FormatterModel
from formatting.learning.training import learn
from formatting.reverse import speak

# A word with its inner hyphens, slashes and points, or one mark. Case counts; line breaks do not.
TOKEN = re.compile(r"\w+(?:[-/.']\w+)*|[^\w\s]")
MARKS = (".", ",", ":", ";", "?")
COMMANDS = re.compile(r"\b(?:period|comma|colon|semicolon|question mark|new paragraph|new line)\b")
ITEM_NUMBER = re.compile(r"(?m)(^|[:,] ?)\d+\. ")
Result = TypeVar("Result")


def token_error_rate(references: list[str], reports: Iterable[str]) -> float:
    pairs = [(TOKEN.findall(a), TOKEN.findall(b)) for a, b in zip(references, reports, strict=True)]
    return sum(Levenshtein.distance(a, b) for a, b in pairs) / sum(len(a) for a, _ in pairs)


def marked_words(report: str) -> tuple[list[str], list[str]]:
    """The words, and the mark after each. A list's numbers are left out, since their stops come free."""
    words, marks = list[str](), list[str]()
    for token in TOKEN.findall(ITEM_NUMBER.sub(r"\1", report).replace("-", " ")):
        if token not in MARKS:
            words.append(token.lower())
            marks.append("")
        elif marks:
            marks[-1] = marks[-1] or token
    return words, marks


def punctuation_f1(references: list[str], reports: Iterable[str]) -> float:
    """A mark is right if it is the same mark after the same word."""
    counts = Counter[str]()
    for reference, report in zip(references, reports, strict=True):
        (words, marks), (our_words, our_marks) = marked_words(reference), marked_words(report)
        counts["all"] += sum(map(bool, marks + our_marks))
        for step in Levenshtein.opcodes(words, our_words):
            pairs = zip(
                marks[step.src_start : step.src_end], our_marks[step.dest_start : step.dest_end], strict=False
            )
            counts["right"] += sum(mark == ours != "" for mark, ours in pairs)
    return 2 * counts["right"] / counts["all"]


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def format_all(transcripts: list[str], model: FormatterModel | None) -> list[str]:
    return [format_transcript(text, model=model).text for text in transcripts]


def run_nemo(python: str, cache: Path, transcripts: list[str]) -> dict:
    command = [python, str(Path(__file__).with_name("formatting_nemo.py")), str(cache)]
    done = subprocess.run(
        command, input=json.dumps(transcripts), stdout=subprocess.PIPE, text=True, check=True
    )
    return json.loads(done.stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds dictations/")
    parser.add_argument("--split", choices=("tune", "test"), default="test")
    parser.add_argument("--nemo", metavar="PYTHON", help="an interpreter that has nemo-text-processing")
    parser.add_argument("--nemo-cache", type=Path, default=Path(tempfile.gettempdir()) / "nemo-grammars")
    args = parser.parse_args()
    folder = args.data / "dictations"
    with (folder / "archive.csv").open(encoding="utf-8", newline="") as file:
        archive = [row["report"] for row in csv.DictReader(file)]
    rows = [json.loads(line) for line in (folder / f"{args.split}.jsonl").read_text().splitlines()]
    transcripts, references = [row["text"] for row in rows], [row["report"] for row in rows]
    stripped = [COMMANDS.sub("", text) for text in transcripts]
    words = sum(len(text.split()) for text in transcripts)

    for count in (0, 20, 200, len(archive)):
        model, seconds = timed(partial(learn, archive[:count]))
        error_rate = token_error_rate(references, format_all(transcripts, model))
        f1 = punctuation_f1(references, format_all(stripped, model))
        print(f"{count:>5} reports: errors {error_rate:.2%}, F1 {f1:.3f}, learned in {seconds:.1f} s")
    _, ours = timed(lambda: format_all(transcripts, model))
    print(f"formatting: {words / ours:,.0f} words a second")
    for size in (4_000, 40_000):
        text = " ".join((" ".join(transcripts).split() * 20)[:size])
        print(f"one transcript of {size:,} words: {timed(partial(format_all, [text], model))[1]:.2f} s")
    spoken, seconds = timed(lambda: [speak(report, seed=seed) for seed, report in enumerate(archive)])
    print(f"speaking the archive: {sum(len(text.split()) for text in spoken):,} words in {seconds:.1f} s")
    if args.nemo:
        nemo = run_nemo(args.nemo, args.nemo_cache, transcripts)
        plain, helped = (token_error_rate(references, nemo[name]) for name in ("plain", "helped"))
        print(f"NeMo: errors {plain:.2%}, or {helped:.2%} with commands and capitals added")
        print(f"  {words / nemo['seconds']:,.0f} words a second, {nemo['seconds'] / ours:.0f}x as slow")


if __name__ == "__main__":
    main()
