"""Scores the choice among engines, and each engine's rewrites, on PriMock57's test.jsonl."""

import argparse
import time
from dataclasses import replace
from pathlib import Path

from correction.case import Case
from correction.drafting import draft
from correction.release import Release
from dictaloop.commands.examples import hear_examples
from lm_training.corrections.lessons import Lesson, best_possible
from lm_training.material import Example
from scoring.bootstrap import paired_bootstrap
from scoring.manifests import read_manifest
from scoring.scores import score

THREE = ["whisper-1", "parakeet-tdt-0.6b-v2", "nova-3-medical"]
OTHERS = ["granite-speech-2b", "mms-1b"]


def only(examples: list[Example], engines: list[str]) -> list[Example]:
    return [replace(each, hypotheses={name: each.hypotheses[name] for name in engines}) for each in examples]


def measure(release: Release, test: list[Example], engines: list[str]) -> None:
    test = only(test, engines)
    started = time.process_time()
    drafts = [draft(None, release, hypotheses=each.hypotheses).text for each in test]
    seconds = time.process_time() - started
    after = score(zip((each.text for each in test), drafts, strict=True))
    alone = {name: score((each.text, each.hypotheses[name]) for each in test) for name in engines}
    before = min(alone.values(), key=lambda scores: scores.wer)
    errors = ([each.errors for each in scores.recordings] for scores in (before, after))
    change = paired_bootstrap(*errors, [each.words for each in after.recordings])
    print(", ".join(f"{name} {scores.wer:.2%}" for name, scores in alone.items()))
    print(
        f"  corrected {after.wer:.2%}, {1 - after.wer / before.wer:.1%} fewer errors"
        f" (95% interval {-change.high / before.wer:z.1%} to {-change.low / before.wer:z.1%});"
        f" terms missed {before.term_error_rate:.1%} to {after.term_error_rate:.1%};"
        f" critical errors {before.critical_errors} to {after.critical_errors};"
        f" {after.words} words in {seconds:.1f} s of CPU",
        flush=True,
    )
    if len(engines) > 1:
        lessons = (Lesson(Case.open(None, None, x.hypotheses, release.corrections.records), x) for x in test)
        print(f"  best possible choice {score((x.example.text, best_possible(x)) for x in lessons).wer:.2%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with test.jsonl")
    parser.add_argument("--release", type=Path, required=True, help="from `train --pairs train.jsonl`")
    args = parser.parse_args()
    release = Release.load(args.release)
    print(f"Stages {release.corrections.enabled}, with rewrites for {list(release.corrections.rewriters)}")
    test = hear_examples(read_manifest(args.data / "test.jsonl"), None)
    for engines in [THREE, THREE + OTHERS, *([name] for name in THREE + OTHERS)]:
        measure(release, test, engines)


if __name__ == "__main__":
    main()
