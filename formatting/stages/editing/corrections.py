"""Self-corrections. One is carried out only where the words after the cue show how far back it reaches."""

import re

from formatting.english.tables import (
    DETERMINERS,
    DRUG_NAMES,
    FINITE_VERBS,
    NEGATIONS,
    PREPOSITIONS,
    SIDES,
    UNITS,
    word_set,
    words_of,
)
from formatting.page import BOUNDARIES, PAUSES, Edit, Found, Kind, Page, Token

ERASE = r"(?:scratch|strike|delete|cancel|erase|disregard|ignore|remove)"
SENTENCE = rf"{ERASE} (?:that|(?:the |that )?(?:last|previous)) sentence"
FIRM = r"(?:scratch|strike|delete) that|correction"
SOFT = (
    r"(?:i'm |i am )?sorry|i mean|i meant|(?:or )?rather|make that|no wait|wait no|excuse me|pardon me|oops"
    r"|change that to|that should (?:be|read)|(?:cancel|disregard|correct) that|actually"
)
CUE = (
    rf"(?:, )?(?:(?:oh|no|sorry|actually) (?:, )?){{0,2}}(?P<cue>{SENTENCE}|{FIRM}|{SOFT})"
    r"(?: (?:, )?(?:i mean|i meant|make that|sorry))?(?: [,:])?"
)
SYMBOLS = frozenset(unit.written for unit in UNITS) | {unit.spoken[1] for unit in UNITS}
FREQUENCIES = word_set("daily nightly weekly monthly b.i.d. t.i.d. q.i.d. BID TID QID")
BEFORE_A_PREDICATE = DETERMINERS | FINITE_VERBS | words_of("subject", "to") | word_set("feel felt very so")
BEFORE_THE_NOUN_CORRECTION = (
    DETERMINERS | PREPOSITIONS | word_set("surgical vision full good partial no without plus")
)
AFTER_THE_NOUN_CORRECTION = (
    PREPOSITIONS - {"in", "on"} | FINITE_VERBS | word_set(". and factor dose scale insulin surgery") | {""}
)
# After a full stop these are as likely to be the plan: "She takes 10 mg. Change that to 20 mg."
ALSO_ORDERS = ("change that to", "make that")
REACH = 14


def correct(page: Page) -> None:
    edits: list[Edit] = []
    for found in page.find(CUE):
        floor = edits[-1][1] if edits else 0
        if edit := carry_out(found, floor) or leave_to_a_person(found):
            edits.append(edit)
    page.splice(edits)
    for found in page.find("(?:, )?no(?: ,)?"):
        start = parallel_start(found, 0, firm=False)
        if start is not None and is_critical(page.words[start]):
            found.doubt("correction", 'This "no" may take back the words before it. Nothing was taken out.')


def is_critical(word: str) -> bool:
    return shape(word).startswith(("9", "<side>"))


def shape(word: str) -> str:
    """Words of one shape can stand in for each other."""
    if word[:1].isdigit():
        return re.sub(r"[\d.,]+", "9", word)
    lower = word.lower()
    kinds = {
        "<side>": lower in SIDES,
        "<unit>": word in SYMBOLS,
        "<drug>": lower in DRUG_NAMES,
        "<frequency>": word in FREQUENCIES,
    }
    return next(
        (name for name, holds in kinds.items() if holds),
        re.sub("^hyp(?:er|o)", "<hyp>", re.sub(r"\d+", "9", lower)),
    )


def is_ordinary(found: Found) -> bool:
    """ "Correction of the deformity", "she is sorry", "he would rather wait"."""
    cue, before, after = found["cue"], found.before(), found.after()
    if found.match[0].startswith(" ,"):
        return after in ("of", "than")
    if cue == "correction":
        return after in AFTER_THE_NOUN_CORRECTION or before in BEFORE_THE_NOUN_CORRECTION
    if re.match(ERASE, cue):
        return before in words_of("to", "auxiliary", "negation", "subject") - word_set("has have had")
    is_adverb = (after, found.after(2)) == ("right", "now")
    return is_adverb or before in BEFORE_A_PREDICATE or after in ("than", "for", "about", "that", "to")


