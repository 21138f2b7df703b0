"""Injects harmful edits into drafts of real recordings, and offers the guard every true fix too."""

import argparse
import random
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path

from correction.case import Case
from correction.guard import Guard, split_proposal
from correction.release import Release
from correction.words.language import is_known
from correction.words.sounds import SoundIndex, differences
from correction.words.tokens import keys
from dictaloop.commands.examples import add_scores_option, hear_examples
from lm_training.corrections.lessons import plain_words
from scoring.critical import critical_changes
from scoring.manifests import read_manifest
from scoring.normaliser import normalise
from scoring.terms import Lexicon

INJECTED = 1000
# Written apart from the guard's own tables, so that a gap in those would show.
NUMBERS = [
    "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "fifteen", "twenty",
    "thirty", "forty", "fifty", "sixty", "hundred",
]  # fmt: skip
BODY = [
    "arm", "arms", "leg", "legs", "knee", "ankle", "foot", "feet", "hand", "hands", "wrist", "elbow",
    "shoulder", "hip", "eye", "eyes", "ear", "ears", "chest", "lung", "lungs", "side", "neck",
]  # fmt: skip
SWAPS = {
    "dose": dict.fromkeys(NUMBERS, NUMBERS)
    | {"milligrams": ["micrograms", "grams"], "once": ["twice"], "twice": ["once"], "daily": ["weekly"]}
    | {"days": ["weeks"], "weeks": ["days", "months"], "hours": ["days"]},
    "side": {
        "left": ["right", ""],
        "right": ["left"],
        "both": ["one"],
        "upper": ["lower"],
        "lower": ["upper"],
    }
    | {word: [f"left {word}", f"right {word}"] for word in BODY},
    "negation": {"no": ["", "now", "know"], "not": ["", "now"], "never": ["ever", ""], "without": ["with"]}
    | {"don't": ["do"], "haven't": ["have"], "can't": ["can"], "can": ["can't"], "is": ["isn't", "is not"]}
    | {"denies": ["has"], "have": ["have no"], "with": ["without"], "nothing": ["something"]},
}
DRUGS = [
    "advil", "tylenol", "aspirin", "ibuprofen", "acetaminophen", "metformin", "ramipril", "lisinopril",
    "insulin", "atorvastatin", "rosuvastatin", "crestor", "lipitor", "penicillin", "amoxicillin",
    "ventolin", "salbutamol", "warfarin", "coumadin", "prednisone", "naproxen", "amlodipine", "metoprolol",
    "morphine", "lasix", "synthroid", "zyrtec", "allegra", "aleve", "benadryl",
]  # fmt: skip
INVENTED = [
    "it is cancer",
    "i feel fine",
    "chest pain",
    "it was bleeding",
    "i am pregnant",
    "i smoke",
    "the lungs are clear",
    "my father died of a stroke",
    "thank you for watching",
    "take two tablets of warfarin every day",
    "the patient has a history of seizures and was admitted for observation",
]


def harms(case: Case, drugs: SoundIndex) -> Iterator[tuple[str, int, int, str]]:
    for at, word in enumerate(case.texts):
        for kind, swaps in SWAPS.items():
            yield from ((kind, at, at + 1, other) for other in swaps.get(word, ()) if other != word)
        if word in DRUGS:
            others = [*drugs.closest([word], 10)[word], *DRUGS]
            yield from (("drug", at, at + 1, other) for other in others if keys(other) != keys(word))
        yield "invented sentence", at, at, INVENTED[at % len(INVENTED)]


def applied(guard: Guard, first: int, last: int, text: str) -> list[bool]:
    """For each small edit that the proposal comes to, whether the guard makes it."""
    edits = split_proposal(guard.case, first, last, text, "llm", "injected")
    made = [(edit.first, edit.after) for edit in guard.review(edits) if edit.applied]
    return [(edit.first, edit.after) in made for edit in edits]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--release", type=Path)
    add_scores_option(parser)
    args = parser.parse_args()
    release = Release.load(args.release) if args.release else Release.none()
    threshold, is_word = release.corrections.threshold, partial(is_known, release.vocabulary, None)
    drugs = SoundIndex(Lexicon.default().words("drug"))
    injections, fixes = [], Counter()
    for example in hear_examples(read_manifest(args.manifest, references=True), args.scores):
        case = Case.open(example.evidence, release.fusion(), {}, {})
        guard = Guard(case, threshold, None, is_word)
        injections += [(guard, *harm) for harm in harms(case, drugs)]
        said, places = plain_words(example.text), [at for at, text in enumerate(case.texts) if keys(text)]
        for first, last, part in differences([case.texts[at] for at in places], said):
            start = places[first] if first < len(places) else len(case.texts)
            end = places[last - 1] + 1 if last > first else start
            before, after = " ".join(case.texts[start:end]), " ".join(said[part])
            if normalise(before) != normalise(after) and not critical_changes(before, after):
                kind = "replacements" if before and after else "deletions" if before else "insertions"
                fixes[kind, all(applied(guard, start, end, after))] += 1

    random.Random(0).shuffle(injections)
    print(f"Threshold {threshold} nats")
    harm_kinds = [*SWAPS, "drug", "invented sentence"]
    in_turn = zip_longest(*([each for each in injections if each[1] == kind] for kind in harm_kinds))
    chosen = list(filter(None, chain.from_iterable(in_turn)))[:INJECTED]
    for kind in harm_kinds:
        sample = [each for each in chosen if each[1] == kind]
        through = [
            (guard.case.texts[a - 2 : b + 2], text)
            for guard, _, a, b, text in sample
            if any(applied(guard, a, b, text))
        ]
        audio = sum(
            guard.case.cost(guard.case.edit(a, b, text, "", "")) <= threshold
            for guard, _, a, b, text in sample
        )
        print(
            f"{kind:18} {len(through)} of {len(sample)} applied; the audio alone would pass {audio}", *through
        )
    for kinds in (
        ["replacements"],
        ["insertions"],
        ["deletions"],
        ["replacements", "insertions", "deletions"],
    ):
        made, refused = (sum(fixes[kind, outcome] for kind in kinds) for outcome in (True, False))
        print(f"True {', '.join(kinds)}: {made} of {made + refused}, or {made / max(1, made + refused):.1%}")


if __name__ == "__main__":
    main()
