import os
import socket
import sqlite3
import stat
import subprocess
import sys

import pytest

from dictaloop import home
from dictaloop.cli import COMMANDS
from installs import dictaloop_in


def one_line(done):
    assert done.returncode != 0
    assert done.stderr.count("\n") == 1, done.stderr
    return done.stderr


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_and_ends_a_bad_call_in_one_line(tmp_path, command):
    assert f"usage: dictaloop {command}" in dictaloop_in(tmp_path, command, "--help").stdout
    assert "see --help" in one_line(dictaloop_in(tmp_path, command, "--no-such-option"))


def test_the_offline_commands_load_no_django():
    imports = "; ".join(
        f"import dictaloop.commands.{name}"
        for name in ("transcribe", "correct", "format", "score", "train", "evaluate")
    )
    subprocess.run(
        [sys.executable, "-c", f"{imports}; import sys; assert 'django' not in sys.modules"], check=True
    )


def test_a_busy_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in one_line(dictaloop_in(tmp_path, "serve", "--port", taken.getsockname()[1]))


def test_listening_beyond_loopback_needs_the_public_address(tmp_path):
    assert "DICTALOOP_URL" in one_line(dictaloop_in(tmp_path, "serve", "--host", "127.0.0.2"))


@pytest.mark.model
def test_data_is_private_and_a_newer_database_is_refused(tmp_path):
    data = tmp_path / "data"
    assert "/setup/" in dictaloop_in(data, "run", "setup").stdout
    assert not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in [data, *data.rglob("*")])
    with sqlite3.connect(data / "dictaloop.sqlite3") as database:
        database.execute(
            "INSERT INTO django_migrations (app, name, applied) VALUES ('records', '9999_next', '2030-01-01')"
        )
    assert "newer Dictaloop" in one_line(dictaloop_in(data, "serve", "--port", 0))


@pytest.mark.parametrize("address", ["dictaloop.example.org", "https://example.org/dictaloop"])
def test_an_address_that_cannot_work_is_named(tmp_path, address):
    assert "DICTALOOP_URL must" in one_line(dictaloop_in(tmp_path, "doctor", DICTALOOP_URL=address))


def test_no_library_logs_a_patient_at_any_level(tmp_path):
    script = """
import logging
logging.getLogger("openai._base_client").debug("prompt: %s", "Fictional")
logging.getLogger("pypdf").warning("bad bytes: %s", "Fictional")
logging.getLogger("gunicorn.error").error("Error handling request", exc_info=ValueError("Fictional"))
logging.getLogger("records").debug("our own")
"""
    log = dictaloop_in(tmp_path, "shell", "-c", script, DICTALOOP_LOG_LEVEL="debug").stderr
    assert "our own" in log and "ValueError" in log and "Fictional" not in log


def test_what_a_killed_process_left_behind_is_cleared_once_it_is_old(tmp_path):
    scratch = home.prepare(tmp_path) / "tmp"
    (scratch / "folder").mkdir()
    for name in ("folder/audio", "upload", "under-way"):
        (scratch / name).touch()
    for name in ("folder", "upload"):
        os.utime(scratch / name, (0, 0))
    home.clear_leftovers(tmp_path)
    assert [path.name for path in scratch.iterdir()] == ["under-way"]


def test_the_deployment_checks_are_clean_behind_tls(tmp_path):
    done = dictaloop_in(
        tmp_path, "check", "--deploy", "--fail-level=WARNING", DICTALOOP_URL="https://dictaloop.example.org"
    )
    assert done.returncode == 0, done.stderr
