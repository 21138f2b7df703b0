"""Hesitations, repeats, and what is said to the typist and not for the report."""

from itertools import pairwise

from formatting.english.numbers import DIGITS, OPENERS, ORDINALS, SCALES, VALUES
from formatting.english.tables import (
    DOSE_FORMS,
    DRUG_NAMES,
    FUNCTION_WORDS,
    LEADING_WORDS,
    NEGATIONS,
    word_set,
    words_of,
)
from formatting.page import BOUNDARIES, PAUSES, Edit, Found, Kind, Page

HESITATIONS = word_set("uh uhh um umm uhm erm er ah ahh eh hm hmm mm mmm")
# Before these, "er" is the emergency room; and after a drug's name it is the extended-release form.
BEFORE_THE_ER = word_set("the an to in from local our outside per via")
AFTER_THE_ER = word_set("visit visits physician doctor staff course positive negative pr")
TRUE_DOUBLES = word_set("had that her very many so no bye beri moya colon period plus")
NUMBERED = word_set("stage class grade type phase factor nerve lead")
AFTER_THE_ADVERB_RIGHT = word_set("now away after before here there above below next")
NEVER_REPEATS = (OPENERS | DIGITS.keys() | SCALES.keys() | ORDINALS.keys()) - {"a"}
TYPIST = "(?:typist|transcriptionist|transcriber|transcription|secretary|operator)"
CLOSING = (
    r"(?:(?:this is the |that's the |that is the )?end of (?:the |this |my )?(?:dictation|report|note|letter)"
    r"|end dictation|this concludes (?:the|this|my) dictation|that's all|that is all|that's it|signing off)"
)
THANKS = (
    rf"(?:(?:okay|ok|and) )?(?:thank you|thanks|many thanks)(?: (?:very much|so much|a lot))?(?: {TYPIST})?"
)
GREETING = r"(?:hello|hi|hey|okay|ok|alright|good (?:morning|afternoon|evening))(?: there)?(?: [.,])?"
AFTER_A_GREETING = words_of("subject", "the", "patient") | word_set("this doctor dr so dictating <break>")
FAREWELL = r"(?:good ?bye|bye(?: bye)?|have a (?:good|nice|great) (?:day|night|weekend|evening|one))"
PATIENCE = (
    r"(?:(?:hold|hang) on(?: a (?:second|sec|minute|moment))?|"
    r"(?:just|give me|wait) (?:a|one) (?:second|moment)|one (?:moment|sec)(?: please)?"
    r"|bear with me|(?:let me (?:see|think|check|look)|let's see)(?: here)?"
    r"|where was i|sorry about (?:that|the noise))"
)
ASIDE = (
    rf"(?:end of (?:the )?dictation|(?:thank you|thanks) {TYPIST}|{PATIENCE}(?:(?: ,)? {PATIENCE})?)"
    r"(?: [.,])?"
)
TYPE = "type(?! and | cross| screen )"  # Blood is typed too.
INSTRUCTION = (
    rf"(?:note|message) (?:to|for) (?:the )?{TYPIST}|(?:please )?(?:do not|don't) (?:{TYPE}|transcribe)"
    rf"|(?:dear |hey |oh )?{TYPIST}(?: ,)? (?:please|can you|could you|note)"
    rf"|(?:please|can you|could you) (?:{TYPE}|bold|underline|flag this|mark this|make this (?:stat|urgent))"
)
BEFORE_A_VERB = NEGATIONS | words_of("to", "auxiliary", "subject", "article") | {"on", "and"}
LONGEST_ASIDE = 30


def drop_hesitations(page: Page) -> None:
    page.splice(
        page.remove(index, index + 1, "hesitation")
        for index, word in enumerate(page.words)
        if word in HESITATIONS and not is_meant(page, index)
    )


def is_meant(page: Page, index: int) -> bool:
    word, before, after = page.words[index], page.word(index - 1), page.word(index + 1)
    if word == "mm":
        return (
            before in VALUES or before in word_set("hundred half oh few several per") or before[-1:].isdigit()
        )
    if word == "mmm":  # Moist mucous membranes.
        return before in ("colon", "period", "comma") and after in ("period", "comma")
    is_dosed = after in VALUES or after in DOSE_FORMS or after in word_set("daily once twice nightly")
    is_release = before in DRUG_NAMES or (len(before) > 5 and before not in VALUES and is_dosed)
    return word == "er" and (before in BEFORE_THE_ER or after in AFTER_THE_ER or is_release)


