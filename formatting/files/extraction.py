"""The text of one written report, a paragraph to a line, from TXT, DOCX, RTF or PDF."""

import io
import logging
import re
from itertools import pairwise

from formatting.files.unpacking import MEGABYTE, OLD_OFFICE, damage_reported, decode, open_zip

MOST_DOCUMENT_XML = 100 * MEGABYTE
MOST_PAGES = 2000
TEXT_SUFFIXES = ("", ".txt", ".text", ".md")
# The runs that are a paragraph's own: tracked insertions count; deletions and anchored text boxes do not.
RUNS = "./w:r | ./*[not(self::w:del or self::w:moveFrom)]//w:r[not(ancestor::w:del)]"
PAGE_NUMBER = re.compile(r"page \d+(?: of \d+)?", re.IGNORECASE)
OPENS_PARAGRAPH = re.compile(r"(?:\d+[.)]|[-•*]) |[A-Z][A-Za-z /&]{1,40}:")
WIDEST_PAGE = 140  # Characters. A text with a longer line was not wrapped to a page.

# Its warnings about a damaged file quote the file.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)


def extract_text(data: bytes, suffix: str) -> str:
    """Goes by the content where that tells, since many a ".doc" is RTF."""
    if data.startswith(b"%PDF"):
        text = unwrap(_pdf_text(data))
    elif data.startswith(b"{\\rtf"):
        text = _rtf_text(data)
    elif data.startswith(b"PK\x03\x04") and suffix in (".docx", ".doc"):
        text = _docx_text(data)
    elif data.startswith(OLD_OFFICE):
        raise ValueError("it has a password or is an old Office file: save it as DOCX without one")
    elif suffix in TEXT_SUFFIXES:
        text = unwrap(decode(data))
    else:
        raise ValueError("it is not a TXT, DOCX, RTF, PDF, CSV or XLSX file")
    if not text.strip():
        raise ValueError(
            "it has no text: a scan needs text recognition first" if suffix == ".pdf" else "it is empty"
        )
    return text


def unwrap(text: str) -> str:
    """Joins lines that were broken only because the page ended there, which nobody dictated."""
    lines = [line.strip() for line in text.split("\n") if not PAGE_NUMBER.fullmatch(line.strip())]
    width = max(map(len, lines), default=0)
    if not 50 < width <= WIDEST_PAGE:
        return "\n".join(lines)
    pieces = lines[:1]
    for line, following in pairwise(lines):
        full = len(line) + len(following.partition(" ")[0]) > 0.85 * width
        goes_on = following[:1].islower() or not line.endswith((".", ":", "?", "!"))
        wrapped = full and goes_on and following and not OPENS_PARAGRAPH.match(following)
        pieces += [" " if wrapped else "\n", following]
    return "".join(pieces)


def _pdf_text(data: bytes) -> str:
    from pypdf import PdfReader

    with damage_reported("a PDF"):
        reader = PdfReader(io.BytesIO(data))
        locked = reader.is_encrypted and not reader.decrypt("")
        if not locked and len(reader.pages) <= MOST_PAGES:
            return "\n".join(page.extract_text() for page in reader.pages)
    raise ValueError("it has a password" if locked else f"it has more than {MOST_PAGES:,} pages")


def _rtf_text(data: bytes) -> str:
    from striprtf.striprtf import rtf_to_text

    with damage_reported("RTF"):
        # RTF writes a character beyond 16 bits as two halves, which this joins.
        return rtf_to_text(data.decode("latin-1")).encode("utf-16", "surrogatepass").decode("utf-16")


def _docx_text(data: bytes) -> str:
    import docx

    open_zip(data, MOST_DOCUMENT_XML)
    with damage_reported("a DOCX"):
        paragraphs = docx.Document(io.BytesIO(data)).element.body.xpath(".//w:p[not(ancestor::w:p)]")
        return "\n".join("".join(run.text for run in paragraph.xpath(RUNS)) for paragraph in paragraphs)
