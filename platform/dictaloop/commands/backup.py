"""Writes the database, audio and releases to one tar file, while the service runs."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import django


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="the file to make; it is not encrypted")


def run(args: Namespace) -> None:
    django.setup()
    from dictaloop.backups import back_up

    back_up(args.file)
