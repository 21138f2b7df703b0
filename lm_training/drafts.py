"""Drafts a held-out dictation as production would."""

from correction.drafting import Draft, draft
from correction.llm import Llm, LlmUnreachable
from correction.release import Release
from lm_training.material import Example


def draft_example(
    example: Example, release: Release, llm: Llm | None, *, consultation: bool = False
) -> Draft:
    """A draft made without the LLM that the release counts on is not the one that would ship."""
    drafted = draft(
        example.evidence,
        release,
        author=example.author,
        hypotheses=example.hypotheses,
        llm=llm and example.reader(llm),
        text_only=True,
        consultation=consultation,
    )
    if drafted.llm_unreachable:
        raise LlmUnreachable("The release uses the LLM, which could not be reached.")
    return drafted
