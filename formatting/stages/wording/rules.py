"""Applies the rules that a release learned from Crowd-R's edits."""

from formatting.english.tables import Phrases
from formatting.learning.model import Rule
from formatting.page import WORDS, Kind, Page, Token

MARKS = frozenset(".,:;?!")


def apply_rules(page: Page) -> None:
    rules = Phrases((" ".join(rule.before), rule) for rule in page.model.rules)
    edits, done = [], 0
    for index, word in enumerate(page.words):
        if word in rules.longest and index >= done and (found := rules.match(page.words, index)):
            rule, done = found
            edits.append((index, done, rewritten(page, page.tokens[index:done], rule)))
    page.splice(edits)


def rewritten(page: Page, old: list[Token], rule: Rule) -> list[Token]:
    kept = "".join(rule.after).lower()
    for token in old:
        if token.kind in WORDS and token.text.lower() not in kept:
            page.list_removed([token], "learned rule")
    first, last = min(token.first for token in old), max(token.last for token in old)
    new = [Token(text, Kind.MARK if text in MARKS else Kind.FIXED, first, last) for text in rule.after]
    new[0].glue = old[0].glue
    return new
