"""Loads a backup into an empty install, and migrates it to this version."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import django


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a file that `backup` made")


def run(args: Namespace) -> None:
    django.setup()
    from dictaloop.backups import restore

    restore(args.file)
