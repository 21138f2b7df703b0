"""Compares a text with its reference: an aligned diff, word errors, medical terms and critical words."""

import json
import shutil
from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path
from typing import Any

from formatting.files.unpacking import MEGABYTE, decode
from scoring.diff import LEGEND, aligned_diff
from scoring.scores import Scores, score, term_changes
from scoring.term_lists import load_lexicon

MOST_BYTES = 50 * MEGABYTE
# Alignment takes time by the square of the length. This is about a day of speech.
MOST_WORDS = 200_000


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("reference", type=Path, metavar="REFERENCE", help="a text file of what was said")
    add("hypothesis", type=Path, metavar="HYPOTHESIS", help="a text file of what a system wrote")
    add("--json", action="store_true", help="print the figures as JSON, without the diff")
    add("--lines", action="store_true", help="take each line as one recording")
    add("--against", type=Path, metavar="FILE", help="another system's text, to show what HYPOTHESIS changes")
    add(
        "--terms",
        type=Path,
        action="append",
        default=[],
        metavar="PATH",
        help="a term sheet or a UMLS folder",
    )
    add("--without-commands", action="store_true", help='leave out "period", "new paragraph" and the like')
    add("--similarity", action="store_true", help="add the similarity of embeddings (fetches a 90 MB model)")


def run(args: Namespace) -> None:
    pairs = read_pairs(args.reference, args.hypothesis, args.lines)
    lexicon = load_lexicon(args.terms)
    scores = score(pairs, lexicon, commands=not args.without_commands)
    if not scores.words:
        raise ValueError(f"{args.reference} has no words to score against.")
    figures = scores.to_json()
    if args.against:
        other_pairs = read_pairs(args.reference, args.against, args.lines)
        figures["against"] = compare(score(other_pairs, lexicon, commands=not args.without_commands), scores)
    if args.similarity:
        from scoring.similarity import mean_similarity

        figures["similarity"] = mean_similarity(pairs)
    if args.json:
        print(json.dumps(figures, indent=2))
    else:
        print_errors(scores)
        print_figures(figures)


def read_pairs(reference: Path, hypothesis: Path, lines: bool) -> list[tuple[str, str]]:
    said, heard = read_recordings(reference, lines), read_recordings(hypothesis, lines)
    # Empty lines at the end are an editor's, unless the other file has recordings there.
    while len(said) != len(heard) and not (longer := max(said, heard, key=len))[-1].strip():
        longer.pop()
    if len(said) != len(heard):
        raise ValueError(
            f"--lines needs as many lines in {hypothesis} ({len(heard)}) as in {reference} ({len(said)})."
        )
    return list(zip(said, heard, strict=True))


def read_recordings(path: Path, lines: bool) -> list[str]:
    with path.open("rb") as file:
        data = file.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise ValueError(f"{path} is larger than {MOST_BYTES // MEGABYTE} MB.")
    try:
        text = decode(data)
    except ValueError as error:
        raise ValueError(f"{path}: {error}.") from error
    recordings = text.removesuffix("\n").split("\n") if lines else [text]
    if any(len(recording.split(maxsplit=MOST_WORDS)) > MOST_WORDS for recording in recordings):
        raise ValueError(
            f"{path} has over {MOST_WORDS:,} words: put a recording on each line, and add --lines."
        )
    return recordings


def compare(other: Scores, scores: Scores) -> dict[str, Any]:
    from scoring.bootstrap import paired_bootstrap

    before, after = ([recording.errors for recording in side.recordings] for side in (other, scores))
    change = paired_bootstrap(before, after, [recording.words for recording in scores.recordings])
    better, worse = term_changes(other, scores)
    return {
        "wer": other.wer,
        "critical_errors": other.critical_errors,
        "wer_change": change.estimate,
        "wer_change_interval": [change.low, change.high] if len(after) > 1 else None,
        "terms_better": dict(better),
        "terms_worse": dict(worse),
    }


def print_errors(scores: Scores) -> None:
    for number, recording in enumerate(scores.recordings, 1):
        if recording.errors:
            heading = f"Line {number}\n" if len(scores.recordings) > 1 else ""
            print(f"{heading}{aligned_diff(recording, shutil.get_terminal_size((100, 0)).columns)}\n")
    if scores.errors:
        print(f"{LEGEND}\n")
    critical = Counter(error for recording in scores.recordings for error in recording.critical)
    for (kind, said, heard), count in sorted(critical.items()):
        alone = f'"{said}" lost' if said else f'"{heard}" added'
        change = f'"{said}" became "{heard}"' if said and heard else alone
        print(f"! {kind:<11}{change}{f' ({count} times)' * (count > 1)}")
    if critical:
        print()


def print_figures(figures: dict[str, Any]) -> None:
    if types := {type: row for type, row in figures["by_type"].items() if row["f1"] is not None}:
        print(f"{'Type':<15}{'Terms':>6}{'Precision':>11}{'Recall':>11}{'F1':>11}")
        for type, row in types.items():
            shares = ("-" if row[key] is None else f"{row[key]:.1%}" for key in ("precision", "recall", "f1"))
            print(f"{type:<15}{row['terms']:>6}{''.join(share.rjust(11) for share in shares)}")
        print()
    summary = (
        "WER              {wer:.2%} of {words:,} words: "
        "{substitutions:,} substituted, {deletions:,} deleted, {insertions:,} inserted\n"
        "Terms missed     {term_error_rate:.2%} of {terms:,}\n"
        "Concept WER      {concept_wer:.2%}\n"
        "Critical errors  {critical_errors:,}\n"
        "BLEU             {bleu:.3f}"
    )
    print(summary.format_map(figures))
    if "similarity" in figures:
        print(f"Similarity       {figures['similarity']:.3f}")
    if against := figures.get("against"):
        interval = against["wer_change_interval"]
        sureness = " (95% interval {:+.2%} to {:+.2%})".format(*interval) if interval else ""
        print(f"\nThe other's WER  {against['wer']:.2%}, with {against['critical_errors']:,} critical errors")
        print(f"Change in WER    {against['wer_change']:+.2%}{sureness}")
        for side in ("better", "worse"):
            terms = Counter[str](against[f"terms_{side}"])
            commonest = ", ".join(term for term, _ in terms.most_common(10))
            print(f"Terms {side:<11}{terms.total():,}  {commonest}".rstrip())
