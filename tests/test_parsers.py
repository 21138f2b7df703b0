"""Every reader of outside input, fuzzed from a seed: damage gives a result or a ValueError, and nothing else.

Set DICTALOOP_FUZZ_ROUNDS for a longer run.
"""

import json
import os
import random
import subprocess
import sys
import zipfile

import pytest

from correction.consultations.support import check_note
from correction.hypotheses import read_hypothesis
from correction.llm import LlmError
from correction.proposers.prompts import read_reply
from correction.replies import read_object
from crowd.expansions import read_expansions
from formatting.files.archives import read_archive
from formatting.files.sheet_dates import read_dates
from formatting.formatter import format_transcript
from formatting.reverse import speak
from installs import ROWS, SAMPLES
from scoring.manifests import read_manifest
from scoring.normaliser import normalise
from scoring.term_lists import read_terms
from speech.audio import check

ROUNDS = int(os.environ.get("DICTALOOP_FUZZ_ROUNDS", 150))
SPLICES = [
    b"\0",
    b"\xff\xfe",
    b'"',
    b"\n",
    b",",
    b"\t",
    b"{",
    b"[" * 2000,
    b"null",
    b"9" * 5000,
    b"1e999",
    b"\\ud800",
]
SPLICES += [
    word.encode()
    for word in ["²", "٣", "İ", " point ", " over ", " scratch that ", " colon ", " hundred ", "/", "-"]
]


def of_text(read):
    return lambda path: read(path.read_text(errors="replace"))


def of_bytes(read):
    return lambda path: read(path.read_bytes())


READERS = {
    "audio.opus": (check, (SAMPLES / "dictation-08.opus").read_bytes()),
    "audio.dss": (check, b"\x02dss" + bytes(2044)),
    "audio.ds2": (check, b"\x03ds2" + bytes(3068)),
    "archive.csv": (read_archive, (SAMPLES / "archive.csv").read_bytes()[:900]),
    "archive.rtf": (read_archive, rb"{\rtf1\ansi PLAN: Rest \u233? and fluids.\par Return in 2 weeks.}"),
    "terms.tsv": (
        lambda path: read_terms(path.name, path.read_bytes()),
        b"term\ttype\napixaban\tdrug\ngout\tdisease\n",
    ),
    "manifest.jsonl": (
        read_manifest,
        b'{"text": "no pain", "duration": 2, "hypotheses": {"a": "no pane"}}\n' * 2,
    ),
    "whisper.json": (of_bytes(read_hypothesis), b'{"segments": [{"text": "no pain"}, {"text": "today"}]}'),
    "expansions.csv": (of_bytes(read_expansions), b"sob,shortness of breath\nnad,no acute distress\n"),
    "dates.txt": (of_text(lambda text: read_dates(text.split(";"))), b"25/12/2026;3 March 1958;2026-01-02"),
    "reply.json": (of_text(read_reply), json.dumps({"edits": [{"heard": "pane", "meant": "pain"}]}).encode()),
    "note.json": (of_text(read_object), b'{"PLAN": ["Rest."], "speakers": ["D", "P"]}'),
    "transcript.txt": (of_text(format_transcript), ROWS[0]["text"].encode()),
    "report.txt": (of_text(lambda text: speak(text, seed=1, punctuation=True)), ROWS[0]["report"].encode()),
    "reference.txt": (of_text(normalise), ROWS[1]["report"].encode()),
    "note.txt": (of_text(lambda text: check_note(text, ROWS[0]["text"])), ROWS[0]["report"].encode()),
}


def damaged(data, chance):
    for _ in range(chance.randint(1, 4)):
        at, source = chance.randrange(len(data) + 1), chance.randrange(len(data) + 1)
        patch = chance.choice([b"", chance.randbytes(2), chance.choice(SPLICES), data[source : source + 20]])
        data = data[:at] + patch + data[at + chance.choice([0, 0, 1, 9, len(data)]) :]
    return data


@pytest.mark.parametrize("name", READERS)
def test_damage_is_read_or_refused_with_a_reason(tmp_path, name):
    (read, sound), path, chance = READERS[name], tmp_path / name, random.Random(name)
    for _ in range(ROUNDS):
        path.write_bytes(damaged(sound, chance))
        try:
            read(path)
        except (ValueError, LlmError) as error:
            assert not isinstance(error, UnicodeError)
            assert "Exceeds the limit" not in str(error) and "invalid literal" not in str(error)


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's cap on a process's memory")
@pytest.mark.parametrize(
    ("name", "member"), [("a.zip", "a.txt"), ("a.docx", "word/document.xml"), ("a.xlsx", "xl/workbook.xml")]
)
def test_a_file_that_swells_is_refused_under_a_memory_cap(tmp_path, name, member):
    with (
        zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open(member, "w") as file,
    ):
        for _ in range(600):
            file.write(b" " * 2**20)
    script = (
        "import resource, sys; resource.setrlimit(resource.RLIMIT_DATA, (2**28, 2**28));"
        "from formatting.files.archives import read_archive; read_archive(sys.argv[1])"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, tmp_path / name], capture_output=True, text=True, check=False
    )
    assert "MemoryError" not in done.stderr
    assert "unpack" in done.stderr.splitlines()[-1]


def test_a_number_too_long_for_python_is_refused_in_plain_words():
    with pytest.raises(ValueError, match="as Whisper writes"):
        read_hypothesis(b'{"text": ' + b"9" * 5000 + b"}")
