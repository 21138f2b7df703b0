"""What a worker has typed."""

import re
from dataclasses import asdict, dataclass, field
from typing import Any

from formatting.report import FIELDS
from records.models import Genre

# Six hours of fast speech is about half of this.
MOST_CHARACTERS = 1_000_000
MOST_NOTE = 2000
SPEAKER = re.compile(r"[^\W\d_]\w{0,19}:(?!\S)")
# Python and JavaScript disagree on whether some of these part words, and PostgreSQL cannot store others.
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufeff]")


@dataclass(frozen=True)
class Work:
    text: str
    # A report's own transcript, where the worker has it open beside the report.
    transcript: str = ""
    fields: dict[str, str] = field(default_factory=dict)
    # Each has the index of its word in `text.split()`, a time in seconds and a note.
    blanks: list[dict[str, Any]] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_browser(cls, sent: dict[str, Any]) -> "Work":
        return cls(
            clean(sent["text"], MOST_CHARACTERS),
            clean(sent.get("transcript", ""), MOST_CHARACTERS),
            {
                key: clean(text, MOST_NOTE).strip()
                for key, text in sent.get("fields", {}).items()
                if key in FIELDS
            },
            [
                {
                    "word": int(blank["word"]),
                    "time": int(blank["time"] * 10) / 10,
                    "note": clean(blank["note"], MOST_NOTE),
                }
                for blank in sent.get("blanks", [])
            ],
        )


def clean(text: str, most: int) -> str:
    if len(text) > most:
        raise ValueError(f"This text is longer than {most:,} characters.")
    return UNPRINTABLE.sub(" ", text.replace("\r\n", "\n"))


def tidy_transcript(text: str, genre: Genre) -> str:
    """Undoes the editor's line breaks, but for those that begin a speaker's turn."""
    turns = genre == Genre.CONSULTATION
    lines = (" ".join(line.split()) for line in text.splitlines())
    return "".join(("\n" if turns and SPEAKER.match(line) else " ") + line for line in lines if line).strip()
