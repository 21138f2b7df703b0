"""Moves speakers from one wording of a visit to another."""

from collections.abc import Sequence

from correction.consultations.speakers import SENTENCE_END
from correction.words.tokens import tokenise
from scoring.alignment import align
from scoring.speakers import DOCTOR, Turn, group_turns


def carry(turns: Sequence[Turn], words: Sequence[str]) -> list[str]:
    """Gives each word the role of the one opposite it. A word with none goes with its own sentence."""
    known = [(word, turn.role) for turn in turns for word in turn.words]
    if [word for word, _ in known] == list(words):
        return [role for _, role in known]
    old, new = tokenise([word for word, _ in known]), tokenise(words)
    roles = [""] * len(words)
    for _, ours, theirs in align([token.key for token in old], [token.key for token in new]).operations:
        for was, now in zip(old[ours], new[theirs], strict=False):
            roles[now.at] = known[was.at][1]
    for at in range(1, len(words)):
        if not roles[at] and SENTENCE_END.search(words[at]) and not SENTENCE_END.search(words[at - 1]):
            roles[at] = roles[at - 1]
    following = known[-1][1] if known else DOCTOR
    for at in reversed(range(len(words))):
        following = roles[at] = roles[at] or following
    return roles


def retold(turns: Sequence[Turn], words: Sequence[str]) -> list[Turn]:
    return group_turns(words, carry(turns, words))
