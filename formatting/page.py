"""The report in the making: tokens that remember their source words, and the ways a stage may change them."""

import re
from bisect import bisect_right
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from formatting.english.numbers import word_at
from formatting.learning.features import key_of
from formatting.learning.model import FormatterModel
from formatting.style import Style


class Kind(Enum):
    WORD = "word"  # Still as spoken, in lower case.
    NUMBER = "number"  # In digits, but may yet be spelled out.
    FIXED = "fixed"  # Written as it will stand.
    MARK = "mark"
    # Patterns see each of the rest as its value, whatever its text.
    DATE = "<date>"
    BREAK = "<break>"
    ITEM = "<item>"
    NORMAL = "<normal>"
    MOVE = "<move>"


PLAIN = (Kind.WORD, Kind.NUMBER, Kind.FIXED)
WORDS = (*PLAIN, Kind.DATE)
PLACEHOLDERS = (Kind.DATE, Kind.BREAK, Kind.ITEM, Kind.NORMAL, Kind.MOVE)
SENTENCE_ENDS = frozenset({"", ".", "?", "!", "<break>", "<item>", "<normal>"})
BOUNDARIES = SENTENCE_ENDS | {":"}
PAUSES = BOUNDARIES | {",", ";"}


@dataclass(slots=True)
class Token:
    text: str
    kind: Kind
    first: int
    last: int
    glue: str | None = None  # What joins it to the token before; None is a space that may yet change.
    value: str = ""  # A date in ISO form, a normal's name, or the section that a move names.
    heading: bool = False

    def beside(self, text: str, kind: Kind) -> "Token":
        """A mark or a break that nobody dictated, linked to this token's last word."""
        return Token(text, kind, self.last, self.last)


class Note(NamedTuple):
    """A doubt or a removal, over the source words that it concerns."""

    kind: str
    message: str
    first: int
    last: int


class Reading(NamedTuple):
    """How to write the words up to `end`."""

    text: str
    end: int
    kind: Kind = Kind.FIXED
    doubt: str = ""
    value: str = ""


Edit = tuple[int, int, list[Token]]  # The tokens that take the place of tokens[start:end].


@dataclass
class Page:
    source: list[str]
    tokens: list[Token]
    style: Style
    model: FormatterModel
    normals: Mapping[str, str]
    details: Mapping[str, str]
    fields: dict[str, str] = field(default_factory=dict)
    doubts: list[Note] = field(default_factory=list)
    removals: list[Note] = field(default_factory=list)
    words: list[str] = field(init=False)  # One for each token: what patterns and readers see.

    def __post_init__(self) -> None:
        self.put(self.tokens)

    def put(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.words = [token.kind.value if token.kind in PLACEHOLDERS else token.text for token in tokens]
        self._line = f" {' '.join(self.words)} "
        self._starts = list(accumulate((len(word) + 1 for word in self.words), initial=1))

    def word(self, index: int) -> str:
        return word_at(self.words, index)

    def keys(self) -> list[str]:
        """The tokens as the model sees them."""
        return [key_of(word) for word in self.words]

    def splice(self, edits: Iterable[Edit]) -> None:
        """Makes edits, given in order, in one pass, so that a stage's time stays linear in their number."""
        tokens: list[Token] = []
        done = -1
        for start, end, new in edits:
            tokens += self.tokens[max(done, 0) : start] + new
            done = max(done, end)
        if done >= 0:
            self.put(tokens + self.tokens[done:])

    def doubt(self, tokens: Sequence[Token], kind: str, message: str) -> None:
        self.doubts.append(Note(kind, message, tokens[0].first, tokens[-1].last))

    def remove(self, start: int, end: int, reason: str) -> Edit:
        """Lists the tokens as taken out, and gives the edit that takes them out."""
        self.list_removed(self.tokens[start:end], reason)
        return start, end, []

    def list_removed(self, tokens: Sequence[Token], reason: str) -> None:
        if tokens:
            self.removals.append(Note(reason, "", min(t.first for t in tokens), max(t.last for t in tokens)))

    def replace(self, start: int, end: int, text: str, kind: Kind = Kind.FIXED, value: str = "") -> Edit:
        """Gives the edit that writes `text` for the tokens. Nothing can come between its words later."""
        old = self.tokens[start:end]
        parts = [text] if kind in PLACEHOLDERS else re.split(r"( |-(?=[a-z]{2}))", text)
        pieces, glues = parts[::2], [old[0].glue, *parts[1::2]]
        whole = [(old[0].first, old[-1].last)] * len(pieces)
        sources = [(token.first, token.last) for token in old] if len(old) == len(pieces) else whole
        new = zip(pieces, sources, glues, strict=True)
        return start, end, [Token(piece, kind, *source, glue, value) for piece, source, glue in new]

    def find(self, pattern: str) -> Iterator["Found"]:
        """Matches whole words. A group named `it` narrows the tokens found, and the rest is only context."""
        for match in compiled(pattern).finditer(self._line):
            start, end = match.span("it") if "it" in match.re.groupindex else (match.start() + 1, match.end())
            yield Found(self, match, self.index(start), self.index(end - 1) + 1)

    def match(self, pattern: str, start: int) -> "Found | None":
        match = compiled(pattern).match(self._line, self._starts[start] - 1)
        return Found(self, match, start, self.index(match.end() - 1) + 1) if match else None

    def index(self, position: int) -> int:
        return bisect_right(self._starts, position) - 1

    def rewrite(self, pattern: str, write: "str | Callable[[Found], str | None]") -> None:
        """Writes each match by a template, or by a function that may decline with None."""
        texts = (
            (found, found.match.expand(write) if isinstance(write, str) else write(found))
            for found in self.find(pattern)
        )
        self.splice(self.replace(found.start, found.end, text) for found, text in texts if text)

    def scan(
        self, openers: Container[str], read: Callable[[int], Reading | None], doubts: str = "number"
    ) -> None:
        """Offers `read` each place where one of `openers` stands, and writes what it reads."""
        edits, done = [], 0
        for index, word in enumerate(self.words):
            if word in openers and index >= done and (reading := read(index)):
                done = reading.end
                edits.append(self.replace(index, done, reading.text, reading.kind, reading.value))
                if reading.doubt:
                    self.doubt(self.tokens[index:done], doubts, reading.doubt)
        self.splice(edits)


@dataclass
class Found:
    page: Page
    match: re.Match[str]
    start: int
    end: int

    def __getitem__(self, group: int | str) -> str:
        return self.match[group] or ""

    @property
    def tokens(self) -> list[Token]:
        return self.page.tokens[self.start : self.end]

    @property
    def text(self) -> str:
        return " ".join(self.page.words[self.start : self.end])

    def before(self, distance: int = 1) -> str:
        return self.page.word(self.start - distance)

    def after(self, distance: int = 1) -> str:
        return self.page.word(self.end + distance - 1)

    def near(self, pattern: str, reach: int = 6) -> bool:
        words = self.page.words[max(0, self.start - reach) : self.end + reach]
        return bool(re.search(pattern, " ".join(words)))

    def doubt(self, kind: str, message: str) -> None:
        self.page.doubt(self.tokens, kind, message)


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(f" (?:{pattern})(?= )")
