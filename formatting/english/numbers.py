"""The one number grammar, in both directions: words to digits, and digits to words."""

from collections.abc import Sequence
from typing import NamedTuple

from formatting.english.tables import word_set

SPOKEN_ONES = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
SPOKEN_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
ONES = SPOKEN_ONES.split()
TENS = dict(zip(range(20, 100, 10), SPOKEN_TENS.split(), strict=True))
SCALES = {"billion": 10**9, "million": 10**6, "thousand": 1000}
VALUES = {word: value for value, word in (*enumerate(ONES), *TENS.items())}
DIGITS = {word: str(value) for value, word in enumerate(ONES[:10])} | {"oh": "0", "o": "0", "nought": "0"}
IRREGULAR_ORDINALS = {
    "one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth", "nine": "ninth",
    "twelve": "twelfth",
}  # fmt: skip
ROMAN = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII"]
OPENERS = frozenset(VALUES) | {"a", "hundred", "point", "nought", "oh"}
# After these, "point" is a noun: "at this point two sutures were placed".
BEFORE_THE_NOUN_POINT = word_set(
    "this that which some any no each every the same end trigger entry starting pressure reference time "
    "highest lowest insertion bleeding tender"
)


class Number(NamedTuple):
    digits: str  # Zeros stay as they were spoken: "4.0", ".5".
    end: int  # The index of the first word after the number.
    short: bool = False  # Said in groups, as "one twenty eight", which can also be two numbers.

    @property
    def written(self) -> str:
        """With a zero before a bare point."""
        return "0" * self.digits.startswith(".") + self.digits


def word_at(words: Sequence[str], index: int) -> str:
    return words[index] if 0 <= index < len(words) else ""


def read_tens(words: Sequence[str], start: int) -> tuple[int, int] | None:
    """Reads 0 to 99, and gives the value and the index after it."""
    value = VALUES.get(word_at(words, start))
    if value is None:
        return None
    if value >= 20 and 0 < (ones := VALUES.get(word_at(words, start + 1), 0)) < 10:
        return value + ones, start + 2
    return value, start + 1


def read_hundreds(words: Sequence[str], start: int) -> tuple[int, int] | None:
    """Reads up to "ninety nine hundred and ninety nine"."""
    first, second = word_at(words, start), word_at(words, start + 1)
    head = read_tens(words, start)
    if first == "hundred" or (first == "a" and (second == "hundred" or second in SCALES)):
        head = (1, start + (first == "a"))
    if head is None:
        return None
    value, end = head
    if not value or word_at(words, end) != "hundred":
        return head
    rest = read_tens(words, end + 1 + (word_at(words, end + 1) == "and"))
    # In "between one hundred and two hundred", the "two" opens the next number.
    if rest and rest[0] and word_at(words, rest[1]) != "hundred":
        return value * 100 + rest[0], rest[1]
    return value * 100, end + 1


def read_cardinal(words: Sequence[str], start: int) -> tuple[int, int] | None:
    """Reads a whole number that is said in full."""
    total, end, ceiling = 0, start, 10**12
    while group := read_hundreds(words, end + (total > 0 and word_at(words, end) == "and")):
        value, after = group
        scale = SCALES.get(word_at(words, after), 1)
        if total and (not value or value * scale >= ceiling):
            break
        if scale == 1 or not value:
            return total + value, after
        total, end, ceiling = total + value * scale, after + 1, scale
    return (total, end) if total else None


def read_pair(words: Sequence[str], start: int) -> tuple[int, int] | None:
    """Reads the last two digits of a short form, a year or a time: "oh five", "twenty eight"."""
    if word_at(words, start) in ("oh", "o") and 0 < (ones := VALUES.get(word_at(words, start + 1), 0)) < 10:
        return ones, start + 2
    pair = read_tens(words, start)
    return pair if pair and pair[0] >= 10 else None


def read_decimals(words: Sequence[str], start: int) -> tuple[str, int]:
    """Reads ".25" from "point two five" or "point twenty five"; or nothing, and stays at `start`."""
    if word_at(words, start) != "point":
        return "", start
    digits, end = "", start + 1
    while word_at(words, end) in DIGITS and not (digits and word_at(words, end + 1) == "hundred"):
        digits, end = digits + DIGITS[words[end]], end + 1
    if digits in ("", "0", "1") and (pair := read_pair(words, end)):
        digits, end = digits + str(pair[0]), pair[1]
    return (f".{digits}", end) if digits else ("", start)


def read_number(words: Sequence[str], start: int) -> Number | None:
    """Reads the longest number at `start`, as clinicians say them: "one oh five", "point five"."""
    if word_at(words, start) not in OPENERS:
        return None
    is_zero = words[start] == "nought" or (words[start] == "oh" and read_decimals(words, start + 1)[0])
    whole = (0, start + 1) if is_zero else read_cardinal(words, start)
    if whole is None:
        decimals, end = read_decimals(words, start)
        is_noun = word_at(words, start - 1) in BEFORE_THE_NOUN_POINT
        return Number(decimals, end) if decimals and not is_noun else None
    (value, end), short = whole, False
    pair = read_pair(words, end) if 0 < value < 10 or value in (19, 20) else None
    if pair and word_at(words, pair[1]) not in ("hundred", *SCALES):
        value, end, short = value * 100 + pair[0], pair[1], True
    decimals, end = read_decimals(words, end)
    return Number(f"{value}{decimals}", end, short)


def ordinal_word(word: str) -> str:
    return IRREGULAR_ORDINALS.get(word) or (f"{word[:-1]}ieth" if word.endswith("y") else f"{word}th")


ORDINALS = {ordinal_word(word): value for word, value in VALUES.items() if value}


def read_ordinal(words: Sequence[str], start: int) -> tuple[int, int] | None:
    """Reads "first" to "ninety ninth"."""
    first = word_at(words, start)
    if first in ORDINALS:
        return ORDINALS[first], start + 1
    ones = ORDINALS.get(word_at(words, start + 1), 10)
    return (VALUES[first] + ones, start + 2) if VALUES.get(first, 0) >= 20 and ones < 10 else None


def write_ordinal(value: int) -> str:
    return f"{value}{'th' if 10 < value % 100 < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(value % 10, 'th')}"


def say_digits(digits: str, zero: str = "zero") -> str:
    return " ".join(ONES[int(digit)] if digit != "0" else zero for digit in digits)


def say_cardinal(value: int, joiner: str = " ") -> str:
    """Says a whole number in full; `joiner` " and " gives "one hundred and five"."""
    if value < 20:
        return ONES[value]
    if value < 100:
        return TENS[value - value % 10] + (f" {ONES[value % 10]}" if value % 10 else "")
    name, scale = next(pair for pair in (*SCALES.items(), ("hundred", 100)) if value >= pair[1])
    head, rest = f"{say_cardinal(value // scale, joiner)} {name}", value % scale
    return f"{head}{joiner if rest < 100 else ' '}{say_cardinal(rest, joiner)}" if rest else head


def say_short(value: int) -> str:
    """Says 100 to 9999 in two groups: "one oh five", "nineteen ninety", "twelve hundred"."""
    head, rest = divmod(value, 100)
    if value % 1000 == 0:
        return say_cardinal(value)
    return f"{say_cardinal(head)} {'oh ' * (0 < rest < 10)}{say_cardinal(rest) if rest else 'hundred'}"


def say_ordinal(value: int) -> str:
    *head, last = say_cardinal(value).split()
    return " ".join([*head, ordinal_word(last)])
