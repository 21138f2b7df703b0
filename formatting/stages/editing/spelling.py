"""Words that the author spells out: "kevin k e v for victor i n"."""

import re
from difflib import SequenceMatcher

from formatting.english.lexicon import is_vowelless
from formatting.english.tables import DRUG_NAMES, FUNCTION_WORDS
from formatting.page import Edit, Found, Kind, Page, Token
from formatting.stages.wording.abbreviations import is_abbreviations

AS_IN = "(?:as in|like in|for|like)"
ONE_LETTER = re.compile(
    rf"(?:capital |cap )?(double )?(?:([a-z])(?: {AS_IN} \2[a-z]{{2,}})?|(hyphen|apostrophe))(?: |$)"
)
LETTER = rf"(?:capital |cap )?(?:double )?[a-z](?: {AS_IN} [a-z]{{3,}})?"
CUE = (
    r"(?:(?:that's|that is|which is|it's) )?(?:spelled|spelt|spelling)(?: (?:is|as))?|that's|that is"
    r"|(?:i'll|i will|let me) spell (?:that|it)"
)
SPELLED = (
    rf"(?P<cue>(?:comma )?(?:{CUE}) )?(?P<letters>{LETTER}(?: (?:hyphen |apostrophe )?{LETTER}){{1,40}})"
)
NOT_A_NAME = re.compile(
    r"(?:itis|osis|emia|ectomy|otomy|plasty|pathy|algia|oma|mab|nib|olol|pril|statin|mycin|cillin|azole|pine|zine|mide|done|pam|lam|tide|tine|xine|sone|cin|rin)$"
)


def resolve_spellings(page: Page) -> None:
    page.splice(filter(None, map(resolve, page.find(SPELLED))))


def read_letters(spoken: str) -> tuple[str, list[int]]:
    """Gives the letters, and the number of words said up to the end of each."""
    letters, ends, position = "", list[int](), 0
    while match := ONE_LETTER.match(spoken, position):
        letter = (match[2] or {"hyphen": "-", "apostrophe": "'"}[match[3]]) * (2 if match[1] else 1)
        position = match.end()
        letters, ends = letters + letter, ends + [len(spoken[:position].split())] * len(letter)
    return letters, ends


def resolve(found: Found) -> Edit | None:
    page, cue = found.page, found["cue"]
    letters, ends = read_letters(found["letters"])
    if len(letters) < 2:
        return None
    heard, size, likeness = best_match(found, letters)
    explicit = "spel" in cue or ends[-1] > len(letters)
    # "Tylenol t i d" is no spelling.
    is_spelling = likeness == 1 or (not is_abbreviations(letters) and len(letters) > 2 and likeness >= 0.6)
    start = found.start + len(cue.split())
    if not is_spelling and not ("spel" in cue and heard):
        is_word = len(letters) > 3 and (
            explicit or found.before() in ("name", "doctor", "mister", "missus", "is")
        )
        is_word = is_word and not is_abbreviations(letters) and not is_vowelless(letters)
        return page.replace(start, start + ends[-1], write_word(page, letters)) if is_word else None
    first, end = found.start - len(heard), start + ends[size - 1]
    words = heard if "".join(heard).startswith(letters[:size]) else split_like(letters[:size], heard)
    if likeness < (0.6 if explicit else 0.8) or (words != heard and DRUG_NAMES.intersection(heard)):
        message = f'"{" ".join(heard)}" was heard, but "{" ".join(words)}" was spelled.'
        page.doubt(page.tokens[first:end], "spelling", message)
    page.list_removed(page.tokens[found.start : end], "spelling")
    tokens = zip(words, page.tokens[first : found.start], strict=True)
    return (
        first,
        end,
        [Token(write_word(page, word), Kind.FIXED, old.first, old.last) for word, old in tokens],
    )


def best_match(found: Found, letters: str) -> tuple[list[str], int, float]:
    """The words just before that the letters spell, how many of the letters do, and how closely."""
    best: tuple[list[str], int, float] = ([], len(letters), 0.0)
    # A last "a" or "i" may be the next word.
    sizes = [len(letters), len(letters) - 1] if letters[-1] in "ai" and len(letters) > 3 else [len(letters)]
    for count in (1, 2, 3):
        heard = found.page.words[max(found.start - count, 0) : found.start]
        if (
            len(heard) < count
            or not heard[0].replace("'", "").isalpha()
            or heard[0] in FUNCTION_WORDS - {"will", "may"}
        ):
            break
        said = "".join(heard)
        for size in sizes:
            likeness = SequenceMatcher(None, said, letters[:size]).ratio()
            if count == 1 and size > 2 and said.startswith(letters[:size]):
                likeness = max(likeness, 0.9)
            if likeness > best[2] or not best[0]:
                best = (heard, size, likeness)
    return best


def split_like(letters: str, heard: list[str]) -> list[str]:
    """Cuts the letters into as many words as were heard."""
    if len(heard) == 1:
        return [letters]
    head, rest = heard[0], "".join(heard[1:])
    cut = max(
        range(1, max(2, len(letters) - len(heard) + 2)),
        key=lambda at: (
            SequenceMatcher(None, head, letters[:at]).ratio()
            + SequenceMatcher(None, rest, letters[at:]).ratio()
        ),
    )
    return [letters[:cut], *split_like(letters[cut:], heard[1:])]


def write_word(page: Page, word: str) -> str:
    """What is spelled is a name, unless it is a drug or looks like a medical term."""
    usual = page.model.form(word)
    if usual != word or word in DRUG_NAMES or (len(word) > 8 and NOT_A_NAME.search(word)):
        return usual
    return word.title()
