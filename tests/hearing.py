"""Made-up acoustic scores and a made-up clinic, for testing language models without the recogniser."""

import random
from itertools import zip_longest

import numpy as np

from lm_training.material import Document, Example
from speech.evidence import FRAME, FRAME_RECORD, Chunk, Evidence, quantise
from speech.pieces import BLANK, encode

DRUGS = ["lisinopril", "metformin", "warfarin", "atenolol", "prednisone", "omeprazole"]
PARTS = ["ileum", "knee", "shoulder", "ankle", "wrist", "elbow", "abdomen", "chest"]
PEOPLE = ["teacher", "farmer", "driver", "student", "painter", "nurse", "baker", "plumber", "singer"]
TROUBLES = ["swelling", "stiffness", "bruising", "weakness", "numbness", "aching", "cramping", "burning"]
TIMES = ["yesterday", "today", "overnight", "recently", "lately", "earlier", "again"]
DOSES = ["five", "ten", "twenty", "forty"]
MISHEARD = {"ileum": "ilium", "warfarin": "war farin", "knee": "need", "wrist": "risk", "pain": "pane"}


def log_probs(text, doubt=1.5):
    """Clear speech, but in "heard|said" the first is `doubt` nats likelier. "_" stands for a space."""
    frames = []
    for word in text.split():
        readings = [encode(reading.replace("_", " ")) for reading in word.split("|")]
        columns = list(zip_longest(*readings, fillvalue=BLANK))
        step = doubt / max(sum(len(set(column)) > 1 for column in columns), 1)
        for column in [*columns, (BLANK,)]:
            frame = np.full(BLANK + 1, -30.0)
            frame[list(column)] = -step
            frame[column[0]] = 0
            frames += [frame - np.logaddexp.reduce(frame), np.where(np.arange(BLANK + 1) == BLANK, 0, -30)]
    return np.array(frames, dtype=np.float32).reshape(-1, BLANK + 1)


def unbroken_chunk(scores, start=0.0):
    frames = np.zeros(len(scores), FRAME_RECORD)
    frames["position"] = round(start / FRAME) + np.arange(len(scores))
    return Chunk(quantise(scores), frames)


def hear(text, doubt=1.5):
    chunk = unbroken_chunk(log_probs(text, doubt))
    return Evidence("made-up", chunk.end, (chunk,))


def dictation(seed, sentences=12):
    pick = random.Random(seed).choice
    return " ".join(
        pick(
            [
                f"the {pick(PEOPLE)} reports {pick(TROUBLES)} of the {pick(PARTS)} {pick(TIMES)} period",
                f"we gave the {pick(PEOPLE)} {pick(DRUGS)} {pick(DOSES)} milligrams {pick(TIMES)} period",
                f"there is no pain in the left {pick(PARTS)} but {pick(TROUBLES)} and {pick(TROUBLES)} "
                "period",
            ]
        )
        for _ in range(sentences)
    )


def documents(count, start=0):
    return [Document(dictation(seed), f"document {seed}") for seed in range(start, start + count)]


def examples(count, start=1000):
    """Dictations in which the recogniser alone gets every word of MISHEARD wrong."""
    found = []
    for seed in range(start, start + count):
        words = dictation(seed).split()
        heard = [f"{MISHEARD[word].replace(' ', '_')}|{word}" if word in MISHEARD else word for word in words]
        found.append(Example(f"dictation {seed}", " ".join(words), hear(" ".join(heard))))
    return found
