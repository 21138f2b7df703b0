"""Reduces a text to the words that were said, so that two ways of writing them compare equal."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from breame.data.spelling_constants import BRITISH_ENGLISH_SPELLINGS

from formatting.english.numbers import (
    OPENERS,
    ORDINALS,
    TENS,
    read_number,
    read_ordinal,
    word_at,
    write_ordinal,
)
from formatting.english.tables import any_of
from scoring import spellings
from scoring.dosage import is_number

# Stands for punctuation until numbers are read, so that "twenty. Five days" does not become 25.
PAUSE = ","


SPEAKER = re.compile(
    r"^[ \t]*(?:[dp]|doctor|patient|clinician|nurse|relative|interpreter|carer|other|speaker[ _]?\d+):",
    re.MULTILINE,
)
# Only what is known to be markup: any other words in brackets, "[no]" among them, count.
MARKUP = re.compile(
    r"</?(?:unsure|unin|inaudible\w*|unintelligible|unk|noise|sil)/?>|<\|[^|\s]*\|>"
    r"|[\[(](?:inaudible|unintelligible|crosstalk|laugh\w*|coughs|sighs|music|noise|silence|blank_audio)[\])]"
)
RAISED = re.compile("[¼-¾⅐-⅞]|[²³¹⁰⁴-⁹]+")
TYPOGRAPHY = {
    **dict.fromkeys([*range(0x300, 0x370), 0xAD, 0x200B, 0xFEFF]),
    **dict.fromkeys(map(ord, "‘’ʼ`"), "'"),
    **dict.fromkeys(map(ord, "‐–−"), "-"),
    ord("⁄"): "/",
}
PIECE = re.compile(
    rf"""(?P<no>\b(?:n?uh-uh|mm-mm)\b(?!-))
    |(?P<number>(?:\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d+)(?:\.\d+|:00(?!\d)|(?:st|nd|rd|th|(?<=0)'?s)\b)?|(?<!\.)\.\d+)
    |(?P<initials>(?:[a-z]\.)+[a-z]\b\.?)
    |(?P<word>[^\W\d_]+(?:'[^\W\d_]+){{0,3}})
    |(?P<minus>(?<![\w%-])-(?=\.?\d))
    |(?P<slash>/)
    |(?P<symbol>{any_of(spellings.SYMBOLS)})
    |(?P<pause>[.,;:?!])""",
    re.VERBOSE,
)
RANGE = re.compile(r"(?<![\w.-])(\d*\.\d+|\d+)-(\d*\.\d+|\d+)(?![\d-])")
BRITISH_STEM = re.compile(any_of(spellings.BRITISH_STEMS))
BRITISH_OPENING = re.compile(rf"(?<![a-np-z])(?={any_of(spellings.BRITISH_OPENINGS)})o")
LETTERS = re.compile(r"(?<= )[a-z](?: [a-z])+(?= )")
ACRONYM = re.compile(
    rf"{any_of(' '.join(acronym) for acronym in spellings.ACRONYMS)}|[b-hj-z](?: [a-z])* [b-hj-z]"
)
PHRASE = re.compile(rf" ({any_of(spellings.PHRASES)})(?= )")
COMMAND = re.compile(rf" (?:{any_of(spellings.COMMANDS)}|number(?= \d))(?= )")
PER = re.compile(r"(?<![a-z])(?:[mnkμ]?g|mcg|m?l|meq|mmol|units?|iu|beats|breaths|cc)$")
# Each pattern is tried only where its cue is found, which is far quicker.
NUMBER_PHRASES = [
    (" half ", re.compile(r" (\d+) and (?:a|1) half(?= )"), r" \1.5"),
    (" 1 over 2 ", re.compile(r" (\d+) 1 over 2(?= )(?! over)"), r" \1.5"),
    (" 1 over 2 ", re.compile(r" 1 over 2(?= )(?! over)"), " half"),
    (" half ", re.compile(r" (?:a|1) half(?= )"), " half"),
    ("m ", re.compile(r" (1?\d) ([0-5]\d) (?=[ap]m )"), r" \1\2 "),
    (" out of ", re.compile(r"(?<=\d) out of (?=\d)"), " over "),
]
DECADES = {f"{word[:-1]}ies": f"{value}s" for value, word in TENS.items()}
NUMBER_WORDS = OPENERS | ORDINALS.keys()


def normalise(text: str, *, commands: bool = True) -> list[str]:
    """Lower-case American words with numbers in digits, and no punctuation, hesitations or speaker labels.

    Different numbers stay different, and every negation stays. With `commands=False`, spoken punctuation and
    layout ("period", "new paragraph") are left out, to be fair to engines that obey them.
    """
    if not text.isascii():
        # Set apart first, or "2½" would unfold to 21/2 and "10³" to 103.
        text = unicodedata.normalize("NFKD", RAISED.sub(r" \g<0>", text)).translate(TYPOGRAPHY)
    text = MARKUP.sub(" ", SPEAKER.sub(PAUSE, text.lower()))
    line = LETTERS.sub(_join_letters, f" {' '.join(filter(None, map(_respell, text.split())))} ")
    line = f" {' '.join(_write_numbers(line.split()))} "
    line = PHRASE.sub(lambda match: f" {spellings.PHRASES[match[1]]}", line)
    for cue, pattern, replacement in NUMBER_PHRASES:
        if cue in line:
            line = pattern.sub(replacement, line)
    return (line if commands else COMMAND.sub("", line)).split()


@lru_cache(maxsize=2**16)
def _respell(chunk: str) -> str:
    """All that can be settled from what stands between two spaces, which is why it can be remembered."""
    chunk = RANGE.sub(lambda to: f"{to[1]} to {to[2]}" if float(to[1]) < float(to[2]) else to[0], chunk)
    return " ".join(filter(None, map(_respell_piece, PIECE.finditer(chunk))))


def _respell_piece(piece: re.Match[str]) -> str:
    text = piece[0]
    match piece.lastgroup:
        case "word" | "initials":
            return _respell_word(text.replace(".", ""))
        case "number":
            return "0" * text.startswith(".") + re.sub(r"[,']|:00|^0(?=\d(?![\d.]))", "", text)
        case "symbol":
            return spellings.SYMBOLS[text]
        case "slash":
            before = piece.string[max(0, piece.start() - 9) : piece.start()]
            if is_number(before[-1:]) and is_number(piece.string[piece.end() : piece.end() + 1]):
                return "over"
            return "per" if PER.search(before) else ""
        case kind:
            return {"no": "uhuh", "minus": "minus"}.get(kind or "", PAUSE)


def _respell_word(word: str) -> str:
    if word in spellings.HESITATIONS:
        return ""
    if word not in spellings.WORDS:
        for ending, full in spellings.CONTRACTIONS.items():
            if word.endswith(ending):
                return f"{_respell_word(word.removesuffix(ending))} {full}"
        word = word.replace("'", "")
        word = BRITISH_ENGLISH_SPELLINGS.get(word, word)
        word = BRITISH_STEM.sub(lambda stem: spellings.BRITISH_STEMS[stem[0]], BRITISH_OPENING.sub("", word))
    if word.startswith("non") and len(word) > 6 and word not in ("nonetheless", "nonsense"):
        return f"non {word[3:]}"
    return spellings.WORDS.get(word) or DECADES.get(word, word)


def _join_letters(run: re.Match[str]) -> str:
    return ACRONYM.sub(lambda letters: _respell_word(letters[0].replace(" ", "")), run[0])


def _write_numbers(words: list[str]) -> Iterator[str]:
    """Writes numbers as digits, and then settles the short forms that are units only after one."""
    last, free = "", 0
    for index, word in enumerate(words):
        if index < free:
            continue
        if word in NUMBER_WORDS:
            word, free = _read_number(words, index)
        elif word in spellings.UNITS_AFTER_NUMBERS and (is_number(last) or last == "per"):
            word = spellings.UNITS_AFTER_NUMBERS[word]
        last = word
        if word != PAUSE and word != "mm":
            yield word


def _read_number(words: list[str], start: int) -> tuple[str, int]:
    if ordinal := read_ordinal(words, start):
        return write_ordinal(ordinal[0]), ordinal[1]
    number = read_number(words, start)
    if number and number.short and word_at(words, number.end + 1) in ("tablets", "capsules", "pills"):
        # "Two twenty milligram tablets" must not pass for 220 mg.
        number = read_number(words[start : start + 1], 0)
        return number.digits if number else words[start], start + 1
    if number:
        return number.written, number.end
    return words[start], start + 1
