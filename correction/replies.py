"""The JSON that an LLM is asked for, and that it answers with."""

import json
from typing import Any

from correction.llm import LlmError


def read_object(reply: str) -> dict[str, Any]:
    """The JSON object in a reply, which a server that ignores schemas may wrap in talk or a code fence."""
    answer = reply.rpartition("</think>")[2]
    try:
        return json.JSONDecoder().raw_decode(answer, answer.index("{"))[0]
    except (ValueError, RecursionError):
        raise LlmError("the LLM's reply was not JSON") from None


def object_of(**properties: Any) -> dict[str, Any]:
    """A schema that strict servers accept."""
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }
