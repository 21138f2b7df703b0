"""Sets the tokens as text, and ties every part of it to the words that were said."""

from bisect import bisect_left

from formatting.english.tables import BLANK, word_set
from formatting.page import Kind, Note, Page, Token
from formatting.report import Flag, Insertion, Removal, Report, Span

CLOSING = word_set(". , : ; ? ! ) ” / - % ... +")
OPENING = frozenset({"(", "“", "/", "-"})
PLAIN = {"“": '"', "”": '"', "–": "-"}


def is_block(token: Token) -> bool:
    """A normal with headings or several lines stands on lines of its own."""
    return token.kind is Kind.NORMAL and ("\n" in token.text or token.text.partition(":")[0].isupper())


def separator(page: Page, previous: Token, token: Token) -> str:
    if previous.kind is Kind.BREAK or token.kind is Kind.BREAK:
        return ""
    if token.kind is Kind.ITEM:
        return (
            " " if previous.text == ":" and token.text == "1." and page.model.lists_follow_headings else "\n"
        )
    if token.kind is not Kind.MARK and (is_block(previous) or is_block(token)):
        return "\n"
    if (token.kind is Kind.MARK and token.text in CLOSING) or (
        previous.kind is Kind.MARK and previous.text in OPENING
    ):
        return ""
    ends_sentence = previous.kind is Kind.MARK and previous.text in (".", "?", "!")
    return " " * page.style.sentence_spaces if ends_sentence else token.glue if token.glue == "-" else " "


def render(page: Page) -> Report:
    parts, spans, inserted = list[str](), list[Span](), list[Insertion]()
    length, previous = 0, None
    last_word = max((at for at, token in enumerate(page.tokens) if token.kind is not Kind.BREAK), default=-1)
    for index, token in enumerate(page.tokens):
        text = PLAIN.get(token.text, token.text)
        is_spare_break = token.kind is Kind.BREAK and (
            not previous or previous.kind is Kind.BREAK or index > last_word
        )
        # The stop of "b.i.d." or of a normal serves for the sentence too.
        is_spare_stop = text == "." and previous is not None and previous.text.endswith((".", "?", "!"))
        if is_spare_break or is_spare_stop:
            spans.append(Span(length - bool(length), length, token.first, token.last))
            previous = token if is_spare_stop else previous
            continue
        gap = separator(page, previous, token) if previous else ""
        start, length, previous = length + len(gap), length + len(gap) + len(text), token
        parts += gap, text
        spans.append(Span(start, length, token.first, token.last))
        if token.kind is Kind.NORMAL:
            inserted.append(Insertion(token.value, start, length))
        elif text == BLANK:
            page.doubt([token], "blank", "A word could not be made out here.")
    places = Places(spans)
    flags = [
        Flag(doubt.kind, doubt.message, *places.of(doubt), doubt.first, doubt.last)
        for doubt in dict.fromkeys(page.doubts)
    ]
    removed = [
        Removal(
            " ".join(page.source[note.first : note.last + 1]),
            note.kind,
            places.of(note)[0],
            note.first,
            note.last,
        )
        for note in sorted(page.removals, key=lambda note: note.first)
    ]
    return Report(
        "".join(parts), page.fields, sorted(flags, key=lambda flag: flag.start), removed, spans, inserted
    )


class Places:
    """Finds source words in the report, wherever moves and the order of sections have put them."""

    def __init__(self, spans: list[Span]) -> None:
        self.spans = sorted(spans, key=lambda span: (span.last, span.start))
        self.lasts = [span.last for span in self.spans]

    def within(self, note: Note) -> list[Span]:
        nearby = self.spans[bisect_left(self.lasts, note.first) : bisect_left(self.lasts, note.last + 12)]
        return [span for span in nearby if span.first <= note.last]

    def of(self, note: Note) -> tuple[int, int]:
        if spans := self.within(note):
            return min(span.start for span in spans), max(span.end for span in spans)
        before = bisect_left(self.lasts, note.first)
        place = self.spans[before - 1].end if before else 0
        return place, place
