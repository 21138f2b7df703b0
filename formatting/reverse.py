"""Report to transcript: the words that a clinician might have said, as language-model text."""

import re
import unicodedata
from collections.abc import Callable
from random import Random

from formatting.english.numbers import ROMAN, say_cardinal, say_digits, say_ordinal, say_short
from formatting.english.tables import COMMANDS, MONTHS, UNITS

WRITTEN_UNITS = {
    name: unit for unit in reversed(UNITS) for name in (unit.written, *unit.aliases) if " " not in name
}
UNIT = "|".join(sorted(map(re.escape, WRITTEN_UNITS), key=len, reverse=True))
NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?"
TITLES = {
    "Dr": "doctor", "Drs": "doctors", "Mr": "mister", "Mrs": "missus", "Ms": "miss", "St": "saint",
    "Prof": "professor", "Jr": "junior", "vs": "versus", "etc": "et cetera", "approx": "approximately",
}  # fmt: skip
SHORTHAND = {
    "y/o": "year old", "s/p": "status post", "w/o": "without", "h/o": "history of", "c/o": "complains of",
    "r/o": "rule out", "and/or": "and or",
}  # fmt: skip
NUMBERED_IN_ROMAN = "(?i:stage|grade|class|type|phase|level|factor|nerves?|tanner|CN)"
SYMBOLS = {
    "%": "percent", "+": "plus", "&": "and", "=": "equals", "<": "less than", ">": "greater than", "@": "at",
    "°": "degrees", "±": "plus or minus", "≤": "less than or equal to", "≥": "greater than or equal to",
    "~": "about", "×": "by", "½": "one half", "¼": "one quarter", "¾": "three quarters", "−": "minus",
}  # fmt: skip
FRACTIONS = {
    "1/2": "a half",
    "1/4": "a quarter",
    "3/4": "three quarters",
    "1/3": "a third",
    "2/3": "two thirds",
}
Match = re.Match[str]


class Voice:
    """Says the parts of one report. Each choice between variants is drawn from the seed."""

    def __init__(self, seed: int, punctuation: bool) -> None:
        self.random = Random(seed).random
        self.punctuation = punctuation
        # Habits hold for a whole dictation: nobody alternates between "period" and "full stop".
        self.stop = COMMANDS["."][self.random() < 0.03]
        self.next_number = self.random() < 0.08

    def pick(self, *options: tuple[float, str]) -> str:
        draw = self.random()
        for share, words in options:
            if (draw := draw - share) < 0:
                return words
        return options[-1][1]

    def command(self, mark: str) -> str:
        if not self.punctuation:
            return ""
        return self.stop if mark == "." else COMMANDS[mark][0]

    def number(self, written: str, short: float = 0.12) -> str:
        whole, _, decimals = written.replace(",", "").partition(".")
        if decimals:
            head = (
                self.number(written.partition(".")[0], short)
                if whole.strip("0")
                else self.pick((0.75, "zero"), (0.25, ""))
            )
            return f"{head} point {say_digits(decimals, 'oh' if self.random() < 0.1 else 'zero')}"
        if len(whole) > 12 or (len(whole) > 1 and whole[0] == "0") or (len(whole) > 5 and "," not in written):
            return say_digits(whole)
        value = int(whole)
        if value < 100:
            return say_cardinal(value)
        if written == whole and 1900 < value < 2100 and short:
            return (
                say_short(value)
                if self.random() < (0.15 if 2000 <= value < 2010 else 0.9)
                else say_cardinal(value)
            )
        if (value < 1000 or (value < 10000 and value % 100 == 0)) and self.random() < short:
            return say_short(value)
        return say_cardinal(value, " and " if self.random() < 0.06 else " ")

    def amount(self, match: Match) -> str:
        amount, units = match[1], match[2].split("/")
        singular = amount == "1" or "-" in match[0]
        # A short form before a unit can be heard as a count and a strength, so the amount is said in full.
        spoken = [self.number(amount, short=0), WRITTEN_UNITS[units[0]].spoken[singular]]
        return " ".join(spoken + [f"per {WRITTEN_UNITS[unit].spoken[1]}" for unit in units[1:]])

    def item(self, match: Match) -> str:
        lead = "" if match[0][0] == "\n" else self.command(match[0][0])
        if self.next_number and self.punctuation and match[1] != "1":
            return f"{lead} {self.command('item')}"
        return f"{lead} number {say_cardinal(int(match[1]))}"

    def paragraph(self, match: Match) -> str:
        if match[1]:
            return self.command("bullet")
        return self.command("paragraph" if self.random() < 0.95 else "line") if match.start() else ""

    def numeric_date(self, match: Match) -> str:
        first, second, year = int(match[1]), int(match[2]), match[3]
        spoken_year = self.number(year) if year[0] != "0" else say_digits(year, "oh")
        if 0 < first <= 12 and 0 < second <= 31 and self.random() < 0.6:
            return f"{MONTHS[first - 1]} {say_ordinal(second)} {spoken_year}"
        return self.pick((0.6, " "), (0.4, " slash ")).join(
            [say_cardinal(first), say_cardinal(second), spoken_year]
        )

    def time(self, match: Match) -> str:
        hour, minute = int(match[1]), int(match[2])
        if minute:
            lead = "oh" if match[1][0] == "0" and not match[3] else ""
            return f"{lead} {say_cardinal(hour)} {'oh ' * (minute < 10)}{say_cardinal(minute)}"
        return say_cardinal(hour) + ("" if match[3] else " hundred" if hour > 12 else " o'clock")

    def fraction(self, match: Match) -> str:
        top, plus, bottom = match.groups()
        if match[0] in ("1/2", "1/3", "2/3"):
            return {"1/2": "one half", "1/3": "one third", "2/3": "two thirds"}[match[0]]
        is_score = bottom in ("4", "5", "6", "10", "30") and float(top) <= float(bottom)
        link = "out of" if is_score and self.random() < 0.5 else "over"
        return f"{self.number(top, 0.95)} {'plus' * bool(plus)} {link} {self.number(bottom, 0.95)}"

    def interval(self, match: Match) -> str:
        hours = " to ".join(self.number(number) for number in match.groups() if number)
        return f"q {hours} {self.pick((0.6, 'hours'), (0.4, 'h'))}"

    def mark(self, match: Match) -> str:
        if match[0] == '"':
            opens = not match.string[match.start() - 1 : match.start()].strip(" \n(")
            return self.command("“" if opens else "”")
        return self.command(match[0])


