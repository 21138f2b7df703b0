"""Chooses the decoder's weights for the fewest errors on the tune set, with medical terms counting most."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace

import numpy as np

from correction.release import Release
from lm_training.corpus import Corpus, dictates_punctuation
from lm_training.material import Example, Progress
from scoring.scores import Scores, score
from speech.evidence import Evidence
from speech.fusion import Fusion, Weights
from speech.pieces import decode
from speech.search import search

# A model of little text deserves little trust, and talk is less predictable than dictation.
SMALL_CORPUS = Weights(language=0.25, word_share=0.5, piece_bonus=0.8, word_bonus=0.0, unknown_penalty=0.5)
DICTATION = Weights(language=0.5, word_share=0.6, piece_bonus=2.0, word_bonus=-1.0, unknown_penalty=4.0)
CONVERSATION = Weights(language=0.3, word_share=0.5, piece_bonus=0.0, word_bonus=0.5, unknown_penalty=2.0)
SMALL_TO_LARGE = (2_000, 250_000)  # words of corpus

# Each step is tried in both directions, and taken again for as long as it helps.
STEPS = (
    {"language": 0.1, "piece_bonus": 0.25},
    {"word_bonus": 0.5},
    {"piece_bonus": 0.5, "word_bonus": -0.6},
    {"unknown_penalty": 1.5},
)
MOST_TRIALS = 12
MOST_SECONDS = 3600
# A step must save this many errors: a small tune set then leaves the usual weights alone.
LEAST_GAIN = 3
# A missed term counts as this many errors more, or a few saved fillers would outvote it.
TERM_COST = 3


@dataclass(frozen=True)
class Tuning:
    weights: Weights
    words: int
    wer_before: float
    wer: float
    trials: int


def usual_weights(corpus: Corpus) -> Weights:
    """Where tuning starts, and what a release without a tune set keeps."""
    tokens = sum(document.text.count(" ") + 1 for document in corpus.documents)
    talk = [d.text for d in corpus.sources.get("transcripts", ()) if not dictates_punctuation(d.text)]
    is_talk = sum(text.count(" ") + 1 for text in talk) > tokens / 2
    ends = zip(astuple(SMALL_CORPUS), astuple(CONVERSATION if is_talk else DICTATION), strict=True)
    return Weights(
        *(round(float(np.interp(np.log(tokens), np.log(SMALL_TO_LARGE), pair)), 2) for pair in ends)
    )


def tune_weights(release: Release, tune: Sequence[Example], progress: Progress) -> Tuning | None:
    """Starts from the release's own weights. Without audio there is nothing to tune."""
    heard, seconds = [], 0.0
    for example in tune:
        if example.evidence and seconds < MOST_SECONDS and (fusion := release.fusion(example.author)):
            heard.append((example.evidence, example.text, fusion))
            seconds += example.evidence.duration
    if not heard:
        return None
    tried: dict[Weights, Scores] = {}

    def errors(weights: Weights) -> int:
        if weights not in tried:
            tried[weights] = score(
                (reference, _best_text(evidence, replace(fusion, weights=weights)))
                for evidence, reference, fusion in heard
            )
            progress("tuning the decoder", len(tried) / MOST_TRIALS)
        return tried[weights].errors + TERM_COST * tried[weights].term_errors

    best = start = heard[0][2].weights
    errors(start)
    for step in STEPS:
        for sign in (1, -1):
            while len(tried) < MOST_TRIALS:
                moved = {name: round(getattr(best, name) + sign * size, 3) for name, size in step.items()}
                trial = replace(best, **moved)
                if trial.language <= 0 or errors(trial) > errors(best) - LEAST_GAIN:
                    break
                best = trial
    return Tuning(best, tried[best].words, tried[start].wer, tried[best].wer, len(tried))


def _best_text(evidence: Evidence, fusion: Fusion) -> str:
    pieces: list[int] = []
    texts = []
    for chunk in evidence.chunks:
        best = search(chunk.log_probs, fusion, pieces, rivals=False)[0]
        texts.append(decode(best.pieces))
        pieces = list(best.pieces) or pieces
    return " ".join(texts)
