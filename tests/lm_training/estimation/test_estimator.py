import random
import shutil
import subprocess

import kenlm
import numpy as np
import pytest

from lm_training.estimation.estimator import estimate
from lm_training.estimation.ngrams import BEGIN, END, SPECIALS, UNKNOWN


def sentences(seed, count, types):
    """Zipf-distributed words, each of which leans toward a successor of its own."""
    generator = random.Random(seed)
    weights = [1 / rank for rank in range(1, types + 1)]
    found = []
    for _ in range(count):
        words = generator.choices(range(types), weights, k=generator.randint(1, 20))
        for at in range(1, len(words)):
            if generator.random() < 0.5:
                words[at] = (words[at - 1] * 7 + seed) % types
        found.append(" ".join(f"word{word}" for word in words))
    return found


def encode(lines, vocabulary):
    numbers = {word: number for number, word in enumerate(vocabulary)}
    ids = [[BEGIN, *(numbers.get(word, UNKNOWN) for word in line.split()), END] for line in lines]
    return np.array([token for line in ids for token in line], dtype=np.int32)


def build(path, sources, order, tune=(), **options):
    vocabulary = [*SPECIALS, *sorted({word for lines in sources for line in lines for word in line.split()})]
    texts = [encode(lines, vocabulary) for lines in sources]
    result = estimate(texts, vocabulary, order, path, tune=encode(tune, vocabulary), **options)
    return kenlm.Model(str(path)), vocabulary, result


def total_probability(model, vocabulary, context):
    state = kenlm.State()
    model.BeginSentenceWrite(state)
    for word in context:
        state, before = kenlm.State(), state
        model.BaseScore(before, word, state)
    return sum(10 ** model.BaseScore(state, word, kenlm.State()) for word in vocabulary if word != "<s>")


CORPORA = {
    "large": sentences(1, 4000, 800),
    "small": sentences(2, 12, 30),
    "one line": ["no acute distress today"],
    "repetitive": ["the lungs are clear", "the heart is regular", "the lungs are not clear"] * 50,
    "one word over and over": ["no no no no no no no no"] * 7,
}


@pytest.mark.skipif(not shutil.which("lmplz"), reason="needs lmplz on PATH: .ci/build-lmplz builds it")
@pytest.mark.parametrize("order", [2, 4, 6])
@pytest.mark.parametrize("corpus", CORPORA)
def test_probabilities_are_those_of_lmplz(tmp_path, corpus, order):
    # When it works out discounts, lmplz takes the raw count of the n-grams that end in the newest word,
    # and the adjusted count of all others. A newest word that comes once makes the two the same.
    lines = [*CORPORA[corpus], "newest"]
    arpa = tmp_path / "oracle.arpa"
    command = ["lmplz", "-o", str(order), "--discount_fallback", "-S", "50M", "-T", tmp_path, "--arpa", arpa]
    subprocess.run(command, input="\n".join(lines) + "\n", text=True, check=True, capture_output=True)
    oracle = kenlm.Model(str(arpa))
    ours, _, _ = build(tmp_path / "ours", [lines], order)
    backwards = [" ".join(reversed(line.split())) for line in lines[:200]]
    for line in [*lines[:500], *backwards, *sentences(9, 200, 900)]:
        expected, found = list(oracle.full_scores(line)), list(ours.full_scores(line))
        assert [entry[1:] for entry in found] == [entry[1:] for entry in expected]
        assert [entry[0] for entry in found] == pytest.approx([entry[0] for entry in expected], abs=1e-3)


@pytest.mark.parametrize("most_ngrams", [10**6, 3000])
def test_a_mixture_sums_to_one_pruned_or_not(tmp_path, most_ngrams):
    sources = [sentences(1, 800, 200), sentences(2, 100, 300)]
    model, vocabulary, result = build(tmp_path / "model", sources, 4, most_ngrams=most_ngrams)
    assert result.kept_ngrams <= most_ngrams + len(vocabulary)
    for line in [*sources[0][:10], *sources[1][:10], *sentences(3, 10, 400)]:
        assert total_probability(model, vocabulary, line.split()[:5]) == pytest.approx(1, abs=1e-3)


def test_pruning_keeps_what_predicts(tmp_path):
    lines = sentences(1, 3300, 300)
    full, _, whole = build(tmp_path / "full", [lines[:3000]], 4)
    pruned, _, _ = build(tmp_path / "pruned", [lines[:3000]], 4, most_ngrams=whole.distinct_ngrams // 8)
    assert (tmp_path / "pruned").stat().st_size < (tmp_path / "full").stat().st_size / 5
    assert sum(map(pruned.score, lines[3000:])) > 1.05 * sum(map(full.score, lines[3000:]))


def test_the_source_like_the_tune_set_gets_the_larger_share(tmp_path):
    near = sentences(2, 400, 200)
    sources = [sentences(1, 3000, 200), near[:300]]
    untuned, _, plain = build(tmp_path / "untuned", sources, 3)
    tuned, _, result = build(tmp_path / "tuned", sources, 3, tune=near[300:])
    assert plain.shares[1] < 0.5 < result.shares[1]
    assert sum(map(tuned.score, near[300:])) > sum(map(untuned.score, near[300:]))


def test_no_ngram_of_the_tune_text_is_kept(tmp_path):
    lines = ["a b c d", "d c b a"]
    build(tmp_path / "without", [lines], 3)
    build(tmp_path / "with", [lines], 3, tune=["a c a d b", "b d unseen"])
    assert (tmp_path / "with").read_bytes() == (tmp_path / "without").read_bytes()
