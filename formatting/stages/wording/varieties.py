"""US and UK spelling."""

import re
from functools import cache, lru_cache

from formatting.english.tables import read_table
from formatting.page import Kind, Page

VARIETIES = ("us", "uk")


@cache
def foreign_stems(variety: str) -> tuple[re.Pattern[str], dict[str, str]]:
    """A pattern for the other variety's stems, and what each becomes. A "hospitalist" holds no "-ise"."""
    own = VARIETIES.index(variety)
    stems = {row[1 - own]: row[own] for row in read_table("spellings.tsv")}
    patterns = (stem + "(?=e|ing|ation)" * stem.endswith(("iz", "is")) for stem in stems)
    return re.compile("|".join(patterns)), {old.strip("^$"): new.strip("^$") for old, new in stems.items()}


@lru_cache(maxsize=50_000)
def respelled(word: str, variety: str) -> str:
    pattern, stems = foreign_stems(variety)
    return pattern.sub(lambda stem: stems[stem[0]], word)


def respell(page: Page) -> None:
    for token in page.tokens:
        word = token.text.lower()
        if (token.kind is Kind.WORD or token.heading) and (
            new := respelled(word, page.style.spelling)
        ) != word:
            token.text = new.upper() if token.text.isupper() else new.title() if token.text.istitle() else new
    page.put(page.tokens)
