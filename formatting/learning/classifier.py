"""Softmax regression over hashed features, which learns what to add to scores that it is given."""

import numpy as np
from numpy.typing import NDArray

from formatting.learning.features import Features

Scores = NDArray[np.float32]
Weights = NDArray[np.float16]


def predict(weights: Weights, features: Features, prior: Scores | float = 0.0) -> Scores:
    """Gives each row's probability for each class."""
    return softmax(weights[features & (len(weights) - 1)].sum(axis=1, dtype=np.float32) + prior)


def softmax(scores: Scores) -> Scores:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def fit(features: Features, labels: NDArray[np.intp], prior: Scores, *, rate: float, epochs: int) -> Weights:
    """Adagrad on small batches, the same for the same input. The table grows with the data."""
    count, width = features.shape
    size, classes = 1 << int(np.clip(np.log2(count * width + 1) + 1, 16, 21)), prior.shape[1]
    slots = np.ascontiguousarray(features & (size - 1))
    weights, energy = np.zeros((size, classes), np.float32), np.full(size, 0.3, np.float32)
    batch, random = int(np.clip(count // 200, 64, 1024)), np.random.default_rng(0)
    for _ in range(epochs):
        order = random.permutation(count)
        for start in range(0, count, batch):
            rows = order[start : start + batch]
            error = softmax(np.einsum("rfc->rc", weights.take(slots[rows], axis=0)) + prior[rows])
            error[np.arange(len(rows)), labels[rows]] -= 1
            # Most rows are soon right, and skipping their updates saves most of the time.
            wrong = np.abs(error).max(axis=1) > 0.01
            touched, error = slots[rows[wrong]].ravel().astype(np.intp), error[wrong].repeat(width, axis=0)
            np.add.at(energy, touched, np.einsum("rc,rc->r", error, error))
            steps = error * (-rate / np.sqrt(energy[touched]))[:, None]
            np.add.at(
                weights.ravel(), (touched[:, None] * classes + np.arange(classes)).ravel(), steps.ravel()
            )
    return weights.astype(np.float16)
