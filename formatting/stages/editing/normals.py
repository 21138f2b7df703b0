"""Normals: an author's stored texts, put in where they ask for them."""

import re

from formatting.english.tables import FUNCTION_WORDS, Phrases, word_set
from formatting.page import Kind, Page, Reading
from formatting.report import FIELDS
from formatting.reverse import speak

REQUEST = r"(?:please )?(?:insert|use|enter|add|put in|pull in|include)(?: (?:my|the|our|a))?|my"
NOUNS = ("template", "macro", "normal", "text")
UNKNOWN = (
    r"(?:please )?(?:insert my(?: (?!period|comma|new|next)[a-z]+){1,3}"
    r"|(?:insert|use|enter|add|put in) (?:my|the) (?:[a-z]+ ){1,4}(?:template|macro)"
    r"|(?:use|enter|put in) my (?:normal|standard|usual)(?: (?!period|comma|new|next)[a-z]+){1,2}"
    r"|my closing statement)"
)
FIELD = re.compile(r"\[([^\[\]\n]+)\]")


def insert_normals(page: Page) -> None:
    names = {
        name: re.sub("^my | (?:template|macro)$", "", speak(name, punctuation=False)) for name in page.normals
    }
    loose = {
        f"{lead} {said}": name for name, said in names.items() for lead in ("normal", "standard", "usual")
    }
    phrases = Phrases((loose | {said: name for name, said in names.items() if said}).items())
    if names:
        page.scan(
            word_set("please insert use enter add put pull include my"),
            lambda start: read_request(page, phrases, start),
            doubts="normal",
        )
    edits = []
    for found in page.find(UNKNOWN):
        if found.before() not in ("to", "will", "i", "we", "not") and not found.near(
            r"\bmy (?:finger|hand|needle)", 0
        ):
            found.doubt("normal", "This asks for a normal that the author has not stored.")
            edits.append(page.replace(found.start, found.end, f"[{found.text}]"))
    page.splice(edits)


def read_request(page: Page, phrases: Phrases[str], start: int) -> Reading | None:
    request = page.match(REQUEST, start)
    found = phrases.match(page.words, request.end) if request else None
    if (
        not request
        or not found
        or page.word(start - 1) in FUNCTION_WORDS - {"and", "then", "also", "today", "now"}
    ):
        return None
    name, end = found
    end += page.word(end) in NOUNS
    # "Use the inhaler" and "my exam shows" ask for nothing, even if a normal has that name.
    is_marked = page.word(end - 1) in NOUNS or end - request.end > 1 or "insert" in request.text
    is_subject = request.text == "my" and page.word(end) in word_set(
        "is was shows showed of reveals revealed"
    )
    if is_subject or not (is_marked or request.text.endswith(" my")):
        return None
    amended = page.word(end + (page.word(end) == "comma")) in ("except", "but", "with", "without", "change")
    doubt = "The author changes this normal: make the inserted text agree with what follows." * amended
    text = "\n".join(filter(None, map(str.strip, page.normals[name].splitlines())))
    return Reading(text, end, Kind.NORMAL, doubt, name)


def fill_normals(page: Page) -> None:
    """Fills the fields that name a detail of the dictation, and flags the rest."""
    known = {label.lower(): page.details.get(name) or page.fields.get(name) for name, label in FIELDS.items()}
    for token in page.tokens:
        if token.kind is Kind.NORMAL:
            token.text = FIELD.sub(
                lambda label: str(known.get(label[1].lower().replace("_", " ")) or label[0]), token.text
            )
            if labels := FIELD.findall(token.text):
                page.doubt([token], "normal", f"Fill in: {', '.join(labels)}.")
