"""Fits the weights of a log-linear choice to choices whose right answers are known."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from correction.proposers.ranking import Features, Weights

STEPS = 80
RATE = 0.15
# A name that holds a word must be met this often to get a weight, and a place in the release.
LEAST_COUNT = 2


class Question(NamedTuple):
    options: list[Features]
    right: list[bool]


class Exam:
    """Questions packed into arrays once, so that each fold's fit costs only arithmetic."""

    def __init__(self, folds: Sequence[Sequence[Question]], penalty: float) -> None:
        self._penalty = penalty
        self._names: dict[str, int] = {}
        questions = [question for fold in folds for question in fold]
        options = [option for question in questions for option in question.options]
        self._columns = np.array(
            [self._names.setdefault(name, len(self._names)) for option in options for name in option], np.intp
        )
        self._values = np.array([value for option in options for value in option.values()], float)
        self._rows = np.repeat(np.arange(len(options)), [len(option) for option in options])
        self._question = np.repeat(np.arange(len(questions)), [len(each.options) for each in questions])
        self._right = np.array([right for question in questions for right in question.right], float)
        self._fold = np.repeat(np.arange(len(folds)), [len(fold) for fold in folds])[self._question]

    def fit(self, without: int | None = None) -> Weights:
        """Maximises the chance of a right option, by Adam, with each weight's square as a penalty."""
        size = len(self._names)
        used = (self._fold != without)[self._rows]
        used &= np.bincount(self._columns[used], minlength=size)[self._columns] >= LEAST_COUNT
        rows, columns, values = self._rows[used], self._columns[used], self._values[used]
        weights, mean, spread = np.zeros((3, size))
        for step in range(1, STEPS + 1) if len(rows) else ():
            odds = np.exp(np.bincount(rows, weights[columns] * values, len(self._right)).clip(-30, 30))
            excess = self._shares(odds) - self._shares(odds * self._right)
            slope = np.bincount(columns, excess[rows] * values, size) + self._penalty * weights
            mean += 0.2 * (slope - mean)
            spread += 0.02 * (slope**2 - spread)
            pace = RATE * min(1, 3 * (1 - step / (STEPS + 1)))
            weights -= pace * mean / (1 - 0.8**step) / np.sqrt(spread / (1 - 0.98**step) + 1e-8)
        rounded = zip(self._names, weights.round(3).tolist(), strict=True)
        return {name: weight for name, weight in rounded if weight}

    def _shares(self, odds: np.ndarray) -> np.ndarray:
        return odds / np.bincount(self._question, odds)[self._question]
