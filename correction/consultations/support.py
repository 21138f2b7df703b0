"""Links each sentence of a note to the turns that support it, and flags what the transcript lacks."""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import groupby

from correction.consultations.quotations import Quotations
from correction.consultations.record import Record
from correction.consultations.wording import COMMA, SIDES, SOFT_DENIALS, STOP, Mention, Stance, mentions
from formatting.english.tables import BLANK, HEADINGS
from formatting.report import Flag, Report, Span
from scoring.dosage import DOSE_UNITS, TIME_UNITS, UNITS, is_number
from scoring.speakers import name_of
from scoring.terms import Lexicon

UNSUPPORTED = "unsupported"
EXTRACTS = "Extracts from the transcript, sorted under headings."
HEADING = ":"  # in place of a label, for a line that is nothing but its label
LEAD = re.compile(
    r"\s*(?:[-•*]\s*|\d{1,2}[.)]\s+)?(?:(?P<label>[^\W\d_][^\W\d]*(?:[ /&,-]+[^\W\d]+){0,5}):(?!\S))?\s*"
)
SENTENCE = re.compile(r"\S.*?(?:(?<!\b[A-Za-z])(?<!\b[DM][rs])(?<!\bMrs)[.?!]+(?=\s)|$)")
# Distances in words: of one phrase, and of one exchange.
PHRASE, EXCHANGE = 4, 25
LONG_WORD = 7
LEAST_SHARE_SAID = 0.25
# A mention counts if it has this share of the best one's likeness to the sentence.
NEARLY_AS_FIT = 0.7
OTHER_SIDE = {"left": "right", "right": "left"}

Claim = Sequence[Mention]


