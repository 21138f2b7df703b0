"""Builds a formatter's model from a clinic's reports, and rules from the edits that Crowd-R keeps making."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from rapidfuzz.distance import Levenshtein

from formatting.english.numbers import ORDINALS, SCALES, VALUES
from formatting.english.opposites import reverses
from formatting.english.tables import BLANK, DRUG_NAMES, NEGATIONS, SIDES, UNIT_WORDS, word_set
from formatting.formatter import DEFAULT_STYLE, format_transcript
from formatting.learning.habits import learn_habits
from formatting.learning.model import FormatterModel, Rule
from formatting.stages.wording.rules import MARKS
from formatting.style import Style

Words = tuple[str, ...]
WORD = re.compile(r"(?:[A-Za-z]\.){2,}|(?:Dr|Mrs?|Ms)\.|[^\s.,:;?!]+(?:[.,:][^\s.,:;?!]+)*|[.,:;?!]")
CRITICAL = (
    NEGATIONS | SIDES | UNIT_WORDS | DRUG_NAMES | VALUES.keys() | ORDINALS.keys() | SCALES.keys()
    | word_set("once twice half daily nightly weekly monthly positive")
    | word_set("he she his her him male female man woman")
)  # fmt: skip
AMBIGUOUS = word_set("bid tid qid prn l r ms d/c hs od os ou")
DENYING = re.compile(r"(hyper|hypo|non|un|dis|a(?=febrile|sympt|traum|typ|nicter|bnorm)|i[nmr](?=[a-z]{5}))")
LEAST_REPORTS = 3
LEAST_AGREEMENT = 0.8
LONGEST_EDIT = 4
MOST_PAIRS = 300


def learn(
    reports: Iterable[str], pairs: Iterable[tuple[str, str]] = (), style: Style = DEFAULT_STYLE
) -> FormatterModel:
    """`pairs` are transcripts with the reports that Crowd-R made of them, oldest first."""
    model = learn_habits(reports)
    model.rules = learn_rules(model, list(pairs)[-MOST_PAIRS:], style)
    return model


def split_words(report: str) -> list[str]:
    return WORD.findall(report)


def learn_rules(model: FormatterModel, pairs: Sequence[tuple[str, str]], style: Style) -> list[Rule]:
    """Every fourth pair is held out, and a rule stays only if those reports then need no more editing."""

    def draft(transcript: str, rules: list[Rule]) -> list[str]:
        return split_words(format_transcript(transcript, style=style, model=replace(model, rules=rules)).text)

    if len(pairs) <= LEAST_REPORTS:
        return []
    drafts = [(transcript, draft(transcript, []), split_words(report)) for transcript, report in pairs]
    held_out = drafts[3::4]
    del drafts[3::4]
    rules: list[Rule] = []
    costs = [Levenshtein.distance(words, finished) for _, words, finished in held_out]
    for rule in propose([(words, finished) for _, words, finished in drafts]):
        trial = [
            Levenshtein.distance(draft(transcript, [*rules, rule]), finished)
            if " ".join(rule.before) in " ".join(words)
            else cost
            for (transcript, words, finished), cost in zip(held_out, costs, strict=True)
        ]
        if sum(trial) <= sum(costs):
            rules, costs = [*rules, rule], trial
    return rules


def propose(drafts: list[tuple[list[str], list[str]]]) -> list[Rule]:
    """Safe edits made in several reports, and nearly wherever they could be; each with the least context."""
    uses, reports = Counter[tuple[Words, Words]](), defaultdict[tuple[Words, Words], set[int]](set)
    for number, (words, finished) in enumerate(drafts):
        for edit in edits_between(words, finished):
            uses[edit] += 1
            reports[edit].add(number)
    text = "\n".join(f" {'  '.join(words)} " for words, _ in drafts)
    rules: list[Rule] = []
    for before, after in sorted(uses, key=lambda edit: (len(edit[0]), -uses[edit], edit)):
        count = len(reports[before, after])
        if count < LEAST_REPORTS or not is_safe(before, after):
            continue
        covered = any(f" {' '.join(rule.before)} " in f" {' '.join(before)} " for rule in rules)
        if not covered and uses[before, after] >= LEAST_AGREEMENT * text.count(f" {'  '.join(before)} "):
            rules.append(Rule(before, after, count))
    return rules


def edits_between(words: list[str], finished: list[str]) -> Iterator[tuple[Words, Words]]:
    """Each edit bare, and with a word of context on either side or on both."""
    blocks = Levenshtein.opcodes(words, finished).as_matching_blocks()
    done = made = 0
    for block in blocks:
        if (block.a > done or block.b > made) and max(block.a - done, block.b - made) <= LONGEST_EDIT:
            for left in range(1 + (done > 0)):
                for right in range(1 + (block.size > 0)):
                    before, after = (
                        words[done - left : block.a + right],
                        finished[made - left : block.b + right],
                    )
                    if before and after:
                        yield tuple(before), tuple(after)
        done, made = block.a + block.size, block.b + block.size


def is_safe(before: Words, after: Words) -> bool:
    """A rule may not change a critical word, move punctuation beside one, or fill a blank."""
    if (
        BLANK in before
        or any("[" in word for word in before)
        or critical_words(before) != critical_words(after)
    ):
        return False
    if reverses(*([word.lower() for word in side] for side in (before, after))):
        return False
    if [word for word in before if word in MARKS] == [word for word in after if word in MARKS]:
        return True
    is_anchored = before[0] == after[0] and before[-1].lower() == after[-1].lower()
    return is_anchored and not any(word in NEGATIONS or word[0].isdigit() for word in critical_words(before))


def critical_words(words: Words) -> list[str]:
    found = []
    for word in words:
        lower = word.lower()
        if re.search(r"\d|[a-z]\.[a-z]", lower) or lower in AMBIGUOUS:
            found.append(lower)
            continue
        for part in re.split("[-/]", lower):
            if part in CRITICAL:
                found.append(part)
            elif prefix := DENYING.match(part):
                found.append(prefix[0])
    return found
