"""Turns a transcript into a report, or a report into the words that might have been dictated."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", type=Path, help="a text file; standard input if left out")
    parser.add_argument("--release", type=Path, help="format as the reports that this release learned from")
    parser.add_argument("--style", type=Path, help="a JSON file of style settings")
    parser.add_argument("--normals", type=Path, help="a JSON file of the author's stored texts by name")
    parser.add_argument("--json", action="store_true", help="print fields, flags, removals and spans too")
    parser.add_argument("--reverse", action="store_true", help="speak a report, or each in an archive")
    parser.add_argument("--seed", type=int, default=0, help="with --reverse: picks among the spoken variants")
    parser.add_argument("--no-punctuation", action="store_true", help="with --reverse: dictate no commands")


def run(args: argparse.Namespace) -> None:
    if args.reverse:
        print_transcripts(args)
    else:
        print_report(read_text(args.file), args)


def print_transcripts(args: argparse.Namespace) -> None:
    """One line for each report."""
    from formatting.reverse import speak

    if args.file and (args.file.is_dir() or args.file.suffix.lower() not in ("", ".txt", ".md")):
        from formatting.files.archives import read_archive

        archive = read_archive(args.file)
        reports = [report.text for report in archive.reports]
        for name, reason in archive.unreadable:
            print(f"skipped {name}: {reason}", file=sys.stderr)
    else:
        reports = [read_text(args.file)]
    for seed, report in enumerate(reports, args.seed):
        print(speak(report, seed=seed, punctuation=not args.no_punctuation))


def print_report(text: str, args: argparse.Namespace) -> None:
    """Fields that left the text with the preamble head it; flags and removals go to standard error."""
    from formatting.formatter import format_transcript
    from formatting.stages.people.fields import describe_fields
    from formatting.style import Style

    model = None
    if args.release:
        from correction.release import Release

        model = Release.load(args.release).formatter
    style, normals = Style.from_json(read_settings(args.style)), read_settings(args.normals)
    if not all(isinstance(normal, str) for normal in normals.values()):
        raise ValueError(f"Each normal in {args.normals} must be a text.")
    report = format_transcript(text, style=style, model=model, normals=normals)
    if args.json:
        print(json.dumps(report.to_json(), ensure_ascii=False))
        return
    print(*describe_fields(report, style), report.text, sep="\n")
    for flag in report.flags:
        print(f"check ({flag.kind}): {flag.message}", file=sys.stderr)
    for removal in report.removed:
        print(f"taken out ({removal.reason}): {removal.text}", file=sys.stderr)


def read_text(path: Path | None) -> str:
    try:
        return (path.read_bytes() if path else sys.stdin.buffer.read()).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(f"{path or 'The input'} is not UTF-8 text: save it as UTF-8.") from None


def read_settings(path: Path | None) -> dict[str, Any]:
    try:
        settings = json.loads(read_text(path)) if path else {}
    except json.JSONDecodeError as error:
        raise ValueError(f"{path} is not JSON: {error}.") from None
    if not isinstance(settings, dict):
        raise ValueError(f"{path} must hold one JSON object.")
    return settings
