"""Chooses among engines, slot by slot, by what their past disagreements turned out to mean."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from correction.case import Case
from correction.edits import Edit
from correction.proposers.ranking import Features, Weights, chances, flags
from correction.words.language import Language
from correction.words.slots import readings
from correction.words.sounds import likeness
from correction.words.tokens import Token, spell
from scoring.critical import critical_kind

REACH = 8  # slots to either side that give a reading its context


@dataclass(frozen=True)
class Chooser:
    weights: Weights
    margin: float = 0.0  # how much likelier than the draft's reading another must be

    def rank(self, case: Case, language: Language) -> list[tuple[float, int, str]]:
        """For each slot where the draft's reading loses: by how much, the slot, and the winning reading."""
        ranked = []
        for at, options in disputes(case, language) if case.others else ():
            odds = chances(self.weights, list(options.values()))
            if best := odds.index(max(odds)):
                ranked.append((odds[best] - odds[0], at, list(options)[best]))
        return ranked

    def propose(self, case: Case, ranked: list[tuple[float, int, str]]) -> list[Edit]:
        chosen = {at: key for lead, at, key in ranked if lead > self.margin}
        return edits_for(case, chosen) if chosen else []


def disputes(case: Case, language: Language) -> Iterator[tuple[int, dict[str, Features]]]:
    """Each slot with more than one reading, and the features of each, the draft's own first.

    Silence has no features: it is the baseline that the evidence for each word is weighed against.
    """
    view = View(case, language)
    for at, row in enumerate(view.rows):
        if len(set(row)) > 1:
            yield at, {key: view.features(at, key) if key else {} for key in dict.fromkeys(row)}


class View:
    def __init__(self, case: Case, language: Language) -> None:
        self._case, self._language = case, language
        self.rows = [readings(slot) for slot in case.slots]
        self._majority = [max(row, key=row.count) for row in self.rows]
        self._silences = [
            _run_lengths([not key for key in column]) for column in zip(*self.rows, strict=True)
        ]

    def features(self, at: int, key: str) -> Features:
        row = self.rows[at]
        left = list(filter(None, self._majority[max(0, at - REACH) : at]))
        right = list(filter(None, self._majority[at + 1 : at + 1 + REACH]))
        fluency = {each: self._language.score([*left[-2:], *each.split(), *right[:2]]) for each in set(row)}
        gain = fluency[key] - fluency.get("", max(fluency.values()))
        votes = (
            f"{name}{'+' if own == key else '-' if own else '0'}"
            for name, own in zip(self._case.engines, row, strict=True)
        )
        share = f"{row.count(key)}/{sum(map(bool, row))}/{len(row)}"
        echo = _echo(left, key, right)
        calm = sum(len(set(other)) == 1 for other in self.rows[max(0, at - 1) : at + 2])
        rivals = sorted(set(row) - {key, ""})
        features = flags(
            "word",
            f"votes {' '.join(sorted(votes))}",
            f"share {share}",
            f"word {key}",
            f"word {key} {2 * row.count(key) > len(row)}",
            f"echo {echo}",
            f"echo {echo} {share}",
            f"calm {calm} {share}",
            f"known {self._language.knows(key)}",
            f"length {min(len(key), 8)}",
            f"gain {'' in row} {round(max(gain, -14) / 2)}",
            f"after {' '.join(left[-1:])} {key}",
            f"before {key} {' '.join(right[:1])}",
            *(f"over {key} {rival}" for rival in rivals),
        )
        features[f"gain {'' in row}"] = gain / 5
        features["alike"] = max((likeness(key, rival) for rival in rivals), default=0.0)
        for engine, name in enumerate(self._case.engines):
            features |= {
                f"{name} {part}": value for part, value in self._stance(at, key, engine, echo).items()
            }
        return features

    def _stance(self, at: int, key: str, engine: int, echo: int) -> Features:
        """What one engine says for or against the word, and how it has fared near by."""
        near = range(max(0, at - REACH), min(len(self.rows), at + 1 + REACH))
        strays = sum(self.rows[other][engine] != self._majority[other] for other in near if other != at) / 4
        token = self._case.slots[at][engine]
        if token is None:
            run = self._silences[engine][at]
            return flags(f"silent {run}", f"silent {key}", f"silent echo {echo}") | {"silent strays": strays}
        if token.key != key:
            return {"differs": 1.0, "nearly": likeness(key, token.key), "differs strays": strays}
        manner = f"{token.word[0].isupper()} {token.word[-1] * (not token.word[-1].isalnum())}"
        # The engine's own neighbouring words, where the majority's may belong to another reading.
        left = [self.rows[other][engine] for other in near if other < at and self.rows[other][engine]][-2:]
        right = [self.rows[other][engine] for other in near if other > at and self.rows[other][engine]][:2]
        fit = self._language.score([*left, key, *right]) - self._language.score(left + right)
        own = flags("says", f"says {key}", f"says echo {echo}", f"writes {manner}", f"writes {manner} {key}")
        return own | flags(f"repeats {_echo(left, key, right)}") | {"says strays": strays, "fit": fit / 10}


