"""Numbers with a notation of their own: levels, stages, sutures, fractions, scores, ratios and sizes."""

import re
from collections.abc import Callable
from itertools import pairwise

from formatting.english.numbers import ROMAN, TENS
from formatting.english.tables import UNIT_WORDS, UNITS, any_of, word_set
from formatting.page import Found, Page

N = r"\d+(?:\.\d+)?"
NO_UNIT = rf"(?! {any_of(UNIT_WORDS - {'u', 'gray'})} )"
METRIC = any_of(
    [
        "percent",
        "million",
        *(word for unit in UNITS if unit.kind in ("dose", "measure") for word in unit.spoken),
    ]
)
LENGTH = any_of(word for unit in UNITS if unit.written in ("cm", "mm", "inches") for word in unit.spoken)
TIME = any_of(word for unit in UNITS if unit.kind == "time" for word in unit.spoken)
THREAD = any_of(
    word_set(
        "vicryl nylon prolene monocryl silk chromic ethibond ethilon pds PDS dexon catgut gut plain "
        "polysorb nurolon biosyn maxon surgilon ticron fiberwire mersilene polypropylene suture sutures "
        "stitch stitches"
    )
)
SPINE = {"C": 8, "T": 12, "L": 5, "S": 5}
LEVELS = [f"{region}{level}" for region, count in SPINE.items() for level in range(1, count + 1)]
PARTS = {"half": 2, "third": 3, "quarter": 4}
PART = r"(?P<part>half|quarter|third)s?"
DECADES = {f"{word[:-1]}ies": value for value, word in TENS.items()}
SIGNS = {"plus": "+", "minus": "-", "negative": "-"}
IS = "(?: of| is| was)?"
LISTED = "nerves?|CN|cn|leads?"
STAGED = "stage|class|factor|phase|tanner|mallampati"
STAGE_LETTER = rf"(?: [bc]| a(?! (?:{TIME}|few|\d+|couple|long) ))?"
SPREAD_OVER = "mins?|hrs|visits|readings|doses|sessions"
SCORED = word_set("reflexes pulses is was plus as")


def grouped(digits: str, least: int = 10_000) -> str:
    whole, point, decimals = digits.partition(".")
    return f"{int(whole):,}{point}{decimals}" if len(whole) < 19 and int(whole) >= least else digits


def write_levels(found: Found) -> str | None:
    """Joins vertebrae, as L4-L5. "S1 S2" are heart sounds unless the spine is spoken of."""
    said = re.findall(r"([ctls]?) ?(\d+)", found.text)
    levels: list[str] = []
    for letter, number in said:
        levels.append(f"{letter.upper() or levels[-1][0]}{number}")
    if levels[0] not in LEVELS or found.before() in ("vitamin", "hepatitis", "protein"):
        return None
    if levels == ["S1", "S2"] and not found.near("sacr|dis[ck]|nerve|level|spin|dermat"):
        return "S1, S2"
    text = levels[0]
    for (above, level), (letter, number) in zip(pairwise(levels), said[1:], strict=True):
        step = LEVELS.index(level) - LEVELS.index(above) if above in LEVELS and level in LEVELS else 0
        joins = step == 1 or (step > 1 and letter and len(levels) == 2)
        text += f"-{level}" if joins else f" {level if letter else number}"
    return text


def write_tumor_stage(found: Found) -> str:
    parts = re.findall(r"([tnm]) ([\dx])(?: ([a-d])\b)?", found.text)
    return found[1].strip() + " ".join(f"{letter}{extent}".upper() + part for letter, extent, part in parts)


def write_roman(found: Found) -> str | None:
    if not all(0 < int(number) <= 12 for number in re.findall(r"\d+", found.text)):
        return None
    is_noun = found.before(2) in ("this", "that", "risk")  # "At this stage two options remain".
    if is_noun or found.after() == "times" or (found.before() == "leads" and found.after() == "to"):
        return None
    text = re.sub(r"(?<=\d) (?:[-–] )?(?=12)", "-", found.text).replace(" ,", ",")
    case = str.lower if found.before() == "factor" else str.upper
    text = re.sub(r" ([abc])$", lambda letter: case(letter[1]), text)
    return re.sub(r"\d+", lambda number: ROMAN[int(number[0]) - 1], text)


def write_fraction(found: Found) -> str | None:
    """Decimals go with metric units, and fractions with the rest."""
    whole = found.match.groupdict().get("whole", "")
    top, bottom = int(found["top"]) if found["top"].isdigit() else 1, PARTS[found["part"]]
    if top >= bottom:
        return None
    if bottom != 3 and re.fullmatch(METRIC, found.after()):
        return f"{whole or 0}{str(top / bottom)[1:]}"
    return f"{whole} {top}/{bottom}".strip()


def write_over(found: Found) -> str:
    return re.sub(r" (?:over|out of|/) ", "/", found.text).replace(" plus", "+").replace(" minus", "-")


def write_score(found: Found) -> str | None:
    """Leaves a count such as "two out of five children" in words."""
    after = found.after()
    is_plural = (after.endswith("s") and after not in SCORED) or after in word_set(
        "children people men women"
    )
    return None if is_plural or after in UNIT_WORDS else write_over(found)


def write_times(found: Found) -> str | None:
    is_size = found.text[0] == "x" and found.before() in UNIT_WORDS and found.after() in UNIT_WORDS
    is_noun = found.before() in word_set("several many multiple few at all of")
    return None if is_size or is_noun or found.before()[-1:].isdigit() else f"x{found[1]}"