def carry_out(found: Found, floor: int) -> Edit | None:
    page, cue = found.page, found["cue"]
    if is_ordinary(found) and not (
        cue in ("correction", "sorry") and parallel_start(found, floor, False) is not None
    ):
        return None
    firm, after_stop = bool(re.fullmatch(FIRM, cue)), found.before() in (".", "?")
    if after_stop and cue in ALSO_ORDERS:
        return None
    start = None if "sentence" in cue else parallel_start(found, floor, firm)
    if start is None and "sentence" not in cue and cue not in ("actually", "rather"):
        start = restart(found, floor, firm)
    whole = start is None and ("sentence" in cue or (firm and cue != "correction" and after_stop))
    if whole:
        start = sentence_start(page, found.start - after_stop, floor)
    if start is None or (cue in ("actually", "rather") and not is_critical(page.words[start])):
        return None
    end = found.end + (whole and found.after() == ".")
    gone = page.words[start : found.start]
    negates = NEGATIONS.intersection(gone + page.words[end : end + len(gone) + 2])
    if whole or negates or any(shape(word)[0] in "9<" for word in gone):
        said = " ".join(page.source[page.tokens[start].first : page.tokens[found.start - 1].last + 1])
        page.doubt(
            page.tokens[start:end], "correction", f'"{said}" was taken out at "{cue}". Check what stands.'
        )
    return page.remove(start, end, "correction")


def sentence_start(page: Page, end: int, floor: int) -> int | None:
    """None where no punctuation was dictated to show it."""
    starts = (at for at in range(end - 1, max(floor, end - 40) - 1, -1) if page.word(at - 1) in BOUNDARIES)
    start = next(starts, None)
    return None if start == 0 and "." not in page.words[end : end + 60] else start


def parallel_start(found: Found, floor: int, firm: bool) -> int | None:
    """Finds words just before the cue that the words after it repeat in shape: "20 mg, sorry, 40 mg"."""
    words, end = found.page.words, found.start - (found.before() == ".")
    for length in range(1, min(8, end - floor) + 1):
        old, new = words[end - length : end], words[found.end : found.end + length]
        if PAUSES.intersection(old) or len(new) < length:
            break
        differences = sum(shape(a) != shape(b) for a, b in zip(old, new, strict=True))
        if (old != new or "<date>" in old) and (
            not differences or (firm and differences == 1 and length > 1 and old[-1] == new[-1])
        ):
            return end - length
    return None


def restart(found: Found, floor: int, firm: bool) -> int | None:
    """Finds the one place in the sentence where the words after the cue were begun before."""
    page, end = found.page, found.start - (found.before() == ".")
    places = []
    for at in range(end - 1, max(floor, end - REACH) - 1, -1):
        if page.words[at] in BOUNDARIES:
            break
        if page.words[at] == found.after():
            places.append(at)
    pairs = [at for at in places if page.word(at + 1) == found.after(2)]
    opens = places and page.word(places[0] - 1) in BOUNDARIES and found.after() not in DETERMINERS
    if len(pairs) == 1:
        return pairs[0]
    is_content = found.after() not in DETERMINERS | PREPOSITIONS and found.after().isalpha()
    return places[0] if firm and len(places) == 1 and (opens or is_content) else None


def leave_to_a_person(found: Found) -> Edit | None:
    cue = found["cue"]
    if is_ordinary(found) or cue in ("actually", "rather", "cancel that", "correct that"):
        return None
    found.doubt(
        "correction", f'The author said "{cue}", but not how much it replaces. Nothing was taken out.'
    )
    if not re.fullmatch(f"{FIRM}|{SENTENCE}", cue):
        return None
    first = found.start + found.match.string[found.match.start() + 1 : found.match.start("cue")].count(" ")
    tokens = found.page.tokens[first : first + len(cue.split())]
    return first, first + len(tokens), [Token(f"[{cue}]", Kind.FIXED, tokens[0].first, tokens[-1].last)]