def _echo(left: list[str], key: str, right: list[str]) -> int:
    """How far away the same word stands, if close: engines differ most over repeats and false starts."""
    return next((far for far in (1, 2, 3) if key in left[-far:] or key in right[:far]), 0)


def _run_lengths(silent: list[bool]) -> list[int]:
    """For each slot, the size class of the run that it is in. A long silence is a skipped passage."""
    lengths = [len(list(run)) for _, run in groupby(silent)]
    return [min(length.bit_length(), 5) for length in lengths for _ in range(length)]


def edits_for(case: Case, chosen: dict[int, str]) -> list[Edit]:
    """One edit for each run of changed slots, widened to whole words of the draft."""
    slots = case.slots
    chosen = _with_critical_neighbours(case, chosen)
    owners = [slot[0].at if slot[0] else None for slot in slots]
    spans: dict[int, range] = {}
    for at, owner in enumerate(owners):
        if owner is not None:
            spans[owner] = range(spans.get(owner, range(at, at)).start, at + 1)
    words_touched = (span for span in spans.values() if any(at in chosen for at in span))
    touched = set(chosen).union(*words_touched)
    edits, following = [], 0
    for changed, group in groupby(range(len(slots)), touched.__contains__):
        run = list(group)
        words = [owner for at in run if (owner := owners[at]) is not None]
        first, following = (words[0], words[-1] + 1) if words else (following, following)
        if changed:
            tokens = [token for at in run if (token := _token(case, at, chosen))]
            votes = [
                sum(readings(slots[at])[engine] == chosen[at] for at in run if at in chosen)
                for engine in range(len(case.engines))
            ]
            names = [name for name, count in zip(case.engines, votes, strict=True) if count == max(votes)]
            reason = f"as heard by {' and '.join(names)}"
            edits.append(case.edit(first, following, " ".join(spell(tokens)), "engines", reason))
    return edits


def _token(case: Case, at: int, chosen: dict[int, str]) -> Token | None:
    slot = case.slots[at]
    return slot[readings(slot).index(chosen[at])] if at in chosen else slot[0]


def _with_critical_neighbours(case: Case, chosen: dict[int, str]) -> dict[int, str]:
    """Never takes an engine's words without its "no" beside them: together they make one edit, to offer."""
    chosen = dict(chosen)
    waiting = list(chosen)
    while waiting:
        at = waiting.pop()
        backers = [engine for engine, key in enumerate(readings(case.slots[at])) if key == chosen[at]]
        for near in (at - 1, at + 1):
            if 0 <= near < len(case.slots) and near not in chosen:
                row = readings(case.slots[near])
                theirs = [row[engine] for engine in backers]
                if row[0] not in theirs and (critical_kind(row[0]) or all(map(critical_kind, theirs))):
                    chosen[near] = theirs[0]
                    waiting.append(near)
    return chosen
