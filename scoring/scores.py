"""Scores of a system's texts against their references."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from scoring.alignment import Alignment, align, corpus_wer
from scoring.bleu import corpus_bleu
from scoring.critical import CriticalError, critical_errors
from scoring.normaliser import normalise
from scoring.terms import TYPES, Lexicon, Term


class Accuracy(NamedTuple):
    """How one semantic type fared. A share of nothing is None, neither perfect nor zero."""

    terms: int
    precision: float | None
    recall: float | None
    f1: float | None


class TermChanges(NamedTuple):
    better: Counter[str]
    worse: Counter[str]


@dataclass(frozen=True)
class Comparison:
    """One recording. Terms and critical words are found only when asked for, to keep tuning quick."""

    alignment: Alignment
    lexicon: Lexicon

    @property
    def words(self) -> int:
        return self.alignment.words

    @property
    def errors(self) -> int:
        return self.alignment.errors

    @cached_property
    def critical(self) -> list[CriticalError]:
        return critical_errors(self.alignment, self.lexicon)

    @cached_property
    def terms(self) -> list[Term]:
        return self.lexicon.find(self.alignment.reference)

    @cached_property
    def written_terms(self) -> list[Term]:
        return self.lexicon.find(self.alignment.hypothesis)

    @cached_property
    def missed_terms(self) -> list[Term]:
        """Terms of the reference that the hypothesis does not have, whole, in the same place."""
        return _broken(
            self.terms, [step.reference for step in self.alignment.operations if step.kind == "equal"]
        )

    @cached_property
    def false_terms(self) -> list[Term]:
        """Terms of the hypothesis that were not said there."""
        intact = [step.hypothesis for step in self.alignment.operations if step.kind == "equal"]
        return _broken(self.written_terms, intact)


@dataclass(frozen=True)
class Scores:
    """Every rate is a fraction, from counts summed over the recordings."""

    recordings: list[Comparison]

    @property
    def words(self) -> int:
        return sum(recording.words for recording in self.recordings)

    @property
    def errors(self) -> int:
        return sum(recording.errors for recording in self.recordings)

    @property
    def wer(self) -> float:
        return corpus_wer(recording.alignment for recording in self.recordings)

    @property
    def terms(self) -> int:
        return sum(len(recording.terms) for recording in self.recordings)

    @property
    def term_errors(self) -> int:
        return sum(len(recording.missed_terms) for recording in self.recordings)

    @property
    def term_error_rate(self) -> float:
        """The share of the reference's terms that were missed."""
        return self.term_errors / max(1, self.terms)

    @property
    def concept_wer(self) -> float:
        """WER over the terms alone, each as one word, so that an invented term counts too."""
        return corpus_wer(
            align([term.text for term in recording.terms], [term.text for term in recording.written_terms])
            for recording in self.recordings
        )

    @property
    def critical_errors(self) -> int:
        return sum(len(recording.critical) for recording in self.recordings)

    @property
    def bleu(self) -> float:
        return corpus_bleu([recording.alignment for recording in self.recordings])

    @property
    def by_type(self) -> dict[str, Accuracy]:
        said = Counter(term.type for recording in self.recordings for term in recording.terms)
        missed = Counter(term.type for recording in self.recordings for term in recording.missed_terms)
        written = Counter(term.type for recording in self.recordings for term in recording.written_terms)
        false = Counter(term.type for recording in self.recordings for term in recording.false_terms)
        return {type: _accuracy(said[type], missed[type], written[type], false[type]) for type in TYPES}

    def to_json(self) -> dict[str, Any]:
        """Figures alone, with none of the text."""
        alignments = [recording.alignment for recording in self.recordings]
        return {
            "wer": self.wer,
            "words": self.words,
            "substitutions": sum(alignment.substitutions for alignment in alignments),
            "deletions": sum(alignment.deletions for alignment in alignments),
            "insertions": sum(alignment.insertions for alignment in alignments),
            "bleu": self.bleu,
            "terms": self.terms,
            "term_error_rate": self.term_error_rate,
            "concept_wer": self.concept_wer,
            "critical_errors": self.critical_errors,
            "by_type": {type: accuracy._asdict() for type, accuracy in self.by_type.items()},
        }


def score(
    pairs: Iterable[tuple[str, str]], lexicon: Lexicon | None = None, *, commands: bool = True
) -> Scores:
    """Scores (reference, hypothesis) texts, one pair for each recording."""
    lexicon = lexicon or Lexicon.default()
    return Scores(
        [
            Comparison(
                align(normalise(said, commands=commands), normalise(heard, commands=commands)), lexicon
            )
            for said, heard in pairs
        ]
    )


def term_changes(before: Scores, after: Scores) -> TermChanges:
    """The terms that only `after` got right, and those that only `before` did, on the same references."""
    changes = TermChanges(Counter(), Counter())
    for old, new in zip(before.recordings, after.recordings, strict=True):
        if old.terms != new.terms:
            raise ValueError("Two systems can be compared only on the same references and term list.")
        missed_before, missed_after = set(old.missed_terms), set(new.missed_terms)
        changes.better.update(term.text for term in old.missed_terms if term not in missed_after)
        changes.worse.update(term.text for term in new.missed_terms if term not in missed_before)
    return changes


def _broken(terms: Sequence[Term], intact: Sequence[slice]) -> list[Term]:
    run_end = {index: run.stop for run in intact for index in range(run.start, run.stop)}
    return [term for term in terms if run_end.get(term.start, 0) < term.end]


def _accuracy(said: int, missed: int, written: int, false: int) -> Accuracy:
    precision = 1 - false / written if written else None
    recall = 1 - missed / said if said else None
    if precision and recall:
        return Accuracy(said, precision, recall, 2 * precision * recall / (precision + recall))
    return Accuracy(said, precision, recall, 0.0 if said or written else None)
