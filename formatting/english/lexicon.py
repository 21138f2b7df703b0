"""How words are written before a clinic's reports say otherwise."""

import re
from itertools import pairwise

from formatting.english.numbers import word_at
from formatting.english.tables import (
    DETERMINERS,
    DRUGS,
    FUNCTION_WORDS,
    UNITS,
    read_list,
    read_table,
    word_set,
)
from formatting.learning.features import class_of

NAMES = {name.lower(): name for name in read_list("names.txt")}
TITLES = {
    spoken: written
    for written, forms in {
        "Dr.": "doctor dr", "Mr.": "mister mr", "Mrs.": "missus misses mrs", "Ms.": "miss ms miz",
        "Professor": "professor",
    }.items()
    for spoken in forms.split()
}  # fmt: skip
BEFORE_THE_LETTER_A = word_set("vitamin hepatitis hep influenza hemophilia")
DIAGNOSES = {row[0]: row[1] for row in read_table("diagnoses.tsv")}
TERMS = [*read_list("terms.txt"), *DIAGNOSES, *(name for name in DRUGS if not name.islower())]
ACRONYMS = [term for term in TERMS if term.isalpha() and not term[1:].islower() and 1 < len(term) < 7]
WORDS_IN_THE_PLURAL = ("AP", "BUN", "ROS", "PA", "SI", "MI")
FORMS = (
    {f"{term.lower()}s": f"{term}s" for term in ACRONYMS if term not in WORDS_IN_THE_PLURAL}
    | NAMES
    | {term.lower(): term for term in TERMS if re.fullmatch("[A-Za-z']+", term)}
)
# Each pair of words in a compound, with the compounds that hold it and its place in them.
COMPOUNDS: dict[tuple[str, str], list[tuple[list[str], int]]] = {}
for compound in read_list("compounds.txt"):
    for place, pair in enumerate(pairwise(compound.split("-"))):
        COMPOUNDS.setdefault(pair, []).append((compound.split("-"), place))
BEFORE_A_NOUN = word_set("article the possessive preposition quality negation")
AFTER_FOLLOW_UP = word_set("visit appointment care exam examination")
NO_ACRONYMS = word_set("mg mcg ml cc cm mm kg lb lbs hr hrs vs bpm mph th nd rd")
PREFIXES = word_set("non anti self ex semi pre co re intra")
MODIFYING_UNITS = frozenset(
    {unit.spoken[1] for unit in UNITS if unit.kind in ("time", "word", "size")}
    | word_set("foot point view lead vessel pack layer level chamber step pillow")
)


def is_vowelless(word: str) -> bool:
    """Such a word can only be an acronym."""
    return bool(re.fullmatch("[b-df-hj-np-tv-xz]{2,5}", word)) and word not in NO_ACRONYMS


def form_of(word: str) -> str:
    """The capitals that a word takes by default, if any."""
    stem, possessive, _ = word.partition("'s")
    if word in FORMS:
        return FORMS[word]
    if stem in FORMS:
        return word.replace(stem, FORMS[stem], 1) if possessive else word
    return word.upper() if is_vowelless(word) or (len(word) == 1 and word != "a") else word


def takes_hyphen(keys: list[str], index: int) -> bool:
    """Whether the word at `index` is joined to the next by default."""
    word, following = keys[index], word_at(keys, index + 1)
    if phrases := COMPOUNDS.get((word, following)):
        return any(keys[index - at : index - at + len(phrase)] == phrase for phrase, at in phrases)
    if following == "up" and word in ("follow", "check", "work"):
        return (
            class_of(word_at(keys, index - 1)) in BEFORE_A_NOUN or word_at(keys, index + 2) in AFTER_FOLLOW_UP
        )
    if following in MODIFYING_UNITS and class_of(word) == "number":
        noun = word_at(keys, index + 2)
        is_modifier = (
            noun.isalpha()
            and noun not in FUNCTION_WORDS
            and noun not in ("later", "earlier", "status", "post")
        )
        return is_modifier and (word != "one" or word_at(keys, index - 1) in DETERMINERS)
    return word in PREFIXES and following.isalpha() and following not in FUNCTION_WORDS
