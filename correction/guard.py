"""Machines propose; evidence decides. Every edit to a draft passes through here."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby

from correction.case import CONTEXT, Case
from correction.edits import Edit
from correction.words.language import Language
from correction.words.sounds import ALIKE, SoundIndex, differences, likeness
from correction.words.tokens import bare, keys_of
from formatting.english.opposites import reverses
from scoring.critical import CriticalError, critical_changes
from scoring.normaliser import normalise
from scoring.terms import Lexicon
from speech.fusion import Nats

MOST_UNALIGNED = 20
MOST_WORDS = 4  # a longer edit is a rewording, unless another engine heard it
OFFER_COST: Nats = 15.0  # what the audio rules out by more than this is not worth a worker's glance
# A non-word is wrong for certain, so the known word that it sounds like needs less of the audio.
NON_WORD_ALLOWANCE: Nats = 5.0
MOST_UNLIKE_WORDS = 2
MOST_DROPPED = 8  # engines that skip a passage together are no proof that it was not said
LONGEST = 60  # words, beyond which the proposal is about some other recording
REMOTELY_ALIKE = 0.4
MEND_LIKENESS = 0.7


@dataclass(frozen=True)
class Guard:
    case: Case
    threshold: Nats
    language: Language | None  # needed only where there is no audio
    is_word: Callable[[str], bool]

    def review(self, proposals: Iterable[Edit]) -> list[Edit]:
        """The proposals that are applied or offered. A contested word goes to the first that asks for it."""
        # Even cells are the gaps between words, so that an insertion has a place too.
        cells = ["", *(part for text in self.case.texts for part in (text, ""))]
        changed: set[int] = set()
        offered: set[int] = set()
        edits: dict[tuple[int, int, str], Edit] = {}
        for edit in proposals:
            start, end = 2 * edit.first + (edit.first < edit.last), 2 * edit.last + (edit.first == edit.last)
            claim = range(start, end) if edit.before else range(start - 1, end + 1)
            if not changed.isdisjoint(claim) or (edit.first, edit.last, edit.after) in edits:
                continue
            # The context holds the edits made so far: two that are harmless apart may not be together.
            left, right = (
                " ".join(cells[max(0, start - 2 * CONTEXT) : start]),
                " ".join(cells[end : end + 2 * CONTEXT]),
            )
            verdict = self._judge(edit, left, right)
            if verdict is None or (verdict.applied and not offered.isdisjoint(claim)):
                continue
            edits[edit.first, edit.last, edit.after] = verdict
            (changed if verdict.applied else offered).update(range(start, end) if edit.before else claim)
            if verdict.applied:
                cells[start:end] = [edit.after, *[""] * (end - start - 1)]
        return list(edits.values())

    def _judge(self, edit: Edit, left: str, right: str) -> Edit | None:
        before, after = (f"{left} {middle} {right}" for middle in (edit.before, edit.after))
        if (
            normalise(before) == normalise(after)
            or max(edit.before.count(" "), edit.after.count(" ")) > LONGEST
        ):
            return None
        if edit.source == "acoustic model":
            changes = critical_changes(after, before)
            mended = self._mends_drug(edit.after, edit.before, changes)
            return _offer(edit, changes) if changes and not mended else None
        backed = edit.source == "engines" or self._another_engine_has(edit)
        if self.case.evidence is None:
            supported = plausible = self._fits(edit, backed)
        else:
            cost = self.case.cost(edit) - (NON_WORD_ALLOWANCE if self._mends_non_word(edit) else 0)
            supported, plausible = cost <= self.threshold, cost <= OFFER_COST
        if not (plausible or backed):
            return None
        changes = critical_changes(before, after) or critical_changes(edit.before, edit.after)
        if reverses(keys_of(edit.before.split()), keys_of(edit.after.split())):
            changes.append(CriticalError("opposite", edit.before, edit.after))
        if changes and not self._mends_drug(edit.before, edit.after, changes):
            return _offer(edit, changes)
        if backed and len(edit.before.split()) - len(edit.after.split()) > MOST_DROPPED:
            return edit
        return replace(edit, applied=True) if supported and (backed or _is_small(edit)) else None

    def _mends_non_word(self, edit: Edit) -> bool:
        return (
            likeness(edit.before, edit.after) >= MEND_LIKENESS
            and not self._all_words(edit.before)
            and self._all_words(edit.after)
        )

    def _all_words(self, text: str) -> bool:
        return all(self.is_word(bare(word)) for word in text.split())

    def _fits(self, edit: Edit, backed: bool) -> bool:
        if self.language is None or not (backed or likeness(edit.before, edit.after) >= ALIKE):
            return False
        left, right = self.case.around(edit.first, edit.last)
        return self.language.gain(left, keys_of(edit.before.split()), keys_of(edit.after.split()), right) > 0

    def _another_engine_has(self, edit: Edit) -> bool:
        left, right = self.case.around(edit.first, edit.last)
        wanted = " ".join(["", *left[-1:], *keys_of(edit.after.split()), *right[:1], ""])
        return any(wanted in text for text in self.case.heard_near(edit.first, edit.last))

    def _mends_drug(self, before: str, after: str, changes: Sequence[CriticalError]) -> bool:
        """Whether a non-word becomes the one drug that it sounds most like."""
        return (
            all(change.kind == "drug" and not change.reference for change in changes)
            and not self._all_words(before)
            and likeness(before, after) >= MEND_LIKENESS
            and all(
                likeness(before, drug) < likeness(before, after) or keys_of([drug]) == keys_of(after.split())
                for drug in _drugs().closest([before], 2)[before]
            )
        )


def _offer(edit: Edit, changes: Sequence[CriticalError]) -> Edit:
    kinds = ", ".join(dict.fromkeys(change.kind for change in changes))
    return replace(edit, critical=True, reason=f"{edit.reason}; critical: {kinds}")


def _is_small(edit: Edit) -> bool:
    """A sound-alike, or a word or so that is no medical term: too little to say anything new."""
    before, after = keys_of(edit.before.split()), keys_of(edit.after.split())
    if likeness(edit.before, edit.after) >= REMOTELY_ALIKE:
        return max(len(edit.before.split()), len(edit.after.split())) <= MOST_WORDS
    return max(len(before), len(after)) <= MOST_UNLIKE_WORDS and not Lexicon.default().find(after)


def split_proposal(case: Case, first: int, last: int, text: str, source: str, reason: str) -> list[Edit]:
    """Any new text for words[first:last], as small separate edits."""
    old = [bare(word) for word in case.texts[first:last]]
    written = [word for word in text.split() if bare(word)]
    new = [bare(word) for word in written]
    return [
        case.edit(first + start, first + end, " ".join(written[part]), source, reason)
        for start, end, part in differences(old, new[: _sound_length(old, new)])
    ]


def _sound_length(old: list[str], new: list[str]) -> int:
    """Where a text that loops or wanders off should be cut: at the end of its best local alignment."""
    reach = new[: 2 * len(old) + MOST_UNALIGNED]
    best = end = 0
    above = [0] * (len(old) + 1)
    for length, word in enumerate(reach if len(new) > MOST_UNALIGNED else (), start=1):
        row = [0]
        for at, known in enumerate(old):
            row.append(max(0, above[at] + (2 if word == known else -1), above[at + 1] - 1, row[at] - 1))
        if max(row) > best:
            best, end = max(row), length
        above = row
    return end if len(new) - end > MOST_UNALIGNED else len(new)


def overruled(case: Case) -> Iterator[Edit]:
    """What the audio alone said wherever the language model chose otherwise. Only critical ones are kept."""
    for changed, group in groupby(enumerate(case.words), lambda pair: pair[1].heard is not None):
        run = list(group)
        if changed:
            heard = " ".join(word.heard for _, word in run if word.heard)
            reason = "what the audio alone says, before the language model"
            yield case.edit(run[0][0], run[-1][0] + 1, heard, "acoustic model", reason)


@cache
def _drugs() -> SoundIndex:
    return SoundIndex(Lexicon.default().words("drug"))
