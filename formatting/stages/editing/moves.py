"""Afterthoughts that belong in an earlier section: "add to the medications aspirin 81 mg"."""

from collections import Counter, defaultdict

from formatting.english.tables import any_of, words_of
from formatting.page import PAUSES, WORDS, Kind, Page, Token
from formatting.stages.structure.headings import SECTIONS, meaning_of, name_of, split_sections

SECTION = rf"(?P<section>(?i:{any_of(SECTIONS)}))(?: section| list)?(?: above)?"
LEAD = r"(?:(?:oh|and|also|please|can you|could you|,) ){0,3}"
ADD = r"(?:add|insert|put)"
WHOSE = r"(?:the |his |her )?"
MOVES = (
    rf"{LEAD}(?:go back and )?{ADD} (?:this )?(?:to|under|in|into) {WHOSE}{SECTION}(?: [:,]| that)?",
    rf"{LEAD}(?:go back (?:up )?to|back in|(?:back )?under) {WHOSE}{SECTION}(?: ,| and)?(?: please)? {ADD}"
    r"(?: [:,]| that)?",
)
# "Add lisinopril to the medications" may as well be the plan.
UNCLEAR = (
    rf"{LEAD}(?:add|put|move) (?:\S+ ){{1,8}}?(?:to|under) the {SECTION}(?= [.<])",
    rf"{LEAD}go back (?:up )?to the {SECTION}",
)
UNCLEAR_REACH = "The author may want text moved, but its reach is unclear. Nothing was moved."
BEFORE_A_VERB = words_of("subject", "auxiliary", "be", "to", "negation")
LONGEST_MOVE = 40


def mark_moves(page: Page) -> None:
    """Makes each request one token, while only dictated punctuation can show where its text ends."""
    for pattern in MOVES:
        edits = []
        for found in page.find(pattern):
            ahead = page.words[found.end : found.end + LONGEST_MOVE]
            if found.before() in BEFORE_A_VERB:
                continue
            if "." in ahead[1:] or "<break>" in ahead[1:] or 0 < len(ahead) < 8:
                edits.append(
                    page.replace(found.start, found.end, found.text, Kind.MOVE, found["section"].lower())
                )
            else:
                found.doubt("move", UNCLEAR_REACH)
        page.splice(edits)
    for pattern in UNCLEAR:
        for found in page.find(pattern):
            if found.before() in PAUSES:
                found.doubt("move", UNCLEAR_REACH)


def carry_out_moves(page: Page) -> None:
    if "<move>" not in page.words:
        return
    sections = split_sections(page)
    counts = Counter(meaning_of(name) for name, _ in sections)
    moved: dict[str, list[list[Token]]] = defaultdict(list)
    kept = [lift_moves(page, tokens, counts, moved) for _, tokens in sections]
    for (name, _), tokens in zip(sections, kept, strict=True):
        append_moves(page, tokens, moved[meaning_of(name)])
    page.put([token for tokens in kept for token in tokens])


def lift_moves(
    page: Page, tokens: list[Token], counts: Counter[str], moved: dict[str, list[list[Token]]]
) -> list[Token]:
    """Puts the sentence after each request into `moved`, and gives what stays."""
    kept = target = list[Token]()
    for token in tokens:
        if token.kind is Kind.MOVE and counts[meaning_of(token.value)] == 1:
            if kept and kept[-1].kind in WORDS:
                kept.append(kept[-1].beside(".", Kind.MARK))
            page.list_removed([token], "move")
            target = []
            moved[meaning_of(token.value)].append(target)
            continue
        if token.kind is Kind.MOVE:
            page.doubt([token], "move", f"The report has no single {token.value} section to add this to.")
            token.text, token.kind = f"[{token.text}]", Kind.FIXED
        target = kept if token.kind in (Kind.BREAK, Kind.ITEM) else target
        target.append(token)
        target = kept if token.text == "." else target
    return kept


def append_moves(page: Page, tokens: list[Token], additions: list[list[Token]]) -> None:
    label = next((token.text for token in reversed(tokens) if token.kind is Kind.ITEM), "")
    said = name_of([token.text for token in tokens if not token.heading])
    for addition in filter(None, additions):
        if label:
            label = "-" if label == "-" else f"{int(label[:-1]) + 1}."
            tokens.append(Token(label, Kind.ITEM, addition[0].first, addition[0].first))
        elif tokens[-1].kind in WORDS:
            tokens.append(tokens[-1].beside(".", Kind.MARK))
        if said.startswith(("no ", "none", "nkda", "negative")):
            page.doubt(addition, "move", "This section also says that there are none. Make the two agree.")
        tokens += addition
