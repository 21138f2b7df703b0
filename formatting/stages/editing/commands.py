"""Spoken punctuation and layout, told from the ordinary words by their neighbours."""

from collections import defaultdict
from math import log

from formatting.english.lexicon import BEFORE_THE_LETTER_A, TITLES
from formatting.english.numbers import VALUES
from formatting.english.tables import COMMANDS, HEADINGS, Phrases, read_table, word_set
from formatting.page import PAUSES, Edit, Kind, Page, Token

SPOKEN = Phrases((spoken, mark) for mark, forms in COMMANDS.items() for spoken in forms)
WRITTEN = {
    "paragraph": ("\n", Kind.BREAK),
    "line": ("\n", Kind.BREAK),
    "item": ("", Kind.ITEM),
    "bullet": ("-", Kind.ITEM),
    "end": ("\n", Kind.BREAK),
}
NAMED_BY_A_LETTER = BEFORE_THE_LETTER_A | TITLES.keys() | word_set("type plan class zone part specimen room")
BOWEL = word_set("colonoscopy colonoscope cecum caecum sigmoid flexure diverticulosis")
LONGEST_CONTEXT = 3
WEIGHTS: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
for command, side, weight, *neighbours in read_table("command-contexts.tsv"):
    WEIGHTS[command, side] |= dict.fromkeys(neighbours[0].split(", ") if neighbours else [""], float(weight))


def read_commands(page: Page) -> None:
    words, edits = page.words, list[Edit]()
    marks = sum(word in ("period", "comma", "stop") for word in words)
    punctuates = marks * 60 > len(words) and (marks > 1 or words[-1] in ("period", "stop"))
    done, opening = 0, 0  # Where the last command ended, and where the clause in hand began.
    for index, word in enumerate(words):
        if index < done or word not in SPOKEN.longest or not (found := SPOKEN.match(words, index)):
            continue
        mark, end = found
        before = ["<start>", *words[max(opening, index - LONGEST_CONTEXT - 2) : index]]
        if ordinary_odds(page, before, index, end, punctuates) <= 0:
            edits.append(page.replace(index, end, *WRITTEN.get(mark, (mark, Kind.MARK))))
            done = end
            opening = end if mark in PAUSES or mark in WRITTEN else opening
    page.splice(edits)
    page.splice(drop_doubled_marks(page))


def ordinary_odds(page: Page, before: list[str], start: int, end: int, punctuates: bool) -> float:
    """Log odds that the words at start:end are meant as words."""
    words = page.words
    command = words[end - 1] if words[start:end] != ["next", "bullet"] else "point"
    if (command, "base") not in WEIGHTS:
        return -1
    left, right = left_weight(command, before), right_weight(command, words[end : end + 2])
    odds = WEIGHTS[command, "base"][""] + left + right
    if command not in ("period", "colon"):
        return odds
    pairs = (f"{before[-1]} {command}", f"{command} {page.word(end)}")
    for as_word, as_mark in filter(None, map(page.model.commands.get, pairs)):
        odds += min(max(log(as_word / (as_mark + 1)), 0), 3.5)
    odds += 0 if punctuates else 2
    if command == "colon" and before[-1] in ("left", "right"):
        odds += 3 * (not BOWEL.isdisjoint(words[max(start - 40, 0) : end + 40]))
    names = [" ".join(before[at:]) for at in range(1, len(before))]
    if command == "colon" and HEADINGS.keys() & (names[:1] if punctuates else names):
        if not punctuates and right >= 3:
            return odds
        if page.word(end) in ("cancer", "polyp", "polyps"):
            page.doubt(
                page.tokens[start:end], "command", '"colon" was taken as the mark. It may be the word.'
            )
        return -1
    return odds


def left_weight(command: str, before: list[str]) -> float:
    if before[-1] == "a" and (
        len(before[-2]) == 1 or before[-2] in NAMED_BY_A_LETTER or before[-2] in VALUES
    ):
        return 0
    shapes = " ".join("<number>" if word in VALUES else word for word in before)
    shapes = shapes.replace("<number> to <number>", "<number>").replace("<number> <number>", "<number>")
    weights, context = WEIGHTS.get((command, "before"), {}), shapes.split()
    return next((weights[key] for at in range(len(context)) if (key := " ".join(context[at:])) in weights), 0)


def right_weight(command: str, after: list[str]) -> float:
    following = SPOKEN.match(after, 0)
    is_mark = following is not None and following[0] in (".", ",", ";", "?", ")")
    weights = WEIGHTS.get((command, "after"), {})
    keys = ("<mark>",) if is_mark else (" ".join(after), after[0]) if after else ("<end>",)
    return next((weights[key] for key in keys if key in weights), 0)


def drop_doubled_marks(page: Page) -> list[Edit]:
    """A comma or a stop needs words before it."""
    return [
        page.remove(index, index + 1, "doubled punctuation")
        for index, word in enumerate(page.words)
        if word in (".", ",") and page.word(index - 1) in PAUSES - {",", "<normal>"} | {word}
    ]


def read_case_commands(page: Page) -> None:
    """ "All caps" and "capital" act on the next word; "all caps on" lasts until "all caps off"."""
    pattern = r"((?:all )?caps on) ((?:\S+ ){1,40}?)(?:all )?caps off|(all caps|in caps|capitalize) ([a-z']+)"
    edits = []
    for found in page.find(pattern):
        first = found.start + len((found[1] or found[3]).split())
        last = first + len((found[2] or found[4]).split())
        page.list_removed(page.tokens[found.start : first], "command")
        page.list_removed(page.tokens[last : found.end], "command")
        change = str.capitalize if found[3] == "capitalize" else str.upper
        kept = [
            Token(change(token.text), Kind.FIXED, token.first, token.last)
            if token.kind is Kind.WORD
            else token
            for token in page.tokens[first:last]
        ]
        edits.append((found.start, found.end, kept))
    page.splice(edits)
