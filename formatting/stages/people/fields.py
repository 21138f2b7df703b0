"""Reads who and what the report is about."""

from formatting.english.lexicon import NAMES, TITLES
from formatting.english.tables import PREPOSITIONS, any_of, words_of
from formatting.page import BOUNDARIES, PAUSES, Found, Kind, Page
from formatting.report import FIELDS, Report
from formatting.stages.figures.dates import write_date
from formatting.stages.people.identity import check_field, iso_date
from formatting.stages.people.names import fix_name, name_parts, read_name
from formatting.style import Style

VISIT = (
    r"(?:(?:new patient|initial|follow up|followup|office|clinic|progress|operative|op|procedure|admission"
    r"|discharge|consultation|consult|emergency room|emergency department|radiology|referral|telephone"
    r"|telehealth|annual|soap|postoperative|preoperative|physical|wellness|well child) ){0,3}"
    r"(?:note|report|summary|visit|letter|consultation|consult|history and physical|H&P|follow ?up|exam)"
)
LINK = r"(?: (?:is|was))?(?: [:,])?"
WHOSE = r"(?:the |his |her )?(?:patient's )?"
SERVICE = r"(?:service|visit|consultation|procedure|operation|exam|examination)"
LABELS = {
    "patient_name": rf"(?:the )?(?:patient(?:'s)? name|name of (?:the )?patient){LINK}",
    "date_of_birth": rf"{WHOSE}(?:date of birth|birth ?date|DOB|dob){LINK}",
    "record_number": rf"{WHOSE}(?i:(?:medical record|record|chart|hospital|mr|nhs|patient) number|mrn){LINK}",
    "date_of_service": rf"(?:the )?(?:date of (?:the )?{SERVICE}|(?:service|visit) date|DOS){LINK}",
    "author": rf"(?:dictated by|dictating (?:physician|doctor|provider)){LINK}",
    "visit_type": rf"(?:the )?(?:visit type|type of visit|work type|report type){LINK}",
}
COPY = (
    r"(?:and )?(?:please )?(?:also )?(?:(?:send|forward|fax) (?:a )?cop(?:y|ies)"
    r"(?: of (?:this|the)(?: note| report| letter)?)? to|(?:carbon )?cop(?:y|ies) to"
    r"|(?:cc|CC)(?: to)?)(?: :)?"
)
ROLE = (
    r"(?:the|his|her) (?:patient|(?:referring|primary care|family) (?:doctor|physician|provider)|(?i:gp|pcp))"
)
DICTATING = r"(?:\S+ ){1,4}dictating"
# These say nothing by themselves, and count only in the preamble.
PREAMBLE_LABELS = {
    "author": rf"this is(?= (?:doctor|dr|professor|nurse) | {DICTATING} )",
    "visit_type": rf"(?:with|this is) (?:an?|the)(?= {VISIT} (?:on|for|[.,]) )|dictating(?: an?| the)?",
    "patient_name": rf"(?:(?:on|for|regarding|re)(?: the| my| our)?(?: patient)?|(?:the )?patient){LINK}",
    "date_of_birth": r"born(?: on)?",
    "date_of_service": rf"(?:seen )?(?:on|for)|(?:today's date|today|date){LINK}",
}
IDENTIFIES = rf"(?:\S+ ){{2,7}}(?:{LABELS['date_of_birth']}|{LABELS['record_number']})"
FILLERS = r"[.,]|<break>|and|(?:i am|i'm)(?= dictating )|dictating|speaking|here|with a dictation"


def read_fields(page: Page) -> None:
    """The preamble leaves the text. A field said later, or laid out with a colon, is read and stays."""
    if end := read_preamble(page):
        page.splice([page.remove(0, end, "preamble")])
    for name, label in LABELS.items():
        for found in page.find(label):
            if found.before() not in PREPOSITIONS:
                read_value(page, name, found.end)
    edits = []
    for found in page.find(COPY):
        if is_instruction(found) and (after := read_copies(page, found.end)):
            own_stop = page.word(after) == "." and found.before() in BOUNDARIES
            edits.append(page.remove(found.start, after + own_stop, "copy to"))
    page.splice(edits)


