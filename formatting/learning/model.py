"""What the formatter learned from a clinic's reports, and its files."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import log
from pathlib import Path

import numpy as np

from formatting.english.lexicon import form_of, takes_hyphen
from formatting.english.tables import DETERMINERS, FINITE_VERBS, HEADINGS, PREPOSITIONS, Phrases, word_set
from formatting.learning.classifier import Scores, Weights, predict
from formatting.learning.features import Features, gap_features, habit_features

FORMAT = 1
GAPS = ("", ",", ".", "¶", ":")  # What may follow a word; "¶" is a full stop that also ends a paragraph.
# How sure the model must be to go against its prior.
SURE_ENOUGH = {"capital": 0.7, "hyphen": 0.85, "digits": 0.75}
HABITS = tuple(SURE_ENOUGH)
COUNTED_IN_DIGITS = word_set(
    "tablet tablets capsule capsules puff puffs drop drops spray sprays teaspoon teaspoons"
)
NOT_AROUND_HEADINGS = DETERMINERS | PREPOSITIONS | FINITE_VERBS | {"and", "or", "no"}
AFTER_HEADINGS = DETERMINERS | {"no"}
Tally = Sequence[int]  # How often the clinic wrote it, and how often not.


def habit_prior(habit: str, keys: list[str], rows: Sequence[int], tallies: dict[str, Tally]) -> Scores:
    """Scores for no and yes. The default counts for a little more than one of the clinic's own capitals."""
    prior = np.zeros((len(rows), 2), dtype=np.float32)
    if habit == "capital":
        counts = {
            key: (*tallies.get(key, (0, 0)), form_of(key) != key) for key in {keys[row] for row in rows}
        }
        odds = {key: log((yes + 0.02 + 1.5 * usual) / (no + 0.3)) for key, (yes, no, usual) in counts.items()}
        prior[:, 1] = [odds[keys[row]] for row in rows]
    elif habit == "hyphen":
        prior[:, 1] = [2 if takes_hyphen(keys, row) else -5 for row in rows]
    else:
        prior[:, 1] = [1 if COUNTED_IN_DIGITS.intersection(keys[row + 1 : row + 2]) else -1.5 for row in rows]
    return prior


def habit_inputs(
    habit: str, keys: list[str], rows: Sequence[int], tallies: dict[str, Tally]
) -> tuple[Features, Scores]:
    """Where the prior says yes, other weights apply: "over the" is rarely hyphenated, but for one phrase."""
    prior = habit_prior(habit, keys, rows, tallies)
    return habit_features(keys, rows) + (prior[:, 1:] > 0), prior


def heading_prior(keys: Sequence[str], headings: Phrases[int]) -> Scores:
    """Favours a break before and a colon after a section's name, where no sentence runs through it."""
    prior, done = np.zeros((len(keys), len(GAPS)), dtype=np.float32), 0
    for index, key in enumerate(keys):
        if key in headings.longest and index >= done and (heading := headings.match(keys, index)):
            level, done = heading
            before, after = keys[index - 1] if index else "", keys[done] if done < len(keys) else "of"
            if (
                level == 1
                and before not in NOT_AROUND_HEADINGS
                and after not in NOT_AROUND_HEADINGS - AFTER_HEADINGS
            ):
                prior[done - 1, GAPS.index(":")] += 3 if done - index > 1 else 1.5
                prior[max(index - 1, 0), GAPS.index("¶")] += (3 if done - index > 1 else 1.5) * (index > 0)
    return prior


@dataclass(frozen=True)
class Rule:
    """An edit that Crowd-R kept making."""

    before: tuple[str, ...]
    after: tuple[str, ...]
    reports: int


@dataclass(eq=False)
class FormatterModel:
    weights: dict[str, Weights] = field(default_factory=dict)  # For "gap" and for each of HABITS.
    commands: dict[str, Tally] = field(default_factory=dict)  # "sigmoid colon": as words, and as a mark.
    capitals: dict[str, Tally] = field(default_factory=dict)  # A word with capitals, and without.
    forms: dict[str, str] = field(default_factory=dict)  # A word's spelling when it takes capitals.
    headings: dict[str, dict[str, str]] = field(default_factory=dict)  # Their written form, by place.
    lists_follow_headings: bool = False  # "PLAN: 1. Rest." on one line.
    rules: list[Rule] = field(default_factory=list)

    @cached_property
    def heading_levels(self) -> Phrases[int]:
        """1 for a section, 2 for a part of an examination, 3 for a heading of the clinic's own."""
        known = {name: 1 + (heading.level == "part") for name, heading in HEADINGS.items()}
        return Phrases((dict.fromkeys(self.headings, 3) | known).items())

    def form(self, word: str) -> str:
        """How a word is written when it takes capitals; itself, if it never does."""
        return self.forms.get(word) or form_of(word)

    def gaps(self, keys: Sequence[str]) -> Scores:
        """The probability of each of GAPS after each word."""
        features = gap_features(keys, self.heading_levels)
        return predict(self.weights["gap"], features, heading_prior(keys, self.heading_levels))

    def follows(self, habit: str, keys: list[str], rows: Sequence[int]) -> list[int]:
        """The rows at which the clinic would write a capital, a hyphen or digits."""
        features, prior = habit_inputs(habit, keys, rows, self.capitals)
        chances = predict(self.weights[habit], features, prior)[:, 1]
        bars = np.where(prior[:, 1] > 0, 1 - SURE_ENOUGH[habit], SURE_ENOUGH[habit])
        return [row for row, follows in zip(rows, chances > bars, strict=True) if follows]

    def save(self, folder: Path | str) -> None:
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        for name, weights in self.weights.items():
            np.save(folder / f"{name}.npy", weights)
        tables = {
            name: getattr(self, name)
            for name in ("commands", "capitals", "forms", "headings", "lists_follow_headings")
        }
        tables |= {"format": FORMAT, "rules": [vars(rule) for rule in self.rules]}
        (folder / "tables.json").write_text(json.dumps(tables), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path | str) -> "FormatterModel":
        folder = Path(folder)
        try:
            tables = json.loads((folder / "tables.json").read_text(encoding="utf-8"))
            if tables.pop("format") != FORMAT:
                raise ValueError("it has another format version")
            rules = [
                Rule(tuple(rule["before"]), tuple(rule["after"]), rule["reports"])
                for rule in tables.pop("rules")
            ]
            weights = {
                name: np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in ("gap", *HABITS)
            }
            return cls(weights, rules=rules, **tables)
        except (OSError, ValueError, KeyError, TypeError, EOFError) as error:
            raise ValueError(
                f"The formatter in {folder} cannot be read ({error}): train the release again."
            ) from error
