"""One JSON object for each log line, with no patient text."""

import json
import logging
import traceback

OURS = {
    "dictaloop",
    "clinics",
    "crowd",
    "lm_training",
    "records",
    "correction",
    "scoring",
    "speech",
    "formatting",
}
PLUMBING = {"django", "celery", "kombu", "gunicorn"}


def is_discreet(record: logging.LogRecord) -> bool:
    """Below ERROR, other libraries quote what they handle: an LLM's prompt, or the bytes of a PDF."""
    return record.levelno >= logging.ERROR or record.name.partition(".")[0] in OURS | PLUMBING


class Formatter(logging.Formatter):
    """Gives an exception's type and place but never its message, which may quote a patient's record."""

    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "time": self.formatTime(record),
            "level": record.levelname,
            "logger": record.name,
        }
        error = record.exc_info[1] if record.exc_info else None
        # Celery puts the exception's text among the arguments of its message.
        line["message"] = (
            "A task failed" if error and record.name.startswith("celery") else record.getMessage()
        )
        if error:
            line["error"] = type(error).__name__
            line["trace"] = [
                f"{at.filename}:{at.lineno} {at.name}" for at in traceback.extract_tb(error.__traceback__)
            ]
        return json.dumps(line)
