"""Acronyms said letter by letter, Latin frequencies, short forms, and abbreviations that are misread."""

import re
from string import ascii_lowercase

from formatting.english.lexicon import ACRONYMS, NAMES, TERMS
from formatting.english.numbers import DIGITS, VALUES, say_cardinal, say_short
from formatting.english.tables import FUNCTION_WORDS, UNITS, Phrases, read_list, read_table, word_set
from formatting.page import Kind, Page, Reading
from formatting.stages.people.names import name_parts

LETTERS = frozenset(ascii_lowercase)
STYLES = ("latin", "capitals", "plain")
EYES_AND_EARS = {"os": "left eye", "ou": "both eyes", "ad": "right ear", "as": "left ear", "au": "both ears"}
DROPS = r"\b(?:one|two|three|four|five|\d|eye|ear) drop\b|\bdrops\b(?! (?:in|to|when|with)\b)"
EYE_CUE, EAR_CUE = (re.compile(rf"{DROPS}|\b(?:{cue})\b") for cue in ("ophthalmic|acuity|vision", "otic"))
NUMBER_ENDS = VALUES.keys() | word_set("hundred thousand million half oh o'clock")
SPELLED_UNITS = frozenset(spoken for unit in UNITS for spoken in unit.spoken if spoken[1:2] == " ")


def ways_to_say(term: str) -> set[str]:
    """Gives "hba one c" and "h b a one c" for HbA1c, and "d and c" for D&C."""
    ways = {""}
    for part in re.findall(r"\d+|[A-Za-z']+", term.replace("&", " and ")):
        if part.isdigit():
            options = {say_cardinal(int(part)), (say_short if len(part) == 3 else say_cardinal)(int(part))}
        else:
            is_word = len(part) > 6 or (len(part) > 2 and part[1:].islower())
            options = {part.lower(), part.lower() if is_word else " ".join(part.lower())}
        ways = {f"{way} {option}".strip() for way in ways for option in options}
    return ways | {term.lower()}


def ways_to_type(spoken: str) -> set[str]:
    """Gives "bid", "b i d" and "b.i.d."."""
    return (
        {spoken, " ".join(spoken), f"{'.'.join(spoken)}."}
        if spoken.isalpha() and len(spoken) < 4
        else {spoken}
    )


PHRASES = Phrases(
    (spoken, term) for term in (*TERMS, *read_list("spelled-acronyms.txt")) for spoken in ways_to_say(term)
    if " " in spoken or not spoken.replace("'", "").isalpha()
)  # fmt: skip
SHORTHAND = Phrases(
    (way, row)
    for forms, *row in read_table("abbreviations.tsv")
    for spoken in forms.split(", ")
    for way in ways_to_type(spoken)
)
SHORT_FORMS = Phrases(
    (spoken, (written, unless[0].split(", ") if unless else []))
    for forms, written, *unless in read_table("short-forms.tsv")
    for spoken in forms.split(", ")
)
KNOWN = "|".join(
    {acronym.lower() for acronym in ACRONYMS}
    | {way for way in SHORTHAND.values if way.isalpha()}
    | {"am", "pm", "q", "mg", "ml"}
)


def is_abbreviations(letters: str) -> bool:
    return bool(re.fullmatch(f"(?:{KNOWN}){{1,4}}", letters))


def write_abbreviations(page: Page) -> None:
    openers = PHRASES.longest.keys() | SHORTHAND.longest.keys() | LETTERS | EYES_AND_EARS.keys()
    page.scan(SHORT_FORMS.longest, lambda index: read_short_form(page, index))
    page.scan(openers, lambda index: read_abbreviation(page, index), doubts="abbreviation")


def read_short_form(page: Page, start: int) -> Reading | None:
    if not (found := SHORT_FORMS.match(page.words, start)):
        return None
    (written, unless), end = found
    in_letters = len(page.words[start]) == 1 and LETTERS - {"a"} & {page.word(start - 1), page.word(end)}
    if page.word(end) in unless or (in_letters and written.endswith(".")):
        return None
    return Reading(
        written, end, Kind.WORD if written.replace(" ", "").isalpha() and written.islower() else Kind.FIXED
    )


def read_abbreviation(page: Page, start: int) -> Reading | None:
    if page.tokens[start].kind is not Kind.WORD and page.words[start].isalpha():
        return None
    before = page.word(start - 1)
    follows_number = before in NUMBER_ENDS or before == "per" or before[-1:].isdigit()
    if reading := (follows_number and read_after_number(page, start)) or read_eye_or_ear(page, start):
        return reading
    known = max(
        filter(None, (read_shorthand(page, start), read_term(page, start))), key=lambda r: r.end, default=None
    )
    run = read_unknown_letters(page, start)
    # One known abbreviation may follow another, as in "p o b i d"; but "p o t s" is one unknown acronym.
    if known and (not run or known.end >= run.end or continues(page, known.end)):
        return known
    return run