def read_preamble(page: Page) -> int:
    """Reads for as long as only fields and words of dictating are said, and gives the index after them."""
    position = end = 0
    while position < len(page.words):
        if after := read_labelled(page, position, begun=end > 0):
            position = end = after
        elif filler := page.match(FILLERS, position):
            position = filler.end
            end = position if (end and filler.text != "and") or "dictat" in filler.text else end
        else:
            break
    return end


def read_labelled(page: Page, start: int, begun: bool) -> int | None:
    for name, label in LABELS.items():
        found = page.match(label, start)
        if found and (begun or ":" not in found.text) and (end := read_value(page, name, found.end)):
            return end
    for name, label in PREAMBLE_LABELS.items():
        may_open = name in ("author", "visit_type") or (
            name == "patient_name" and page.match(IDENTIFIES, start)
        )
        found = page.match(label, start) if name not in page.fields and (begun or may_open) else None
        is_sure = found and (name != "patient_name" or is_surely_name(page, found.end))
        if found and is_sure and (end := read_value(page, name, found.end)):
            return end
    return read_value(page, "author", start) if not begun and page.match(DICTATING, start) else None


def is_surely_name(page: Page, start: int) -> bool:
    """There is nobody named in "dictating for shingles"."""
    end = read_name(page, start)[1]
    known = NAMES.keys() | TITLES.keys() | name_parts(page.details.get("patient_name") or "")
    is_known = known & {word.lower() for word in page.words[start:end]}
    label_follows = page.match(f"(?:[.,] )?(?:{'|'.join(LABELS.values())})", end)
    stands_alone = page.word(start - 1) in ("on", "patient") and end - start > 1 and page.word(end) in PAUSES
    return bool(is_known or label_follows or stands_alone)


def read_value(page: Page, name: str, start: int) -> int | None:
    """Keeps the field's value, and gives the index after it."""
    value, end = "", start
    if name in ("patient_name", "author"):
        value, end = read_name(page, start)
        fix_name(page, start + (page.word(start) in TITLES), end)
    elif name == "visit_type" and (found := page.match(VISIT, start)):
        value, end = found.text[0].upper() + found.text[1:], found.end
    elif name == "record_number" and (found := page.match(r"(?:[A-Za-z]{1,3} )?[\d-]{3,}", start)):
        value, end = found.text.replace(" ", "").upper(), found.end
    elif name.startswith("date") and start < len(page.tokens) and page.tokens[start].kind is Kind.DATE:
        value, end = page.tokens[start].value or page.tokens[start].text, start + 1
    if not value:
        return None
    check_field(page, name, value, page.tokens[start:end])
    page.fields.setdefault(name, value)
    return end


def is_instruction(found: Found) -> bool:
    """The letter keeps "I will send a copy to her surgeon", and "5 cc" is a volume."""
    titled = found.after() in TITLES or found.after().lower() in NAMES
    if found.text.lower().startswith("cc"):
        return titled and not found.before()[:1].isdigit()
    has_subject = found.before() in words_of("subject", "auxiliary", "to", "article")
    return found.before() in PAUSES or (titled and not has_subject)


def read_copies(page: Page, start: int) -> int | None:
    end = None
    while True:
        role = page.match(ROLE, start)
        name, after = (role.text, role.end) if role else read_name(page, start)
        if not name:
            return end
        page.fields["copy_to"] = "; ".join(filter(None, [page.fields.get("copy_to"), name]))
        if not (link := page.match(rf"(?:,|and|, and)(?: to)?(?= {any_of(TITLES)} )", after)):
            return after
        start, end = link.end, after


def describe_fields(report: Report, style: Style) -> list[str]:
    """A line for each field that the report's text does not show."""
    lines = []
    for name, value in report.fields.items():
        day = iso_date(value) if name.startswith("date") else None
        written = write_date(style, day.month, day.day, day.year) if day else value
        if written not in report.text:
            lines.append(f"{FIELDS[name]}: {written}")
    return lines
