"""Reads a transcript into tokens. Digits and punctuation that a worker typed are taken as meant."""

import re
from collections.abc import Iterator

from formatting.english.numbers import ORDINALS, VALUES
from formatting.english.tables import BLANK
from formatting.page import Kind, Token

ROLES = {"d": "Doctor", "p": "Patient"}
TURN = re.compile(
    r"^[ \t]*(D|P|[A-Z]\d?|Doctor|Patient|Nurse|Relative|Interpreter|Carer|Other|Speaker\d*):\s", re.M
)
PIECES = re.compile(
    r"(?P<fixed>_{2,}|\[[^\]]*\]|(?:[a-z]\.){2,}|\d+(?:[/:-]\d+)+[%+]?|\d+(?:st|nd|rd|th|[%+])|0\d+|[^\W\d_]+\d[\w-]*"
    r"|(?<![^(])[-−]\d+(?:\.\d+)?%?|\d+,\d\d?(?!\d)|\d'\d\d?”?)"
    r"|(?P<number>(?:\d{1,3}(?:,\d{3})+|\d{1,15})(?:\.\d+)?|(?<!\w)\.\d+)"
    r"|(?P<word>(?:dr|mrs?)\.|[^\W\d_]+(?:['\u0300-\u036f]+[^\W\d_]*)*)"
    r"|(?P<mark>[.,:;?!()/“”-])|(?P<other>[^\s.,:;?!()]+)"
)
INVISIBLE = re.compile(r"[\x00-\x1f\x7f\u200b\ufeff]")
KINDS = {
    "fixed": Kind.FIXED,
    "number": Kind.NUMBER,
    "word": Kind.WORD,
    "mark": Kind.MARK,
    "other": Kind.FIXED,
}


def has_turns(text: str) -> bool:
    return bool(TURN.match(text.lstrip("\ufeff\r\n")))


def read_tokens(text: str) -> list[Token]:
    """A line break is a space, but an empty line is a paragraph and a speaker's label opens a turn."""
    tokens: list[Token] = []
    index, consultation = 0, has_turns(text)
    for line in text.splitlines():
        words = line.split()
        if not words and tokens and tokens[-1].kind is not Kind.BREAK:
            tokens.append(tokens[-1].beside("\n", Kind.BREAK))
        if consultation and (turn := TURN.match(line.lstrip("\ufeff") + " ")):
            role = ROLES.get(turn[1].lower(), turn[1])
            tokens += Token("\n", Kind.BREAK, index, index), Token(f"{role}:", Kind.ITEM, index, index)
            index, words = index + 1, words[1:]
        for word in words:
            if word.isalpha():
                tokens.append(Token(word.lower(), Kind.WORD, index, index))
            else:
                tokens += split_word(word, index)
            index += 1
    return tokens


def split_word(typed: str, index: int) -> Iterator[Token]:
    typed = INVISIBLE.sub("", typed)
    word = re.sub('^"', "“", typed.lower().replace("’", "'")).replace('"', "”")
    if all(part in VALUES or part in ORDINALS for part in word.rstrip(".,").split("-")):
        word = word.replace("-", " ")
    glue = None
    for piece in PIECES.finditer(word):
        text, kind = piece[0], KINDS[piece.lastgroup or "other"]
        if text == "-" and 0 < piece.start() < len(word) - 1:
            glue = "-"
            continue
        if kind is Kind.NUMBER:
            text = "0" * text.startswith(".") + text.replace(",", "")
        elif kind is Kind.WORD:
            text = text.rstrip(".")
        elif text == word and text[0] != "_":
            text = typed
        yield Token(BLANK if text.startswith("__") else text, kind, index, index, glue)
        glue = None
