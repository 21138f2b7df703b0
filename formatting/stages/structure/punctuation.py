"""Puts in the punctuation that the author left out."""

from collections.abc import Iterator

from formatting.english.tables import LEADING_WORDS, NEGATIONS, UNIT_WORDS, any_of, words_of
from formatting.learning.features import EDGE
from formatting.page import SENTENCE_ENDS, WORDS, Edit, Kind, Page, Token

LONGEST_SENTENCE = 70  # A longer stretch with no dictated stop is punctuated as if there were none at all.
THRESHOLD = 0.38
ASKING = any_of(words_of("be", "auxiliary") - {"had", "should"})
QUESTION = (
    rf"(?:(?:what|when|where|why|how(?: long| often)?) {ASKING}|{ASKING} (?:you|he|she|they|we|i|there|it))"
    r"(?: [^\s.?<]+){0,30} \."
)
NEVER_LAST = LEADING_WORDS | NEGATIONS - {"none", "negative", "absent"} | {"number"}


def unpunctuated(page: Page) -> Iterator[int]:
    """The tokens of every stretch in which the author dictated no stops."""
    stops = [index for index, word in enumerate(page.words) if word in (".", "?", "!")]
    for start, end in zip([-1, *stops], [*stops, len(page.words)], strict=True):
        commas = page.words[start + 1 : end].count(",")
        trails = end == len(page.words) and (not stops or end - start > 25)
        if trails or (end - start) / (commas / 2 + 1) > (LONGEST_SENTENCE if len(stops) > 1 else 30):
            yield from range(start + 1, end)


def punctuate(page: Page) -> None:
    guessed = set(unpunctuated(page))
    # An abbreviation's own stop may also be the sentence's.
    dotted = {at for at, word in enumerate(page.words) if word.endswith((".d.", ".n.", ".m.", "h.", ".o."))}
    if not guessed and not dotted:
        return
    places = [
        index for index, token in enumerate(page.tokens) if token.kind in WORDS or token.kind is Kind.ITEM
    ]
    keys = page.keys()
    chances = page.model.gaps([*(keys[index] for index in places), EDGE])
    edits: list[Edit] = []
    for index, chance in zip(places, chances.tolist(), strict=False):
        token, following = page.tokens[index], page.tokens[index + 1 : index + 2]
        if token.kind is Kind.ITEM or not following or not may_part(token, following[0]):
            continue
        gap = choose(chance, may_head=chance[-1] > 0.1 and ends_heading(page, index))
        if following[0].kind not in WORDS:
            gap = gap if gap == ":" and index in guessed else ""
        elif index not in guessed:
            ends = index in dotted and chance[2] + chance[3] > 0.6
            gap = "." if ends else ""
        if gap:
            marks = [token.beside(gap.replace("¶", "."), Kind.MARK), token.beside("\n", Kind.BREAK)]
            edits.append((index + 1, index + 1, marks[: 1 + (gap == "¶")]))
    page.splice(edits)


def may_part(token: Token, following: Token) -> bool:
    """Nothing may part a negation from what it denies, or a number from its unit."""
    is_amount = token.text[:1].isdigit() and following.text in UNIT_WORDS
    return (
        following.glue is None
        and following.kind is not Kind.MARK
        and token.text not in NEVER_LAST
        and not is_amount
    )


def choose(chance: list[float], may_head: bool) -> str:
    nothing, comma, stop, paragraph, colon = chance
    if not may_head:
        stop, colon = stop + colon, 0
    best, gap = max((comma, ","), (stop + paragraph, "¶" if paragraph > stop else "."), (colon, ":"))
    return gap if best > min(THRESHOLD, nothing) else ""


def ends_heading(page: Page, index: int) -> bool:
    names = (" ".join(page.words[start : index + 1]).lower() for start in range(max(index - 5, 0), index + 1))
    return any(name in page.model.heading_levels.values for name in names)


def close_sentences(page: Page) -> None:
    """Ends the last sentence, each item of a list, and every paragraph where stops were not dictated."""
    stops = sum(
        page.source[token.first].lower() in ("period", "full") for token in page.tokens if token.text == "."
    )
    edits: list[Edit] = []
    for index, token in enumerate(page.tokens):
        following = page.word(index + 1)
        ends = following in ("", "<item>", "<normal>") or (
            following == "<break>" and (not stops or page.word(index + 2) == "<item>")
        )
        if ends and (token.kind in WORDS or token.text in (")", "%")) and not token.heading:
            edits.append((index + 1, index + 1, [token.beside(".", Kind.MARK)]))
    page.splice(edits)


def mark_questions(page: Page) -> None:
    """A stop that nobody dictated becomes a question mark after "do you" or "when was"."""
    for found in page.find(QUESTION):
        stop, before = found.tokens[-1], found.tokens[-2]
        if found.before() in SENTENCE_ENDS and stop.first == before.last:
            stop.text = "?"
    page.put(page.tokens)
