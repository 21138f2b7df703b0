"""From texts to one back-off model: estimate each, mix them by the tune set, prune to a budget."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lm_training.estimation import kneser_ney
from lm_training.estimation.kenlm_file import Table, write_model
from lm_training.estimation.ngrams import BEGIN, UNKNOWN, Level, count_ngrams

# About 100 MB on disk, of which a worker touches only the pages that it needs.
MOST_NGRAMS = 4_000_000
# No source is ever shut out: a tune set is too small to show that one is useless.
LEAST_SHARE = 0.02
NO_TEXT = np.zeros(0, dtype=np.int32)


@dataclass(frozen=True)
class Estimate:
    shares: list[float]  # of each source in the mixture
    perplexity: float | None  # of the tune text's known tokens, before pruning
    distinct_ngrams: int
    kept_ngrams: int


def estimate(
    sources: Sequence[np.ndarray],
    vocabulary: Sequence[str],
    order: int,
    out: Path,
    *,
    tune: np.ndarray = NO_TEXT,
    most_ngrams: int = MOST_NGRAMS,
) -> Estimate:
    """Writes a KenLM file. The tune text only sets the sources' shares: none of its n-grams is kept."""
    levels = count_ngrams([*sources, tune], len(vocabulary), order)
    models = [kneser_ney.probabilities(levels, source) for source in range(len(sources))]
    # Small sources are usually the closer ones, so they get more than their size would give them.
    shares = np.sqrt([len(source) for source in sources])
    shares /= shares.sum()
    perplexity = None
    if len(tune):
        likelihoods, counts = _tune_likelihoods(levels, models)
        shares = best_shares(likelihoods, counts, shares)
        perplexity = float(np.exp(-np.average(np.log(shares @ likelihoods), weights=counts)))
    mixed = [shares.astype(np.float32) @ np.array(parts) for parts in zip(*models, strict=True)]
    del models
    seen = [level.counts[:-1].sum(axis=0, dtype=np.int32) for level in levels]
    distinct = sum(int(np.count_nonzero(counts)) for counts in seen)
    kept = _prune(levels, mixed, seen, most_ngrams) if distinct > most_ngrams else [c > 0 for c in seen]
    kept[0][:] = True
    tables = _tables(levels, mixed, kept)
    write_model(tables, vocabulary, out)
    return Estimate(shares.tolist(), perplexity, distinct, sum(len(table.first) for table in tables))


def best_shares(likelihoods: np.ndarray, counts: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The mixture of `likelihoods` [source, token] of lowest perplexity, by expectation-maximisation."""
    for _ in range(50):
        parts = shares[:, None] * likelihoods
        shares = np.maximum(np.average(parts / parts.sum(axis=0), axis=1, weights=counts), LEAST_SHARE)
        shares /= shares.sum()
    return shares


def _tune_likelihoods(levels: list[Level], models: list[list[np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    """Each token of the tune text ends one n-gram that is of full length or starts its sentence."""
    likelihoods, counts = [], []
    for n, level in enumerate(levels[1:], start=1):
        chosen = np.flatnonzero((level.counts[-1] > 0) & ((level.first == BEGIN) | (level is levels[-1])))
        last = chosen
        for lower in levels[n:0:-1]:
            last = lower.suffix[last]
        chosen = chosen[last != UNKNOWN]
        likelihoods.append([model[n][chosen] for model in models])
        counts.append(level.counts[-1][chosen])
    return np.hstack(likelihoods, dtype=np.float64), np.concatenate(counts)


def _prune(
    levels: list[Level], mixed: list[np.ndarray], seen: list[np.ndarray], most: int
) -> list[np.ndarray]:
    """Keeps the n-grams that add most likelihood over their shorter form, and those that they rest on."""
    worth = [np.zeros(len(levels[0]), dtype=np.float32)]
    for n, level in enumerate(levels[1:], start=1):
        gain = np.abs(np.log(mixed[n] / mixed[n - 1][level.suffix]))
        # A count overstates how often an n-gram will come again, most of all a count of one.
        worth.append(np.maximum(seen[n].astype(np.float32) - 0.8, 0) * gain)
    for n in range(len(levels) - 1, 1, -1):
        np.maximum.at(worth[n - 1], levels[n].prefix, worth[n])
        np.maximum.at(worth[n - 1], levels[n].suffix, worth[n])
    ranked = np.concatenate(worth)
    ranked.partition(len(ranked) - most)
    return [values > ranked[-most] for values in worth]


def _tables(levels: list[Level], mixed: list[np.ndarray], kept: list[np.ndarray]) -> list[Table]:
    """Renumbers what is kept, and sets each context's back-off so that its probabilities sum to one."""
    tables: list[Table] = []
    numbers = np.zeros(1, dtype=np.int32)
    for level, probabilities, keep in zip(levels, mixed, kept, strict=True):
        if len(tables) > 1 and not keep.any():
            break
        prefix, suffix = numbers[level.prefix[keep]], numbers[level.suffix[keep]]
        table = Table(level.first[keep], prefix, suffix, probabilities[keep], np.ones(len(prefix)))
        if tables:
            shorter = tables[-1]
            size = len(shorter.first)
            left = 1 - np.bincount(prefix, table.probabilities, minlength=size)
            left_below = 1 - np.bincount(prefix, shorter.probabilities[suffix], minlength=size)
            shorter.backoffs[:] = np.maximum(left, 1e-7) / np.maximum(left_below, 1e-7)
        tables.append(table)
        numbers = np.cumsum(keep, dtype=np.int32) - 1
    return tables
