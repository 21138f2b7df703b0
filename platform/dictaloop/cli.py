"""The one entry point behind `dictaloop` and `manage.py`."""

import argparse
import os
import sys
from importlib import import_module
from io import TextIOWrapper
from typing import NoReturn

COMMANDS = {
    "serve": "run the web server, workers and scheduler",
    "demo": "the same, with a sample clinic and work to try",
    "run": "run one of those processes alone",
    "transcribe": "draft recordings",
    "correct": "correct drafts that have no audio",
    "format": "turn a transcript into a report, or back",
    "score": "compare a text with its reference",
    "train": "build a release",
    "evaluate": "score a release, or gate it against another",
    "backup": "write all of an install's data to one file",
    "restore": "load such a file into an empty install",
    "doctor": "check each part of an install",
    "reset": "give someone who is locked out a new link",
    "upload": "send a folder of recordings to a server",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def main() -> None:
    # Databases, backups and releases all hold patient text.
    os.umask(0o077)
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "dictaloop.settings")
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    name, *arguments = sys.argv[1:] or ["--help"]
    try:
        if name in COMMANDS:
            run_command(name, arguments)
        elif name in ("-h", "--help"):
            print("usage: dictaloop COMMAND [--help]\n")
            for command, purpose in COMMANDS.items():
                print(f"  {command:<12}{purpose}")
            print("\nDjango's own commands work too: see `dictaloop help`.")
        else:
            from django.core.management import execute_from_command_line

            execute_from_command_line()
    except (ValueError, OSError) as error:
        sys.exit(f"dictaloop {name}: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def run_command(name: str, arguments: list[str]) -> None:
    """Imports only the command that was asked for, so that the offline ones never load Django."""
    command = import_module(f"dictaloop.commands.{name}")
    parser = Parser(prog=f"dictaloop {name}", description=command.__doc__)
    command.add_arguments(parser)
    command.run(parser.parse_args(arguments))
