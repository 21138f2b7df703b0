"""Words that sound or look alike and mean the reverse. No machine may put one for another unasked."""

from collections.abc import Sequence

from formatting.english.tables import read_table

OPPOSITES = [stems.split(", ") for (stems,) in read_table("opposites.tsv")]


def reverses(before: Sequence[str], after: Sequence[str]) -> bool:
    """Whether a word of `before` gives way to one of its opposites. Both are in lower case."""
    lost, added = set(before) - set(after), set(after) - set(before)
    for stems in OPPOSITES:
        old, new = (
            {stem for stem in stems for word in side if word.startswith(stem)} for side in (lost, added)
        )
        if old and new and old != new:
            return True
    return False