def say_roman(voice: Voice, match: Match) -> str:
    return re.sub(
        r"\b[IVX]+(?=[ABCabc]?\b)",
        lambda numeral: f" {roman_words(numeral[0])} ",
        match[0].replace("-", " through "),
    )


def roman_words(numeral: str) -> str:
    return say_cardinal(ROMAN.index(numeral) + 1) if numeral in ROMAN else numeral


Rule = tuple[str, Callable[[Voice, Match], str]]
# In each list the first rule that matches at a place wins.
NUMBER_RULES: list[Rule] = [
    (r"(\d\d?)[/-](\d\d?)[/-](\d{4}|\d\d)\b(?![/-])", Voice.numeric_date),
    (r"(?!1:[1-4]0(?! ?[aApP]\.?[mM]))([012]?\d):([0-5]\d)\b(?![,:]\d)(?=( ?[aApP]\.?[mM]\b)?)", Voice.time),
    (r"(\d+):(?=\d)", lambda voice, m: f"{voice.number(m[1])} to"),
    (r"(\d+)[ -](1/2|1/4|3/4|1/3|2/3)\b", lambda voice, m: f"{voice.number(m[1])} and {FRACTIONS[m[2]]}"),
    (r"(\d+(?:\.\d+)?)(\+?)/(\d+(?:\.\d+)?)", Voice.fraction),
    (
        r"(\d\d?)-[0O]\b(?!\.\d)",
        lambda voice, m: f"{voice.number(m[1])} {voice.pick((0.8, 'oh'), (0.2, 'zero'))}",
    ),
    (r"(\d{1,3})(?:st|nd|rd|th)\b", lambda _, m: say_ordinal(int(m[1]))),
    (
        r"(19|20)?([2-9]0)'?s\b",
        lambda _, m: f"{say_cardinal(int(m[1])) if m[1] else ''} {say_cardinal(int(m[2]))[:-1]}ies",
    ),
    (rf"({NUMBER})[ -]?((?:{UNIT})(?:/(?:{UNIT}))*)(?![\w'])", Voice.amount),
    (r"(\d+) ?y/?o\b", lambda voice, m: f"{voice.number(m[1])} year old"),
    (rf"({NUMBER}) ?x ?(?=\.?\d)", lambda voice, m: f"{voice.number(m[1])} by"),
    (
        rf"({NUMBER})(%?)[-–](?=\.?\d)",
        lambda voice, m: f"{voice.number(m[1], 0)} {'percent' * bool(m[2])} to",
    ),
    (NUMBER, lambda voice, m: voice.number(m[0])),
]
WORD_RULES: list[Rule] = [
    (
        rf"({'|'.join(MONTHS)}) ([012]?\d|3[01])\b(?:,(?= \d{{4}}))?",
        lambda _, m: f"{m[1]} {say_ordinal(int(m[2]))}",
    ),
    (rf"({'|'.join(TITLES)})\.", lambda _, m: TITLES[m[1]]),
    (rf"(?:{'|'.join(SHORTHAND)})\b", lambda _, m: SHORTHAND[m[0]]),
    (
        r"q\.? ?(\d\d?)(?:-(\d\d?))?\.? ?h(?:rs?|ours?)?\b\.?",
        Voice.interval,
    ),
    (r"(?:[A-Za-z]\.)+[A-Za-z]\b\.?|q\.", lambda _, m: m[0].replace(".", " ")),
    (
        r"([CTLS])(\d\d?)[-/]([CTLS]?)(\d\d?)\b",
        lambda voice, m: f"{m[1]} {voice.number(m[2])} {m[3]} {voice.number(m[4])}",
    ),
    (
        rf"{NUMBERED_IN_ROMAN} [IVX]+[ABCabc]?\b(?:(?:-| through | to | and )[IVX]+\b)?",
        say_roman,
    ),
    (r"(?:II|III|VII|VIII|XII)\b(?:-[IVX]+\b)?", say_roman),
    (r"x ?(?=\d)", lambda *_: "times"),
    (
        rf"(?:{UNIT})(?:/(?:{UNIT}))+\b",
        lambda _, m: " per ".join(
            WRITTEN_UNITS[unit].spoken[at > 0] for at, unit in enumerate(m[0].split("/"))
        ),
    ),
    (r"(?:mg|mcg|mL|cm|mm|mmHg|kg|mEq)\b", lambda _, m: WRITTEN_UNITS[m[0]].spoken[0]),
]
SIGN_RULES: list[Rule] = [
    (r"(?:\n|,(?<!\d,)|: (?=1\. [A-Z]))(\d\d?)[.)](?= |[A-Z])", Voice.item),
    (r"\n([-*•] )?", Voice.paragraph),
    (r"(?<![\w.])\.\d+", lambda voice, m: voice.number(m[0])),
    (r"[.,:;?!()“”\"]", Voice.mark),
    (r"(?<![\w%)-])-(?=\.?\d)", lambda *_: "minus"),
    (r"#(?= ?\d)", lambda *_: "number"),
    (r"/", lambda voice, _: voice.command("/")),
    (f"[{re.escape(''.join(SYMBOLS))}]", lambda _, m: SYMBOLS[m[0]]),
]
NUMBERS, WORDS, SIGNS = (
    [(re.compile(pattern), say) for pattern, say in rules] for rules in (NUMBER_RULES, WORD_RULES, SIGN_RULES)
)
# One scan finds every place where a rule may apply; plain words, the bulk of a report, are never visited.
PLACES = re.compile(
    rf"\d|[^\w ']|\b(?![a-z]+ [a-z])(?:{'|'.join(pattern for pattern, _ in WORD_RULES)})|\b[cmk][cmg]g?\b"
)
LETTERS = bytes(byte if chr(byte) in "abcdefghijklmnopqrstuvwxyz'" else ord(" ") for byte in range(256))
STRAY_APOSTROPHE = re.compile(r"'(?:(?![a-z])|(?<![a-z]'))")


def speak(report: str, *, seed: int = 0, punctuation: bool = True) -> str:
    """Gives lower-case words and apostrophes only; with `punctuation`, the commands are dictated too."""
    voice = Voice(seed, punctuation)
    text = "\n" + "\n".join(
        filter(None, (" ".join(line.split()) for line in report.replace("’", "'").splitlines()))
    )
    parts, done, position = list[str](), 0, 0
    while place := PLACES.search(text, position):
        start, position = place.start(), place.start() + 1
        for pattern, say in NUMBERS if text[start].isdigit() else WORDS if text[start].isalpha() else SIGNS:
            if match := pattern.match(text, start):
                parts += text[done:start], say(voice, match)
                done = position = match.end()
                break
    spoken = " ".join([*parts, text[done:]]).lower()
    if not spoken.isascii():
        spoken = "".join(c for c in unicodedata.normalize("NFKD", spoken) if not unicodedata.combining(c))
    return " ".join(
        STRAY_APOSTROPHE.sub(" ", spoken.encode("ascii", "replace").translate(LETTERS).decode()).split()
    )
