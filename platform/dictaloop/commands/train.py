"""Builds a release from reports, transcripts and corrected drafts."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from correction.llm import Llm
from correction.release import Release
from dictaloop.commands.examples import add_scores_option, hear_examples, stage_bars
from formatting.files.archives import read_archive
from formatting.files.unpacking import decode
from lm_training.material import Document, Material
from lm_training.training import check_destination, train
from scoring.manifests import read_manifest

# In characters: some four hours of speech. A longer file is a collection, with one text on each line.
LONGEST_DOCUMENT = 200_000


def add_arguments(parser: ArgumentParser) -> None:
    many = {"nargs": "+", "action": "extend", "type": Path, "default": [], "metavar": "PATH"}
    for option, meaning in {
        "--reports": "written reports: CSV, XLSX, DOCX, PDF, RTF or text files, and folders or ZIPs of them",
        "--transcripts": "what was said: text files, manifests or folders; D: and P: labels teach who speaks",
        "--base": "more reports, from elsewhere, to be weighed as a source of their own",
        "--terms": "text files of new drugs, surnames and the like, one on each line",
    }.items():
        parser.add_argument(option, help=meaning, **many)  # type: ignore[arg-type]
    parser.add_argument("--pairs", type=Path, metavar="MANIFEST", help="audio or drafts with their true text")
    parser.add_argument("--tune", type=Path, metavar="MANIFEST", help="the same, to tune on and never learn")
    parser.add_argument("--out", type=Path, metavar="DIR", required=True, help="the release's folder")
    add_scores_option(parser)


def run(args: Namespace) -> None:
    if not (args.reports or args.transcripts or args.base or args.pairs):
        raise ValueError("nothing to learn from: give --reports, --transcripts or --pairs")
    # Whatever can be refused is read before the slow work of listening starts.
    check_destination(args.out)
    pairs, tune = (read_manifest(path, references=True) if path else [] for path in (args.pairs, args.tune))
    base = list(_documents(args.base, written=True))
    clinic = [*_documents(args.reports, written=True), *_documents(args.transcripts, written=False)]
    terms = [term for path in args.terms for term in decode(path.read_bytes()).splitlines()]
    material = Material(
        base, clinic, terms, hear_examples(pairs, args.scores), hear_examples(tune, args.scores)
    )
    with stage_bars() as progress:
        release = train(material, args.out, llm=Llm.from_environment(), progress=progress)
    print(*_summary(release), sep="\n")


def _documents(paths: list[Path], written: bool) -> Iterator[Document]:
    for path in paths:
        if not path.exists():
            raise ValueError(f"{path} does not exist")
        if path.suffix.lower() in (".jsonl", ".json"):
            for row in read_manifest(path, references=not written, drafts=False):
                text = str(row.extra.get("report") or row.text) if written else row.turns or row.text
                yield Document(text, row.name, row.author, written)
            continue
        archive = read_archive(path)
        for name, reason in archive.unreadable:
            print(f"Left out {name}: {reason}", file=sys.stderr)
        for name, text, author in archive.reports:
            parts = text.splitlines() if len(text) > LONGEST_DOCUMENT else [text]
            yield from (Document(part, name, author, written) for part in parts)


def _summary(release: Release) -> Iterator[str]:
    corpus = release.manifest["corpus"]
    yield (
        f"Learned from {corpus['documents']:,} texts: {corpus['tokens']:,} words, "
        f"{corpus['types']:,} distinct, {corpus['singletons']:,} seen once."
    )
    if corpus["duplicates"] or corpus["leaks"]:
        yield f"Left out {corpus['duplicates']:,} duplicates and {corpus['leaks']:,} copies of tune texts."
    if tuning := release.manifest.get("tuning"):
        yield f"WER on the tune set: {tuning['wer_before']:.2%} at first, {tuning['wer']:.2%} when tuned."
    yield f"Correction stages: {', '.join(release.corrections.enabled) or 'none'}."
    yield f"Wrote {release.folder}"
