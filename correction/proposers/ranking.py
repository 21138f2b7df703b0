"""A log-linear choice among options, each described by named features."""

import math
from collections.abc import Mapping, Sequence

Features = dict[str, float]
Weights = dict[str, float]


def chances(weights: Mapping[str, float], options: Sequence[Features]) -> list[float]:
    scores = [sum(weights.get(name, 0.0) * value for name, value in option.items()) for option in options]
    top = max(scores)
    odds = [math.exp(score - top) for score in scores]
    total = sum(odds)
    return [odd / total for odd in odds]


def flags(*names: str) -> Features:
    return dict.fromkeys(names, 1.0)
