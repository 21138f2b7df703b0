"""Who said each word, with no LLM: from the words themselves, their punctuation, and the sound."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from correction.consultations import chain, voices
from correction.words.tokens import bare
from formatting.learning.features import Features, combine, distance_back
from scoring.normaliser import MARKUP
from scoring.speakers import DOCTOR, PATIENT, Turn, read_turns
from speech.evidence import Evidence
from speech.words import Word

SAMPLES = Path(__file__).with_name("data") / "sample-visits.txt"
# Columns: w the word, c its class, m the mark after it; of its sentence, f and g the first two words,
# z the last mark, n the length and y the pronouns; b and a the nearest pronouns before and after it.
TEMPLATES = (
    "w0, w-1, w1, w-2, w2, w-1 w0, w0 w1, w-2 w-1, w1 w2, w-1 w0 w1, w0 w1 w2, w-2 w-1 w0, w-3 w-2 w-1, "
    "c0 c1 c2, c-1 c0 c1, c-2 c-1 c0, c0 c1 c2 c3, c-1 w0 c1, w0 c1 c2, w-1 c0 c1, b0 a0, "
    "b-1 w0 a1, b-1 w-1 a0, m-1, m-1 w0, m-1 w-1, m-1 w0 m0, m-1 w0 w1, m-1 w-1 w0, m-1 z0 n0, "
    "m-1 z0 n0 n-1, m-1 z0 y0 y-1, m-1 f0 f-1, m-1 f0 g0 z0, m-1 f-1 g-1, m-1 f0 n0 z0, "
    "m-1 f-1 n-1 z0, w0 z0"
)
CLASSES = {
    word: name
    for name, words in {
        "i": "i i'm i've i'd i'll my me myself mine",
        "you": "you you're you've you'd you'll your yourself yours",
        "we": "we we'll we're we'd let's our us",
        "it": "it it's that that's this there there's they they're he she he's she's",
        "wh": "what what's when where where's how how's who which why whereabouts",
        "verb": "do does did is are was were have has had can could would will should",
        "not": "don't doesn't didn't haven't hasn't isn't wasn't can't not never nothing none",
        "any": "any anything anyone anywhere anybody ever",
        "yes": "yes yeah yep yup sure",
        "no": "no nope",
        "okay": "okay alright right great good fine perfect",
        "and": "and but so or because",
        "the": "the a an some",
        "in": "in on at of for to with from about like",
    }.items()
    for word in words.split()
}
SPELLINGS = {"ok": "okay"}
# Engines and typists differ on whether they write these at all, so they are no evidence of anything.
FILLERS = re.compile(r"u+[hm]+|e+rm?|a+h+|h?m+|")
SENTENCE_END = re.compile(r"[.?!]\W*$")
MOST_ROLES, LEAST_WORDS_OF_A_ROLE = 4, 300
WORDS_READ = 2_000_000  # in training, over all epochs


@dataclass(frozen=True, eq=False)
class SpeakerModel:
    roles: list[str]
    weights: NDArray[np.float16]

    def label(self, words: Sequence[Word], evidence: Evidence | None = None) -> list[str]:
        kept = [at for at, word in enumerate(words) if not is_filler(word.text)]
        if not kept:
            return [DOCTOR] * len(words)
        scores = chain.score_pairs(self.weights, features_of([words[at].text for at in kept]))
        if evidence is not None:
            scores = voices.add_sound(scores, words, kept, evidence)
        best = chain.role_chances(scores).argmax(axis=1)
        # A filler leads into the next word.
        following = np.minimum(np.searchsorted(kept, np.arange(len(words))), len(kept) - 1)
        return [self.roles[role] for role in best[following]]


@cache
def default_model() -> SpeakerModel:
    return learn_speakers([])


@cache
def sample_visits() -> list[list[Turn]]:
    return [read_turns(text) for text in SAMPLES.read_text(encoding="utf-8").split("\n\n")[1:]]


def learn_speakers(visits: Iterable[Sequence[Turn]]) -> SpeakerModel:
    """Learns each visit as it is written and again with no punctuation, as the recogniser would give it."""
    said = [
        [(word, turn.role) for turn in visit for word in MARKUP.sub(" ", turn.text.lower()).split()]
        for visit in [*sample_visits(), _recombined(sample_visits()), *visits]
    ]
    counts = Counter(role for visit in said for _, role in visit)
    others = [role for role, count in counts.most_common() if count >= LEAST_WORDS_OF_A_ROLE]
    roles = [*dict.fromkeys([DOCTOR, PATIENT, *others])][:MOST_ROLES]
    features, labels = [], []
    for visit in said:
        kept = [(word, roles.index(role)) for word, role in visit if role in roles and not is_filler(word)]
        for words in filter(None, dict.fromkeys([(*(w for w, _ in kept),), (*(bare(w) for w, _ in kept),)])):
            features.append(features_of(words))
            labels += [role for _, role in kept]
    epochs = int(np.clip(WORDS_READ // len(labels), 2, 8))
    return SpeakerModel(roles, chain.fit(np.concatenate(features), np.array(labels), len(roles), epochs))


def _recombined(visits: Sequence[Sequence[Turn]]) -> list[Turn]:
    """The same turns in other pairs, so that they teach how turns begin and end, and not their order."""
    sides = [[turn for visit in visits for turn in visit if turn.role == role] for role in (DOCTOR, PATIENT)]
    chance = random.Random(0)
    return [chance.choice(side) for _ in range(3 * len(sides[0])) for side in sides]


def is_filler(word: str) -> bool:
    return bool(FILLERS.fullmatch(bare(word)))


@lru_cache(maxsize=2**16)
def _describe(word: str) -> tuple[int, ...]:
    key = SPELLINGS.get(bare(word), bare(word))
    name = CLASSES.get(key, "word")
    mark = (3 if "?" in word else 2) if SENTENCE_END.search(word) else int(word.endswith(","))
    pronoun = {"i": 1, "you": 2}.get(name, 0)
    return crc32(key.encode(errors="replace")), crc32(name.encode()), mark, pronoun


def features_of(words: Sequence[str]) -> Features:
    keys, classes, marks, pronouns = np.array([_describe(word) for word in words], np.uint32).T
    places = np.arange(len(words))
    starts = np.flatnonzero(np.r_[True, marks[:-1] > 1])
    lengths = np.diff(starts, append=len(words))
    first, last = starts.repeat(lengths), (starts + lengths - 1).repeat(lengths)
    since, until = distance_back(pronouns, 8), distance_back(pronouns[::-1], 8)[::-1]
    columns = {
        "w": keys,
        "c": classes,
        "b": pronouns[np.maximum(places - since, 0)] * (since < 8),
        "a": pronouns[np.minimum(places + until, len(words) - 1)] * (until < 8),
    }
    punctuation = {
        "m": marks + 1,
        "f": keys[first],
        "g": keys[np.minimum(first + 1, last)],
        "z": marks[last] + 1,
        "n": np.digitize(last - first, [1, 2, 4, 8]),
        "y": np.bitwise_or.reduceat(pronouns, starts).repeat(lengths),
    }
    # A stray full stop does not make a text punctuated.
    punctuated = len(starts) > 1 and len(words) < 60 * len(starts)
    columns |= {name: (column * punctuated).astype(np.uint32) for name, column in punctuation.items()}
    return combine(columns, TEMPLATES, places)
