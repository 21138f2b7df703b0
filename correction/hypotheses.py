"""What other engines heard: uploaded with a recording, or fetched from transcription endpoints."""

import json
import os
import re
from pathlib import Path

from correction.endpoints import Endpoint
from formatting.files.unpacking import decode

MAX_BYTES = 20_000_000  # Whisper's JSON, with word times, takes about 2 MB for an hour.
JSON_START = re.compile(r"^[ \t]*(?:\[\s*)?\{", re.MULTILINE)  # perhaps under a comment or a code fence


class EngineError(Exception):
    """An engine gave no transcript. Drafting goes on without it."""


def read_hypothesis(data: bytes) -> str:
    """The words of a text file, or of the JSON that Whisper, its API or whisper.cpp writes."""
    if len(data) > MAX_BYTES:
        raise ValueError(f"The transcript is larger than {MAX_BYTES // 1_000_000} MB.")
    text = decode(data)
    if start := JSON_START.search(text):
        text = _whisper_text(text[start.start() :].rstrip("` \n")).replace("\0", "")
    if not text.strip():
        raise ValueError("The transcript has no words.")
    return " ".join(text.split())


def _whisper_text(source: str) -> str:
    try:
        found = json.loads(source)
        if isinstance(found, dict):
            found = [found] if "text" in found else found.get("segments") or found["transcription"]
        return " ".join(segment["text"] for segment in found)
    except json.JSONDecodeError as error:
        raise ValueError(f"The transcript's JSON is broken at line {error.lineno}: {error.msg}.") from None
    except (KeyError, TypeError, ValueError, RecursionError):
        raise ValueError(
            'The transcript is JSON, but has no "text" or "segments" as Whisper writes.'
        ) from None


def engines_from_environment() -> dict[str, Endpoint]:
    """One endpoint for each DICTALOOP_ENGINE_<NAME>_URL, under that name in lower case."""
    matches = (re.fullmatch(r"(DICTALOOP_ENGINE_(\w+))_URL", name) for name in sorted(os.environ))
    found = {match[2].lower(): Endpoint.from_environment(match[1]) for match in matches if match}
    return {name: endpoint for name, endpoint in found.items() if endpoint}


def fetch_hypothesis(endpoint: Endpoint, audio: Path) -> str:
    """Sends the recording under a neutral name, since a file's own name often holds the patient's."""
    import openai

    try:
        with audio.open("rb") as file:
            reply = endpoint.client.audio.transcriptions.create(
                model=endpoint.model, file=(f"audio{audio.suffix}", file), language="en"
            )
        return read_hypothesis((reply if isinstance(reply, str) else reply.text).encode())
    except openai.APIStatusError as error:
        raise EngineError(f"{endpoint.model} answered {error.status_code}") from None
    except openai.OpenAIError:
        raise EngineError(f"{endpoint.model} could not be reached") from None
    except (ValueError, AttributeError):
        raise EngineError(f"{endpoint.model} answered with no transcript") from None
