"""A linear-chain conditional random field over hashed features, which gives each word a speaker."""

import numpy as np
from numpy.typing import NDArray

from formatting.learning.features import Features

Floats = NDArray[np.float32]
WINDOW, BATCH, RATE, DROPOUT = 64, 8, 0.07, 0.25


def basis(roles: int) -> Floats:
    """What each of a feature's weights adds to each pair of roles: the last word's, and this word's.

    They speak for this word's role, for the last word's, for a change to each role, and for any change.
    """
    same = np.eye(roles, dtype=np.float32)
    now, before = np.tile(same, roles), np.repeat(same, roles, axis=1)
    change = 1 - same.reshape(1, -1)
    return np.concatenate([now, before, now * change, change])


def score_pairs(weights: NDArray[np.floating], features: Features) -> Floats:
    """For each word, a table of scores by the last word's role and its own."""
    roles = weights.shape[1] // 3
    sums = np.einsum("...fc->...c", weights.take(features & (len(weights) - 1), axis=0), dtype=np.float32)
    return (sums @ basis(roles)).reshape(*features.shape[:-1], roles, roles)


def pair_chances(scores: Floats) -> Floats:
    """The forward-backward algorithm, on scores of the shape [words, sequences, roles, roles]."""
    odds = np.exp(np.maximum(scores - scores.max(axis=(2, 3), keepdims=True), -30))
    ahead, behind = np.ones((2, len(odds) + 1, *odds.shape[1:3]), np.float32)
    for at in range(len(odds)):
        step = np.einsum("sb,sbn->sn", ahead[at], odds[at])
        ahead[at + 1] = step / step.sum(axis=1, keepdims=True)
        step = np.einsum("sbn,sn->sb", odds[-1 - at], behind[-1 - at])
        behind[-2 - at] = step / step.sum(axis=1, keepdims=True)
    chances = ahead[:-1, :, :, None] * odds * behind[1:, :, None, :]
    return chances / chances.sum(axis=(2, 3), keepdims=True)


def role_chances(scores: Floats) -> Floats:
    return pair_chances(scores[:, None])[:, 0].sum(axis=1)


def fit(features: Features, labels: NDArray[np.intp], roles: int, epochs: int) -> NDArray[np.float16]:
    """Adagrad on windows of words, with some features hidden each time. The same for the same input."""
    count, width = features.shape
    size = 1 << int(np.clip(np.log2(count * width), 16, 20))
    slots, table = features & np.uint32(size - 1), basis(roles)
    weights, energy = np.zeros((size, len(table)), np.float32), np.full(size, 0.5, np.float32)
    truth = np.eye(roles * roles, dtype=np.float32)[np.roll(labels, 1) * roles + labels]
    random = np.random.default_rng(0)
    for _ in range(epochs):
        starts = random.permutation(np.arange(random.integers(WINDOW), count - WINDOW, WINDOW))
        for batch in np.array_split(starts, max(1, len(starts) // BATCH)):
            rows = np.arange(WINDOW)[:, None] + batch
            seen = slots[rows] * (random.random((*rows.shape, width), np.float32) > DROPOUT)
            chances = pair_chances(score_pairs(weights, seen) / (1 - DROPOUT))
            error = (chances.reshape(*rows.shape, -1) - truth[rows]) @ table.T
            wrong = np.abs(error).max(axis=2) > 0.01
            touched, places = np.unique(seen[wrong].ravel(), return_inverse=True)
            slopes = np.stack(
                [np.bincount(places, column.repeat(width)) for column in error[wrong].T], axis=1
            )
            energy[touched] += (slopes**2).mean(axis=1)
            weights[touched] -= RATE * slopes / np.sqrt(energy[touched])[:, None]
            weights[0] = 0  # where hidden features point
    return weights.astype(np.float16)
