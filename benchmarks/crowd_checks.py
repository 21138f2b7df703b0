"""Tries the marks, checks and mends: python benchmarks/crowd_checks.py MANIFEST SCORES RELEASE"""

import random
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from correction.drafting import draft
from correction.release import Release
from crowd_site import queue_up, running_site
from scoring.alignment import align
from scoring.manifests import read_manifest
from speech.recogniser import listen_to_all

PLANTED = 10


def tally(job: Any, said: str, chance: random.Random) -> Counter[str]:
    from crowd.checks import lost_in_formatting, unsupported_words
    from crowd.desk import Desk
    from crowd.work import Work
    from records.mending.changes import find_changes
    from records.mending.mends import find_mends, mended
    from records.mending.reading import Reading

    counts, desk, words = Counter(jobs=1), Desk(job, Work(said)), said.split()
    drafted = " ".join(desk.drafted.words)
    marked = {at for mark in desk.drafted.marks for at in range(mark.first, max(mark.last, mark.first + 1))}
    errors = find_changes(drafted, said, desk.lexicon)
    counts.update(words=len(words), marks=len(desk.drafted.marks), errors=len(errors))
    counts["errors marked"] = sum(
        not marked.isdisjoint(range(e.old[0] - (not e.before), e.old[1] + (not e.before))) for e in errors
    )
    counts["true corrections queried"] = len(list(unsupported_words(desk)))

    right = Reading(job.dictation, said)
    job.queue = "edit"
    counts["formatter queried"] = len(list(lost_in_formatting(Desk(job, Work(right.report.text, said)))))
    job.queue = "transcribe"

    # Crowd-T changed nothing, and Crowd-R put everything right.
    careless = Reading(job.dictation, drafted)
    sure = [mend for mend in find_mends(careless, careless.report.text, right.report.text) if mend.sure]
    counts["word errors before mends"] = align(said, drafted).errors
    counts["word errors after mends"] = align(said, mended(drafted, sure)).errors

    # Words that nobody said, typed into the transcript or the report.
    written = right.report.text.split()
    for _ in range(PLANTED):
        other = chance.choice([word for word in words if len(word) > 4])
        for text, name in ((words, "transcript"), (written, "report")):
            at = chance.choice(
                [
                    at
                    for at, word in enumerate(text)
                    if word.isalpha() and len(word) > 3 and word.lower() != other
                ]
            )
            wrong = " ".join([*text[:at], other, *text[at + 1 :]])
            counts[f"planted in the {name}"] += 1
            if name == "report":
                counts["planted and mended in"] += any(
                    mend.sure for mend in find_mends(right, right.report.text, wrong)
                )
            else:
                desk.work = Work(wrong)
                counts["planted and queried"] += any(
                    each.first <= at < each.last for each in unsupported_words(desk)
                )
    return counts


def main(manifest: Path, scores: Path, release: Release) -> None:
    rows, chance, counts = read_manifest(manifest), random.Random(0), Counter()
    for row, evidence in zip(rows, listen_to_all([row.audio for row in rows], scores=scores), strict=True):
        counts.update(
            tally(queue_up(draft(evidence, release), evidence.duration, evidence), row.text, chance)
        )
    for name, count in counts.items():
        print(f"{name:28} {count:6,}")


if __name__ == "__main__":
    with running_site():
        main(Path(sys.argv[1]), Path(sys.argv[2]), Release.load(Path(sys.argv[3])))
