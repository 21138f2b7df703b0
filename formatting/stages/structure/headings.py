"""Headings: finds them, writes them the clinic's way, and orders the sections under them."""

import re
from collections import Counter

from formatting.english.lexicon import DIAGNOSES
from formatting.english.tables import (
    DETERMINERS,
    FINITE_VERBS,
    HEADINGS,
    LEADING_WORDS,
    PREPOSITIONS,
    Phrases,
    word_set,
)
from formatting.page import BOUNDARIES, PAUSES, PLAIN, Edit, Kind, Page, Token

LONGEST_HEADING = 7
INTRODUCING = FINITE_VERBS | word_set("following follows including dear i we he she ,")
RUNNING_ON = FINITE_VERBS | PREPOSITIONS | word_set("and or , . / -") | {""}
SECTIONS = {name: False for name, heading in HEADINGS.items() if heading.level == "section"}
USUAL_SECTIONS = Phrases(SECTIONS.items())  # True marks a heading from the clinic's style.
DIAGNOSTIC = re.compile("diagnos|impression|assessment|^procedures?(?: performed)?$|operation")


def name_of(words: list[str]) -> str:
    return " ".join(re.findall("[a-z]+", " ".join(words).lower()))


def meaning_of(name: str) -> str:
    return HEADINGS[name].meaning if name in HEADINGS else name


def own_headings(page: Page) -> dict[str, str]:
    return {meaning_of(name_of([heading])): heading for heading in page.style.headings}


def add_missing_colons(page: Page) -> None:
    """A section's name that stands alone, or that opens a paragraph or a list, is a heading."""
    own = {name_of([heading]): True for heading in page.style.headings}
    names, edits = Phrases((SECTIONS | own).items()) if own else USUAL_SECTIONS, list[Edit]()
    for start in range(len(page.words)):
        if page.word(start - 1) in ("", ".", "<break>") and (found := names.match(page.words, start)):
            is_own, end = found
            after, opens_line = page.word(end), page.word(start - 1) != "."
            leads_list = page.word(end + (after == ",")) == "<item>"
            alone = after in (".", "<break>") and opens_line and end + 1 < len(page.words)
            runs_on = after in RUNNING_ON or after.endswith("ed") or ":" in page.words[end : end + 3]
            is_plain = end - start > 1 or after in DETERMINERS | LEADING_WORDS
            if after in (".", ",") and (leads_list or alone):
                edits.append(page.replace(end, end + 1, ":", Kind.MARK))
            elif leads_list or alone or (not runs_on and (is_own or (opens_line and is_plain))):
                edits.append((end, end, [page.tokens[end - 1].beside(":", Kind.MARK)]))
    page.splice(edits)


def write_headings(page: Page) -> None:
    add_missing_colons(page)
    edits, own = list[Edit](), own_headings(page)
    for colon, word in enumerate(page.words):
        if word != ":" or (start := heading_start(page, colon)) is None:
            continue
        first, before, name = page.tokens[start], page.word(start - 1), name_of(page.words[start:colon])
        place = "line" if before in ("", "<break>", "<normal>") else "nested" if before == ":" else "inline"
        lead = [] if before in PAUSES else [page.tokens[start - 1].beside(".", Kind.MARK)]
        if place == "inline" and before != "<item>" and (name in SECTIONS or meaning_of(name) in own):
            lead, place = [*lead, Token("\n", Kind.BREAK, first.first, first.first)], "line"
        tokens = page.tokens[start:colon]
        if meaning_of(name) in own:
            tokens = page.replace(start, colon, own[meaning_of(name)])[2]
        else:
            set_case(tokens, page.model.headings.get(name, {}).get(place), place)
        for token in tokens:
            token.heading = True
        edits.append((start, colon, lead + tokens))
    page.splice(edits)


def set_case(tokens: list[Token], usual: str | None, place: str) -> None:
    """Capitals throughout, unless the clinic writes it otherwise or it stands inside a paragraph."""
    words = [token for token in tokens if token.kind in PLAIN]
    if usual is None or usual.isupper():
        parts = [token.text.upper() for token in words] if usual or place != "inline" else []
    else:
        parts = re.split("[ /-]", usual)
    if [part.lower() for part in parts] == [token.text.lower() for token in words]:
        for token, part in zip(words, parts, strict=True):
            token.text, token.kind = part, Kind.FIXED
    if [token.text for token in words] == ["FOLLOW", "UP"]:
        words[1].glue = "-"


def heading_start(page: Page, colon: int) -> int | None:
    """The whole clause before a colon, if it is short and has no verb; or a known name at its end."""
    known = None
    for start in range(colon - 1, max(colon - LONGEST_HEADING, 0) - 1, -1):
        if page.words[start] in BOUNDARIES or page.tokens[start].kind not in (*PLAIN, Kind.MARK):
            break
        words, before = page.words[start:colon], page.word(start - 1)
        name = name_of(words)
        is_known = name in HEADINGS or name in page.model.headings
        if before in BOUNDARIES and not INTRODUCING.intersection(words) and words[-1] not in PREPOSITIONS:
            # In "no fever past medical history colon", the stop was left out.
            follows_sentence = known and name_of(page.words[known:colon]) in SECTIONS and known - start > 1
            is_new_line = before in ("", "<break>") and known and known - start < 3
            return start if name and (is_known or is_new_line or not follows_sentence) else known
        if is_known and before not in LEADING_WORDS and page.tokens[start].kind in PLAIN:
            known = start
    return known


def split_sections(page: Page) -> list[tuple[str, list[Token]]]:
    """Gives each heading's name with its tokens, from the break before it. Text before any has no name."""
    sections: list[tuple[str, list[Token]]] = [("", [])]
    for index, token in enumerate(page.tokens):
        before = page.word(index - 1)
        if token.heading and before in ("", "<break>", "<normal>"):
            lead = (
                sections[-1][1].pop()
                if before == "<break>"
                else Token("\n", Kind.BREAK, token.first, token.first)
            )
            sections.append((name_of(page.words[index : page.words.index(":", index)]), [lead]))
        sections[-1][1].append(token)
    return sections


def order_sections(page: Page) -> None:
    """Headings that the clinic does not list travel with the section above. A heading used twice stops it."""
    order = {meaning: place for place, meaning in enumerate(own_headings(page))}
    if not order:
        return
    groups: list[tuple[int, list[Token]]] = [(-1, [])]
    for name, tokens in split_sections(page):
        if meaning_of(name) in order:
            groups.append((order[meaning_of(name)], []))
        groups[-1][1].extend(tokens)
    if max(Counter(place for place, _ in groups).values()) == 1:
        page.put([token for _, tokens in sorted(groups, key=lambda group: group[0]) for token in tokens])


def expand_diagnoses(page: Page) -> None:
    if page.style.expand_diagnoses:
        for name, tokens in split_sections(page):
            for token in tokens if DIAGNOSTIC.search(name) else ():
                if token.text.upper() in DIAGNOSES and not token.heading:
                    token.text, token.kind = DIAGNOSES[token.text.upper()], Kind.FIXED
        page.put(page.tokens)
