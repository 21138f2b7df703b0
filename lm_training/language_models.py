"""Builds a release's piece and word models from its corpus."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from correction.release import PIECE_MODEL, VOCABULARY, WORD_MODEL
from lm_training.corpus import Corpus, spoken_form
from lm_training.estimation.estimator import Estimate, best_shares, estimate
from lm_training.estimation.ngrams import BEGIN, END, SPECIALS, UNKNOWN
from lm_training.material import Document
from speech.fusion import LanguageModel, NgramModel
from speech.pieces import PIECES, encode_word

PIECE_ORDER = 6
WORD_ORDER = 4
# The recogniser's first piece is its own <unk>, which is already among the specials.
PIECE_VOCABULARY = [*SPECIALS, *PIECES[1:]]
# Kneser-Ney rates a word by how many others it has followed, so a new term is shown after several.
TERM_LEADS = (
    "on of with and the a for to is was has had no by or in doctor mister missus miss taking given start"
    " continue comma period colon"
)
LEAST_AUTHOR_WORDS = 2000
MOST_AUTHOR_NGRAMS = 500_000
USUAL_AUTHOR_SHARE = 0.15


class Vocabulary:
    """Numbers the words of some texts, and turns texts into runs of word or piece numbers."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.known = sorted(set(chain.from_iterable(text.split() for text in texts)))
        self.tokens = [*SPECIALS, *self.known]
        self._numbers = defaultdict(lambda: UNKNOWN, {word: at for at, word in enumerate(self.tokens)})

    def words(self, texts: Iterable[str]) -> np.ndarray:
        lines = (f"<s> {line} </s>".split() for text in texts for line in text.splitlines())
        return np.fromiter(map(self._numbers.__getitem__, chain.from_iterable(lines)), dtype=np.int32)

    def pieces(self, texts: Iterable[str]) -> np.ndarray:
        """Each distinct word is spelled once, and the spellings are then copied into place."""
        offset = len(SPECIALS) - 1
        spellings = [[UNKNOWN], [BEGIN], [END], *([p + offset for p in encode_word(w)] for w in self.known)]
        lengths = np.array([len(spelling) for spelling in spellings], dtype=np.int32)
        words = self.words(texts)
        sizes = lengths[words]
        shifts = (np.cumsum(lengths, dtype=np.int32) - lengths)[words] - (
            np.cumsum(sizes, dtype=np.int32) - sizes
        )
        flat = np.fromiter(chain.from_iterable(spellings), dtype=np.int32)
        return flat[np.repeat(shifts, sizes) + np.arange(sizes.sum(), dtype=np.int32)]


def write_word_model(texts: Sequence[str], out: Path, order: int = WORD_ORDER) -> NgramModel:
    """A plain word model of some texts in spoken form."""
    vocabulary = Vocabulary(texts)
    estimate([vocabulary.words(texts)], vocabulary.tokens, order, out)
    return NgramModel(out)


def write_language_models(
    corpus: Corpus, terms: Sequence[str], tune: Sequence[Document], folder: Path
) -> dict[str, Any]:
    """Returns what the manifest says of them. `tune` is in spoken form.

    Terms join every source, so that they are known whatever shares the sources get.
    """
    said = [spoken_form(term) for term in terms]
    shown = [f"{lead} {term}" for term in said if term for lead in TERM_LEADS.split()]
    sources = {name: [*(d.text for d in documents), *shown] for name, documents in corpus.sources.items()}
    vocabulary = Vocabulary(chain.from_iterable(sources.values()))
    (folder / VOCABULARY).write_text("\n".join(vocabulary.known), encoding="utf-8")
    pieces, words = _write_pair(list(sources.values()), vocabulary, [d.text for d in tune], folder)
    return {
        "sources": {
            name: {"documents": len(corpus.sources[name]), "share": share}
            for name, share in zip(sources, words.shares, strict=True)
        },
        "models": {"pieces": asdict(pieces), "words": asdict(words)},
        "authors": _write_authors(corpus, vocabulary, tune, folder),
    }


def _write_pair(
    sources: list[list[str]], vocabulary: Vocabulary, tune: list[str], folder: Path, **limit: int
) -> tuple[Estimate, Estimate]:
    pieces = estimate(
        [vocabulary.pieces(texts) for texts in sources],
        PIECE_VOCABULARY,
        PIECE_ORDER,
        folder / PIECE_MODEL,
        tune=Vocabulary(tune).pieces(tune),
        **limit,
    )
    words = estimate(
        [vocabulary.words(texts) for texts in sources],
        vocabulary.tokens,
        WORD_ORDER,
        folder / WORD_MODEL,
        tune=vocabulary.words(tune),
        **limit,
    )
    return pieces, words


def _write_authors(
    corpus: Corpus, vocabulary: Vocabulary, tune: Sequence[Document], folder: Path
) -> dict[str, dict[str, Any]]:
    """A small model for each author with enough text, unless that text is all that there is."""
    by_author = defaultdict(list)
    for document in corpus.documents:
        by_author[document.author].append(document.text)
    authors: dict[str, dict[str, Any]] = {}
    for author, texts in by_author.items():
        if not author or len(by_author) == 1 or sum(text.count(" ") for text in texts) < LEAST_AUTHOR_WORDS:
            continue
        # Numbered, because an author's name need not be a safe name for a folder.
        own = folder / f"author-{len(authors) + 1}"
        own.mkdir()
        _write_pair([texts], vocabulary, [], own, most_ngrams=MOST_AUTHOR_NGRAMS)
        lines = [line.split() for d in tune if d.author == author for line in d.text.splitlines()]
        spelled = [[PIECES[piece] for word in line for piece in encode_word(word)] for line in lines]
        authors[author] = {
            "folder": own.name,
            "pieces": _author_share(folder / PIECE_MODEL, own / PIECE_MODEL, spelled),
            "words": _author_share(folder / WORD_MODEL, own / WORD_MODEL, lines),
        }
    return authors


def _author_share(clinic: Path, author: Path, lines: list[list[str]]) -> float:
    if not lines:
        return USUAL_AUTHOR_SHARE
    likelihoods = np.exp([token_scores(NgramModel(path), lines) for path in (clinic, author)])
    return float(best_shares(likelihoods, np.ones(likelihoods.shape[1]), np.array([0.5, 0.5]))[1])


def token_scores(model: LanguageModel, lines: Iterable[Sequence[str]]) -> list[float]:
    scores = []
    for line in lines:
        state = model.start()
        for token in line:
            score, state = model.score(state, token)
            scores.append(score)
    return scores