def continues(page: Page, start: int) -> bool:
    following = page.word(start + 1)
    opens_more = (
        page.word(start) in ("q", "a", "i", "x")
        or following in VALUES
        or (following not in LETTERS and page.word(start) == "s")
    )
    return opens_more or bool(SHORTHAND.match(page.words, start) or PHRASES.match(page.words, start))


def read_after_number(page: Page, start: int) -> Reading | None:
    """Units, "a m" and the "h" of "q six h" become single words, for the stages that read numbers."""
    if page.words[start] == "h" and "q" in page.words[max(start - 5, 0) : start]:
        return Reading("h", start + 1, Kind.WORD)
    if page.words[start] in ("g", "u"):  # "One g i v", but not "two g i bleeds".
        own, following = (
            PHRASES.match(page.words, at) or SHORTHAND.match(page.words, at) for at in (start, start + 1)
        )
        if following and following[1] > (own[1] if own else 0):
            return Reading(page.words[start], start + 1, Kind.WORD)
    for end in (start + 4, start + 3, start + 2):
        spoken = " ".join(page.words[start:end])
        if end <= len(page.words) and (spoken in SPELLED_UNITS or spoken in ("a m", "p m")):
            return Reading(spoken.replace(" ", ""), end, Kind.WORD)
    return None


def read_shorthand(page: Page, start: int) -> Reading | None:
    if not (found := SHORTHAND.match(page.words, start)):
        return None
    row, end = found
    written, doubt = row[STYLES.index(page.style.frequencies) % len(row)], "".join(row[len(STYLES) :])
    word, after = page.words[start], page.word(end)
    if word == "ms" and (after in NAMES or is_surname(page, end)):
        return None
    if (word == "ms" and page.word(start - 1) in VALUES) or (word == "sq" and after in ("cm", "m", "mm")):
        return None
    if written == "subcutaneously" and after in word_set(
        "tissue tissues fat layer heparin injection air emphysema"
    ):
        written = "subcutaneous"
    return None if after == "joint" else Reading(written, end, doubt=doubt)


def is_surname(page: Page, index: int) -> bool:
    """After "ms", only the patient's own name or "X is a ..." shows a title and not the disease."""
    word = page.word(index)
    named = word in name_parts(page.details.get("patient_name") or "")
    opens = (
        page.word(index - 2) in ("", ".", ":", "<break>") and word.isalpha() and word not in FUNCTION_WORDS
    )
    return named or (opens and page.words[index + 1 : index + 3] in (["is", "a"], ["is", "an"]))


def read_term(page: Page, start: int) -> Reading | None:
    """There is no O2 in "one o two", no B12 in "b twelve hundred" and no A1c in "a one c c syringe"."""
    if not (found := PHRASES.match(page.words, start)):
        return None
    term, end = found
    before, last, after = page.word(start - 1), page.words[end - 1], page.word(end)
    in_number = term == "O2" and (before in DIGITS or after == "point") and not after.startswith("sat")
    runs_on = (last in VALUES and after in ("hundred", "thousand")) or (term == "A1c" and after in ("c", "m"))
    return None if in_number or runs_on else Reading(term, end)


def read_eye_or_ear(page: Page, start: int) -> Reading | None:
    """Names the side only beside drops or vision: "os" is also the cervix's, and AS is aortic stenosis."""
    word = page.words[start]
    end = start + 1 + (word in LETTERS)
    letters, after = "".join(page.words[start:end]), page.word(end)
    if letters not in EYES_AND_EARS or word in ("as", "ad") or after in LETTERS - set("bqtp"):
        return None
    nearby = " ".join(page.words[max(start - 6, 0) : end + 3])
    if (EYE_CUE if letters[0] == "o" else EAR_CUE).search(nearby) and "cervical" not in nearby:
        return Reading(EYES_AND_EARS[letters], end)
    if letters in ("as", "ad") or word in ("os", "au") or after in LETTERS:
        return None
    return Reading(letters.upper(), end, doubt=f"{letters.upper()} is easily misread. Name the eye or ear.")


def read_unknown_letters(page: Page, start: int) -> Reading | None:
    end = start
    while page.word(end) in LETTERS and end < start + 12:
        end += 1
    if end - start < 2:
        return None
    if page.words[start] in "ai" and (end - start == 2 or PHRASES.match(page.words, start + 1)):
        return Reading(f"{page.words[start]}.m.", end) if page.words[start:end] == ["a", "m"] else None
    # The last letter may open what follows: "l four", "q six hours", "i think".
    last = page.words[end - 1]
    opens = (last in "cltsqx" and page.word(end) in VALUES) or (
        last == "i" and page.word(end) in FUNCTION_WORDS
    )
    end -= opens and end - start > 2
    letters = "".join(page.words[start:end])
    return Reading("p.m." if letters == "pm" else letters.upper(), end)