def check_note(note: str, transcript: str, lexicon: Lexicon | None = None) -> Report:
    """The note as a report, with its links and flags."""
    record = Record(transcript, lexicon or Lexicon.default())
    speakers = {name_of(turn.role) for turn in record.turns}
    spans, flags = [], []
    quotations = Quotations(record)
    for start, end, label in sentences(note, speakers):
        text = note[start:end]
        claim = mentions(text, record.lexicon)
        if label == HEADING:
            # A heading of the clinic's own need not have been said, but a drug in it must have been.
            first, last, faults = -1, -1, list(drugs(claim, record))
        elif label in speakers and (quoted := quotations.find(text, speakers)):
            first, last = record.stretch(quoted.first, 0)[0], record.stretch(quoted.last, 1)[1]
            faults = quoted.faults
        else:
            places = record.best_places(_keys(claim), EXCHANGE // 2)
            first, last = _link(claim, places[0], record) if places else (-1, -1)
            # In "Left knee: swollen" the label is a part of the claim, and in "Skin: no rash" it is not.
            lead = mentions(f"{label}:", record.lexicon)
            if any(mention.is_drug or mention.word in SIDES for mention in lead):
                claim = lead + claim
            faults = [fault for check in CHECKS for fault in check(claim, record)]
        if first >= 0:
            spans.append(Span(start, end, first, last))
        if faults:
            flags.append(Flag(UNSUPPORTED, " ".join(dict.fromkeys(faults)), start, end, first, last))
    return Report(note, flags=flags, spans=spans)


def sentences(note: str, speakers: Collection[str] = ()) -> Iterator[tuple[int, int, str]]:
    """Where each starts and ends, and the label that leads its line.

    A line that is led by a speaker is a quotation, and is taken whole.
    """
    for line in re.finditer(r"[^\n]+", note):
        lead = LEAD.match(line[0])
        assert lead
        label, rest = lead["label"] or "", line[0][lead.end() :].rstrip()
        if label in speakers and rest:
            yield line.start() + lead.end(), line.start() + lead.end() + len(rest), label
        elif label and not rest and label.lower() not in HEADINGS:
            yield line.start() + lead.start("label"), line.start() + lead.end("label"), HEADING
        elif rest != EXTRACTS and rest.lower() not in HEADINGS:
            for found in SENTENCE.finditer(rest):
                if any(map(str.isalnum, found[0].replace(BLANK, ""))):
                    start = line.start() + lead.end() + found.start()
                    yield start, start + len(found[0]), label


def _keys(claim: Claim) -> set[str]:
    return {mention.key for mention in claim if mention.key}


def _topic(claim: Claim) -> set[str]:
    """What is spoken of, as against how much and on which side."""
    measures = UNITS | TIME_UNITS | SIDES
    return _keys([m for m in claim if not is_number(m.word) and m.word not in measures])


def _link(claim: Claim, place: int, record: Record) -> tuple[int, int]:
    """From the first to the last turn that has the claim's words nearby, with the answer to a question."""
    near = [at for key in _keys(claim) for at in record.where(key) if abs(at - place) <= EXCHANGE // 2]
    first, last = record.stretch(min(near), PHRASE * 3)[0], record.stretch(max(near), PHRASE * 3)[1]
    following = record.turns[record.turn_at(max(near)) + 1 :][:1]
    if following and following[0].first - last <= 2 and len(following[0].words) <= 2 * PHRASE:
        last = following[0].first + len(following[0].words) - 1
    return first, last


def nothing_said(claim: Claim, record: Record) -> Iterator[str]:
    keys = _keys(claim)
    if sum(bool(record.where(key)) for key in keys) < LEAST_SHARE_SAID * len(keys):
        yield "Nothing in the transcript supports this."


def drugs(claim: Claim, record: Record) -> Iterator[str]:
    for mention in claim:
        if mention.is_drug and mention.key and not record.where(mention.key):
            yield f"The transcript does not name {mention.word}."


def numbers(claim: Claim, record: Record) -> Iterator[str]:
    for at, number in enumerate(claim):
        if not is_number(number.word):
            continue
        unit = next((m for m in claim[at + 1 : at + 2] if m.word in UNITS | TIME_UNITS), None)
        places, subject = record.where(number.key), _topic(claim)
        if re.fullmatch(r"(19|20)\d\d", number.key) and not unit:
            places = [*places, *record.where(number.key[2:])]  # A year may be said short.
        if unit and number.key == "1" and unit.word not in DOSE_UNITS:
            places = record.where(unit.key)  # "A week" is 1 week.
        elif unit:
            places = [place for place in places if _may_be_in(unit, place, record)]
        if unit and unit.word in DOSE_UNITS and (drug := _drug_of(claim, at)) and record.where(drug.key):
            places = [place for place in places if _may_be_of(drug, place, record)]
        elif any(map(record.where, subject)):
            places = [place for place in places if record.fit(subject, place, 2 * EXCHANGE)]
        if not places:
            amount = f"{number.word} {unit.word}" if unit else number.word
            yield f"The transcript does not say {amount} of this."


def _may_be_in(unit: Mention, place: int, record: Record) -> bool:
    """A unit often goes unsaid, but another must not be said in its place."""
    following = [m for m in record.words[place + 1 : place + 2] if m.word in UNITS | TIME_UNITS]
    return not following or record.is_near(unit.key, place + 2, 2)


def _drug_of(claim: Claim, at: int) -> Mention | None:
    after = claim[at + 3 : at + 4] if [m.word for m in claim[at + 2 : at + 3]] == ["of"] else []
    return next((m for m in (*after, *reversed(claim[max(0, at - 2 * PHRASE) : at])) if m.is_drug), None)


def _may_be_of(drug: Mention, place: int, record: Record) -> bool:
    """A dose is of the drug that was last named, or of one that is named right after it."""
    named = (m for m in reversed(record.words[max(0, place - 3 * EXCHANGE) : place]) if m.is_drug)
    return (next(named, drug).key == drug.key and record.is_near(drug.key, place, 3 * EXCHANGE)) or (
        record.is_near(drug.key, place + PHRASE, PHRASE)
    )


def sides(claim: Claim, record: Record) -> Iterator[str]:
    for at, side in enumerate(claim):
        if side.word in OTHER_SIDE:
            ours, theirs = (
                _fit_of_side(word, claim, at, record) for word in (side.word, OTHER_SIDE[side.word])
            )
            if not ours or ours < theirs:
                yield f"The transcript does not put this on the {side.word}."


def _fit_of_side(side: str, claim: Claim, at: int, record: Record) -> float:
    """How well the best mention of a side fits the claim's words. Failing any, the commoner side wins."""
    part = _topic(claim[at + 1 : at + 3]) or _topic(claim[max(0, at - PHRASE) : at])
    around, places = _topic(claim[max(0, at - 3 * PHRASE) : at + 2 * PHRASE]), record.where(side)
    fits = (record.fit(part, place, PHRASE) + record.fit(around, place, 3 * PHRASE) / 2 for place in places)
    return max(fits, default=0) + math.log(1 + len(places)) / 5


def negations(claim: Claim, record: Record) -> Iterator[str]:
    for stance, run in groupby(claim, lambda mention: mention.stance):
        items = [list(item) for _, item in groupby(run, lambda m: m.word in (COMMA, STOP, "or", "and"))]
        heard = [(item, _stances(item, claim, record)) for item in items if _topic(item)]
        for item, found in heard:
            yes, no = found[Stance.AFFIRMED], found[Stance.DENIED]
            if stance is Stance.DENIED:
                if yes > no or not any(found for _, found in heard):
                    yield f"The transcript does not deny “{_quote(item)}”."
            elif any(mention.word in SOFT_DENIALS for mention in item):
                continue
            elif no > yes:
                yield f"The transcript denies “{_quote(item)}”."
            elif denied := [mention for mention in item if _only_denied(mention, record)]:
                yield f"The transcript denies “{_quote(denied)}”."


def _only_denied(mention: Mention, record: Record) -> bool:
    """Whether a medical or a long word is never affirmed, however well the words around it match."""
    telling = mention.word in record.lexicon.types or len(mention.key) >= LONG_WORD
    stances = {record.words[at].stance for at in record.where(mention.key)}
    return telling and Stance.DENIED in stances and Stance.AFFIRMED not in stances


def _stances(item: Claim, claim: Claim, record: Record) -> Counter[Stance]:
    """How the transcript stands to these words, where it says most of them and of their sentence."""
    topic = _topic(item)
    said = sorted(key for key in topic if record.where(key))
    if 2 * len(said) < len(topic):
        return Counter()
    places = record.best_places(said, PHRASE)
    fits = [record.fit(_keys(claim), at, 3 * PHRASE) for at in places]
    fitting = (at for at, fit in zip(places, fits, strict=True) if fit >= NEARLY_AS_FIT * max(fits))
    return Counter(record.words[at].stance for at in fitting)


def _quote(item: Claim) -> str:
    return " ".join(mention.word for mention in item if mention.key)


CHECKS: list[Callable[[Claim, Record], Iterator[str]]] = [nothing_said, drugs, numbers, sides, negations]