def write_by(found: Found) -> str | None:
    """There is no size in "reduce Lantus 20 by 2"."""
    is_step = found.text == "by" and found.near("reduc|increas|decreas|titrat|taper", 4)
    return None if is_step and not found.near(rf"\b{LENGTH}\b") else "x"


def write_sign(found: Found) -> str | None:
    is_operator = found.before() == "or" or found.before()[-1:].isdigit()
    return None if is_operator else SIGNS[found["sign"]] + found["number"]


def write_code(found: Found) -> str | None:
    is_name = found.before() in ("hepatitis", "hep", "plan") or (
        found.before() == "vitamin" and found[1] not in "bd"
    )
    return None if is_name else found.text.upper().replace(" ", "")


RULES: list[tuple[str, str | Callable[[Found], str | None]]] = [
    (r"roman (?:numeral )?([1-9]|1[012])", lambda found: ROMAN[int(found[1]) - 1]),
    (r"numeral (\d+)", r"\1"),
    # Codes of a letter and a number.
    (r"([pc] )?t [0-4x](?: [a-d])? n [0-3x](?: [a-c])?(?: m [01x])?", write_tumor_stage),
    (r"g (\d\d?) (?:(,) )?p (\d{1,4})", r"G\1\2 P\3"),
    (r"gravida (\d\d?) (?:, )?para (\d{1,4})", r"gravida \1, para \2"),
    (rf"[ctls] \d\d?{NO_UNIT}(?: (?:[-/–] )?(?:[ctls] )?\d\d?{NO_UNIT}){{0,6}}", write_levels),
    (rf"([bdgpv]) [1-6]{NO_UNIT}(?! (?:tablets?|daily|times) )", write_code),
    (r"(?<!\d )u ([1235]00)", r"U-\1"),
    # Letters that stand for a unit only here.
    (r"\d\d (?P<it>g)(?= (?:needle|IV|angiocath|catheter|cannula) )", "gauge"),
    (rf"{N} (?P<it>l)(?= (?:oxygen|O2|nasal|of|per|bolus) )", "liters"),
    # Roman numerals.
    (
        rf"(?:{LISTED}) (?P<it>\d\d?(?:(?: ,)?(?: (?:through|to|and|[-–]))? \d\d?){{0,11}}){NO_UNIT}",
        write_roman,
    ),
    (rf"(?:{STAGED}) (?P<it>\d\d?(?: (?:to|or|and|,) [1-5])?{STAGE_LETTER}){NO_UNIT}", write_roman),
    # Sutures.
    (rf"(\d|1[01]) (?:oh|o|0|- 0|to 0)(?= (?:[a-z]+ ){{0,2}}{THREAD} )", r"\1-0"),
    (rf"(?:oh|o|0)(?= {THREAD} )", "0"),
    (rf"(?:{THREAD}|with|using) (?P<it>([2-9]|10) (?:oh|o))", r"\2-0"),
    # Fractions, scores and ratios.
    (r"(\d\d) and ([1-6]) sevenths?", r"\1 \2/7"),
    (rf"(?P<whole>\d+) and (?P<top>a|[123]) {PART}", write_fraction),
    (rf"(?:(?P<top>a|[123]) )?{PART}(?<!third)(?: (?:of )?an?)?(?= (?:{METRIC}|inch) )", write_fraction),
    (
        rf"{N}(?: plus| minus)?(?: (?:over|/) {N}(?: plus(?! \d))?){{1,3}}(?! (?:{TIME}|{SPREAD_OVER}) )",
        write_over,
    ),
    (rf"{N}(?: plus| minus)? out of (?:4|5|6|10|15|30)", write_score),
    (rf"1 (?:to|:) (\d{{4,}}){NO_UNIT}", lambda found: f"1:{grouped(found[1])}"),
    (rf"(?:ratio|titer|titre|dilution){IS} (?P<it>(\d+) to (\d+))", r"\2:\3"),
    (r"(\d+) : (\d+)", r"\1:\2"),
    # Sizes: each rule finds every other "by" of a chain, so there are two.
    *[(rf"{N}(?: {LENGTH})? (?P<it>by|x)(?= {N}(?: {LENGTH} |{NO_UNIT} ))", write_by)] * 2,
    # Signs and multiples.
    (rf"gleason(?: score| grade)?{IS} (?P<it>(\d) plus (\d))", r"\2+\3"),
    (r"([1-4]) plus(?! or | \d)|(\d+) plus(?= (?:years?|pack) )", r"\1\2+"),
    (r"(?:times|x) (\d\d?)(?! [-x] )", write_times),
    (rf"(?P<sign>minus) (?P<number>{N})", write_sign),
    (rf"(?P<sign>plus|negative) (?P<number>{N})(?= station )", write_sign),
    (rf"(?:score|excess|station|balance){IS} (?P<it>(?P<sign>plus|negative) (?P<number>{N}))", write_sign),
    (r"([1-9]) hundreds", r"\g<1>00s"),
    (rf"(?:(19|20|[12]) )?({any_of(DECADES)})", lambda found: f"{found[1]}{DECADES[found[2]]}s"),
]


def write_notation(page: Page) -> None:
    for pattern, write in RULES:
        page.rewrite(pattern, write)