def drop_stammers(page: Page) -> None:
    """Runs before letters are read, or "i i i think" would hold an acronym. "Stage i i" does."""
    page.splice(
        page.remove(found.start, found.end, "repeat")
        for found in page.find(r"i(?: ,)?(?: i(?: ,)?)*(?= i(?:'[a-z]+)? )")
        if not (len(found.before()) == 1 and found.before().isalpha()) and found.before() not in NUMBERED
    )


def drop_repeats(page: Page) -> None:
    """Keeps the last of a phrase said twice running. Numbers and letters are never taken for repeats."""
    words, edits, index = page.words, [], 0
    punctuated = "." in words[:-1] or len(words) < 25
    while index < len(words):
        for length in range(1, 6):
            again = index + length
            if page.word(again) == words[index] and is_repeat(page, index, length, punctuated):
                edits.append(page.remove(index, again, "repeat"))
                index = again - 1
                break
        index += 1
    page.splice(edits)


def is_repeat(page: Page, start: int, length: int, punctuated: bool) -> bool:
    again = start + length
    phrase = page.words[start:again]
    if phrase != page.words[again : again + length] or NEVER_REPEATS.intersection(phrase):
        return False
    if any(token.kind is not Kind.WORD for token in page.tokens[start:again]):
        return False
    if phrase == ["right"] and page.word(again + 1) in AFTER_THE_ADVERB_RIGHT:
        return False
    around = (page.word(start - 1), *phrase, page.word(again + length))
    if any(len(a) == len(b) == 1 and (a + b).isalpha() for a, b in pairwise(around)):
        return False
    if length == 1 and len(phrase[0]) == 1 and phrase[0] not in "ai":
        return False
    hesitated = page.tokens[again].first > page.tokens[again - 1].last + 1
    if hesitated or (length == 1 and phrase[0] in TRUE_DOUBLES):
        return hesitated
    # With no punctuation, "discussed with the patient the patient agrees" is two sentences.
    unfinished = phrase[-1] in LEADING_WORDS | words_of("be", "auxiliary", "preposition", "to")
    return punctuated or unfinished or page.word(start - 1) in BOUNDARIES


def drop_asides(page: Page) -> None:
    """A letter's "thank you for referring her" stays: only thanks that stand alone at the end go."""
    courtesy = f"(?:{CLOSING}|{THANKS}|{FAREWELL})"
    ending = rf"(?P<it>{courtesy}(?: [.,!]| <break>| {courtesy}){{0,12}})(?= $)"
    page.splice(
        page.remove(found.start, found.end, "sign-off") for found in page.find(ending) if stands_alone(found)
    )
    page.splice(filter(None, map(drop_aside, page.find(ASIDE))))
    page.splice(filter(None, map(drop_instruction, page.find(INSTRUCTION))))
    # "Good morning stiffness" and "okay to discharge" greet nobody.
    found = page.match(f"{GREETING}(?: {GREETING}){{0,3}}", 0)
    if found and (found.text[-1] in ".," or found.after() in AFTER_A_GREETING):
        page.splice([page.remove(0, found.end, "greeting")])


def stands_alone(found: Found) -> bool:
    return found.before() not in LEADING_WORDS | word_set("said says to no at “")


def drop_aside(found: Found) -> Edit | None:
    """There is no aside in "she would not let me see" or "hold on the aspirin"."""
    last = found.page.words[found.end - 1]
    ends_itself = last in PAUSES or found.after() in PAUSES
    takes_object = last == "on" or found.after() in FUNCTION_WORDS - words_of("subject")
    if found.before() in BEFORE_A_VERB or (takes_object and not ends_itself):
        return None
    keeps_stop = last == "." and found.before() not in PAUSES
    return found.page.remove(found.start, found.end - keeps_stop, "aside")


def drop_instruction(found: Found) -> Edit | None:
    """The typist's instruction goes to Crowd-R as a flag. It leaves the text only if its end was dictated."""
    page = found.page
    if found.before() in words_of("subject", "to", "patient", "relative"):
        return None
    reach = range(found.end, found.end + LONGEST_ASIDE)
    end = next((at for at in reach if page.word(at) in (".", "?", "<break>")), None)
    if end is None or found.before() not in PAUSES:
        found.doubt(
            "instruction", "This may be said to the typist. Follow it, and take it out of the report."
        )
        return None
    said = " ".join(page.source[page.tokens[found.start].first : page.tokens[end - 1].last + 1])
    page.doubt(page.tokens[found.start : end], "instruction", f'Said to the typist: "{said}".')
    return page.remove(found.start, end + (page.word(end) != "<break>"), "aside")
