"""Learns from written reports how a clinic punctuates, capitalises, hyphenates and heads them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from formatting.english.tables import COMMANDS, DATA, DRUGS, FINITE_VERBS, FUNCTION_WORDS, MONTHS
from formatting.learning.classifier import fit
from formatting.learning.features import EDGE, gap_features, key_of
from formatting.learning.model import (
    GAPS,
    HABITS,
    FormatterModel,
    Tally,
    habit_inputs,
    heading_prior,
)

PIECES = re.compile(
    rf"(?:{'|'.join(MONTHS)}) \d\d?\b(?:, \d{{4}})?|\d\d?/\d\d?/\d{{2,4}}|(?:Dr|Mrs?|Ms|St|etc|vs)\.|"
    r"(?:[a-z]\.){2,}|q\.\d[\d-]*(?:h\.)?|#?\d+(?:[.,:/+-]\d+)*[%+]?(?!\w)|\w+(?:'\w+|-[A-Z]?\d+)*|(?<=\w)-(?=\w)|[.,:;?!]"
)
ITEM = re.compile(r"(?:^|(?<=: )|(?<=\D,))\d\d?[.)] ")
HEADING = re.compile(r"(?:^|(?<=[.:] ))([A-Z][A-Za-z/-]*(?: [A-Za-z/-]+){0,5}):")
MARKS = {",": ",", ".": ".", ":": ":", ";": ".", "?": ".", "!": "."}
COMMAND_WORDS = {mark: COMMANDS[mark][0] for mark in (".", ":")}
# Generic drugs take no capital, and OS for the cervix's os would name the left eye.
ALWAYS_PLAIN = {name for name in DRUGS if name.islower()} | {"os"}
RATES = {"capital": 0.06, "hyphen": 0.15, "digits": 0.05}
MOST_WORDS = 2_000_000  # More adds time and memory, and next to no accuracy.


@dataclass
class Sample:
    """All the reports as one stream of keys, and what was written at each place in it."""

    keys: list[str] = field(default_factory=list)
    choices: dict[str, dict[int, bool]] = field(default_factory=lambda: {habit: {} for habit in HABITS})
    words: list[str] = field(default_factory=list)  # The keys without the marks.
    gaps: list[int] = field(default_factory=list)  # After each of those.
    openers: list[str] = field(default_factory=list)  # Keys with a capital that only opens a sentence.
    forms: Counter[str] = field(default_factory=Counter)
    headings: Counter[tuple[str, str]] = field(default_factory=Counter)

    def add_report(self, report: str) -> None:
        for line in filter(None, map(str.strip, report.replace("’", "'").splitlines())):
            self.add_line(" ".join(line.split()))
        self.words.append(EDGE)
        self.gaps.append(0)

    def add_headings(self, line: str) -> None:
        previous_end = -2
        for heading in HEADING.finditer(line):
            if not FINITE_VERBS.intersection(heading[1].lower().split()):
                place = {0: "line", previous_end + 1: "nested"}.get(heading.start(), "inline")
                self.headings[heading[1], place] += 1
                previous_end = heading.end()

    def add_line(self, line: str) -> None:
        if ":" in line:
            self.add_headings(line)
        pieces = PIECES.findall(ITEM.sub(" _item_ ", line))
        keys, words, gaps = self.keys, self.words, self.gaps
        capital, hyphen, digits = (self.choices[habit] for habit in HABITS)
        for before, piece, after in zip([".", *pieces], pieces, [*pieces[1:], "."], strict=False):
            if piece in MARKS:
                keys.append(piece)
                if gaps and not gaps[-1]:
                    gaps[-1] = GAPS.index(MARKS[piece])
            elif piece != "-":
                key, row = written_key(piece), len(keys)
                opens = before in (".", ":", "?", "!", "_item_")
                if before[-1] == "." and "." in before[:-1] and piece.istitle() and key in FUNCTION_WORDS:
                    opens, gaps[-1] = True, GAPS.index(".")  # An abbreviation's stop also ended the sentence.
                keys.append(key)
                words.append(key)
                gaps.append(0)
                if after not in MARKS:
                    hyphen[row] = after == "-"
                if key in ("<small>", "one"):
                    if not opens:
                        digits[row] = piece.isdigit()
                elif piece == key:
                    capital[row] = False
                elif (
                    key == piece.lower()
                    and key.replace("'", "").isalpha()
                    and shows_case(before, piece, after, opens)
                ):
                    capital[row] = True
                    self.forms[piece] += 1
                elif piece.istitle():
                    self.openers.append(key)
        keys.append("<break>")
        if pieces and gaps and GAPS[gaps[-1]] != ":":
            gaps[-1] = GAPS.index("¶")


@cache
def written_key(piece: str) -> str:
    if piece == "_item_":
        return "<item>"
    return "<date>" if " " in piece or piece.count("/") == 2 else key_of(piece)


def shows_case(before: str, piece: str, after: str, opens: bool) -> bool:
    """Capitals that open a sentence, or stand in a heading or a shouted phrase, say nothing of the word."""
    if piece[1:].islower() or len(piece) == 1:
        return not opens and after != ":"
    shouted = any(word.isupper() and len(word) > 3 for word in (before, after)) or (opens and len(piece) > 5)
    return not piece.isupper() or not (shouted or after == ":" or (opens and after.isupper()))


def learn_habits(reports: Iterable[str]) -> FormatterModel:
    """Punctuation is learned from the sample reports too, which a clinic with few of its own needs."""
    sample, model, lists = Sample(), FormatterModel(), Counter[str]()
    for report in reports:
        if len(sample.words) < MOST_WORDS:
            sample.add_report(report)
            lists.update(re.findall(r":[ ,]*(\n?)\s*1[.)] ", report))
    model.lists_follow_headings = lists[""] > lists["\n"]
    model.forms = {form.lower(): form for form, _ in reversed(sample.forms.most_common())}
    model.forms = {word: form for word, form in model.forms.items() if word not in ALWAYS_PLAIN}
    model.headings = usual_headings(sample.headings)
    model.commands = tally_commands(sample.keys)
    for habit in HABITS:
        learn_habit(model, habit, sample)
    text = (DATA / "sample-reports.txt").read_text(encoding="utf-8")
    for report in text.partition("\n")[2].split("\n\n"):
        sample.add_report(report)
    features = gap_features(sample.words, model.heading_levels)
    prior = heading_prior(sample.words, model.heading_levels)
    small = len(sample.words) < 100_000
    model.weights["gap"] = fit(
        features, np.array(sample.gaps), prior, rate=0.15 if small else 0.08, epochs=5 if small else 2
    )
    written_key.cache_clear()
    return model


@cache
def default_model() -> FormatterModel:
    return learn_habits([])


def learn_habit(model: FormatterModel, habit: str, sample: Sample) -> None:
    keys, choices = sample.keys, sample.choices[habit]
    if habit == "capital":
        varying = {key for key in set(keys) if model.form(key) != key}
        choices = {row: yes for row, yes in choices.items() if keys[row] in varying}
        counts = Counter((keys[row], yes) for row, yes in choices.items())
        # "None" opening a sentence is a use of the plain word, against which "NONE" must be weighed.
        counts.update((key, False) for key in sample.openers if model.form(key) != key.capitalize())
        model.capitals = {key: (counts[key, True], counts[key, False]) for key in sorted(varying)}
    features, prior = habit_inputs(habit, keys, list(choices), model.capitals)
    labels = np.fromiter(choices.values(), dtype=np.intp)
    model.weights[habit] = fit(features, labels, prior, rate=RATES[habit], epochs=2)


def usual_headings(counts: Counter[tuple[str, str]]) -> dict[str, dict[str, str]]:
    headings: dict[str, dict[str, str]] = defaultdict(dict)
    totals = Counter[str]()
    for (written, place), count in counts.most_common():
        name = " ".join(re.findall("[a-z]+", written.lower()))
        headings[name].setdefault(place, written)
        totals[name] += count
    return {name: forms for name, forms in headings.items() if totals[name] > 1}


def tally_commands(keys: list[str]) -> dict[str, Tally]:
    """For each neighbour of the words "period" and "colon", counts the word and the mark."""
    counts = Counter[tuple[str, bool]]()
    for before, key, after in zip(keys, keys[1:], keys[2:], strict=False):
        if key in COMMAND_WORDS or key in ("period", "colon"):
            word = COMMAND_WORDS.get(key, key)
            counts.update([(f"{before} {word}", key == word), (f"{word} {after}", key == word)])
    return {pair: (count, counts[pair, False]) for (pair, is_word), count in counts.items() if is_word}
