"""A report as DOCX, in the same design as the PDF. It is made of styles, so that a clinic can restyle it."""

import io
import re
from datetime import UTC, datetime
from functools import cache
from itertools import zip_longest

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_TAB_ALIGNMENT
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Emu, Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph

from formatting.documents.layout import RTL, Block, Layout

ACCENT, MUTED, HAIRLINE, INK = "1F3A5F", "555B63", "B8BEC6", "000000"
PAPERS = {"letter": (Mm(215.9), Mm(279.4)), "a4": (Mm(210), Mm(297))}
MARGIN = Mm(23)
# Size, bold, colour, and the space before and after in points.
STYLES = {
    "Normal": (10.5, False, INK, 0, 6),
    "Clinic": (18, True, ACCENT, 0, 2),
    "Address": (9.5, False, MUTED, 0, 0),
    "Notice": (10.5, False, INK, 12, 0),
    "Report Title": (14, True, ACCENT, 12, 6),
    "Detail": (10, False, INK, 2, 2),
    "Section": (10.5, False, INK, 10, 3),
    "Item": (10.5, False, INK, 0, 3),
    "Addendum": (11.5, True, ACCENT, 20, 6),
    "Signed": (10.5, True, INK, 16, 6),
    "Unsigned": (10.5, False, INK, 44, 6),
    "Header": (9.5, False, INK, 0, 0),
    "Footer": (9, False, MUTED, 0, 0),
}
BLOCK_STYLES = {
    "paragraph": "Normal", "section": "Section", "item": "Item", "addendum": "Addendum",
    "signature": "Signed", "unsigned": "Unsigned",
}  # fmt: skip
RIGHT_TO_LEFT = re.compile(f"([{RTL}](?:[{RTL} \u200c\u200d'-]*[{RTL}])?)")


def write(layout: Layout) -> bytes:
    file = docx.Document(io.BytesIO(_blank(layout.paper)))
    properties = file.core_properties
    properties.title, properties.author, properties.comments = layout.title[:255], "", ""
    properties.created = properties.modified = datetime.now(UTC)
    _add_headers_and_footers(file, layout)
    _add_opening(file, layout, _width(layout.paper))
    for block, following in zip_longest(layout.blocks, layout.blocks[1:]):
        paragraph = _add_block(file, block)
        if (
            not block.text
            or block.kind == "addendum"
            or (following and following.kind in ("signature", "unsigned"))
        ):
            paragraph.paragraph_format.keep_with_next = True
    out = io.BytesIO()
    file.save(out)
    return out.getvalue()


@cache
def _blank(paper: str) -> bytes:
    """Without the library's hundred table styles, which are most of the time that a report takes."""
    file = docx.Document()
    for style in file.styles.element.xpath("w:style[@w:type='table' and not(@w:default)]"):
        style.delete()
    for name, link in list(file.part.rels.items()):
        if link.reltype.endswith("stylesWithEffects"):
            file.part.drop_rel(name)
    _set_up_pages(file, paper)
    _define_styles(file, _width(paper))
    file.save(out := io.BytesIO())
    return out.getvalue()


def _width(paper: str) -> int:
    return PAPERS[paper][0] - 2 * MARGIN


def _set_up_pages(file: Document, paper: str) -> None:
    section = file.sections[0]
    section.page_width, section.page_height = PAPERS[paper]
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = MARGIN
    # The blank file dates from Word 2010, and would open in compatibility mode.
    for setting in file.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), "15")
    section.different_first_page_header_footer = True


def _define_styles(file: Document, width: int) -> None:
    styles = file.styles
    for name, (size, bold, colour, before, after) in STYLES.items():
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.font.name, style.font.size, style.font.bold = "Calibri", Pt(size), bold
        style.font.color.rgb = RGBColor.from_string(colour)
        form = style.paragraph_format
        form.space_before, form.space_after, form.line_spacing = Pt(before), Pt(after), 1.08
        form.widow_control = True
    styles["Item"].paragraph_format.left_indent = Mm(10)
    styles["Item"].paragraph_format.first_line_indent = Mm(-7)
    styles["Unsigned"].paragraph_format.right_indent = Emu(width // 2)
    tabs = styles["Footer"].paragraph_format.tab_stops
    tabs.clear_all()
    tabs.add_tab_stop(Emu(width), WD_TAB_ALIGNMENT.RIGHT)


def _add_headers_and_footers(file: Document, layout: Layout) -> None:
    section = file.sections[0]
    header = section.header.paragraphs[0]
    for label, value in layout.patient:
        _add_text(header, f"{label}: ", colour=MUTED)
        _add_text(header, f"{value}      ", bold=True)
    if layout.stamp:
        _add_text(header, f"\n{layout.stamp}", bold=True, colour=layout.alert)
    _add_border(header, ["bottom"], HAIRLINE)
    header.paragraph_format.space_after = Pt(10)
    for footer in (section.footer.paragraphs[0], section.first_page_footer.paragraphs[0]):
        if layout.stamp:
            _add_text(footer, layout.stamp, bold=True, colour=layout.alert)
        else:
            _add_text(footer, "".join(layout.letterhead[:1]))
        for words, field in (("\tPage ", "PAGE"), (" of ", "NUMPAGES")):
            footer.add_run(words)
            xml = f'<w:fldSimple {nsdecls("w")} w:instr="{field}"><w:r><w:t>1</w:t></w:r></w:fldSimple>'
            footer._p.append(parse_xml(xml))


def _add_opening(file: Document, layout: Layout, width: int) -> None:
    for number, line in enumerate(layout.letterhead, 1):
        paragraph = _add_text(file.add_paragraph(style="Clinic" if number == 1 else "Address"), line)
        if number == len(layout.letterhead):
            _add_border(paragraph, ["bottom"], ACCENT, weight=10)
            paragraph.paragraph_format.space_after = Pt(10)
    if layout.notice:
        notice = file.add_paragraph(style="Notice")
        _add_text(notice, layout.stamp and f"{layout.stamp}\n", bold=True, colour=layout.alert)
        _add_text(notice, layout.notice)
        _add_border(notice, ["top", "left", "bottom", "right"], layout.alert, weight=8, fill=layout.tint)
        notice.paragraph_format.left_indent = notice.paragraph_format.right_indent = Pt(7)
        notice.paragraph_format.space_after = Pt(10)
    if layout.title:
        _add_text(file.add_paragraph(style="Report Title"), layout.title)
    _add_details(file, layout, width)


def _add_details(file: Document, layout: Layout, width: int) -> None:
    table = file.add_table(rows=0, cols=4)
    table.autofit = False
    for column, share in zip(table.columns, (0.17, 0.33, 0.17, 0.33), strict=True):
        column.width = Emu(int(width * share))
    edges = _edges(["top", "bottom"], HAIRLINE, weight=4)
    table._tbl.tblPr.insert_element_before(
        parse_xml(f"<w:tblBorders {nsdecls('w')}>{edges}</w:tblBorders>"), "w:tblLayout", "w:tblLook"
    )
    for left, right in zip_longest(layout.patient, layout.fields, fillvalue=("", "")):
        for place, (cell, text) in enumerate(zip(table.add_row().cells, (*left, *right), strict=True)):
            cell.paragraphs[0].style = "Detail"
            _add_text(cell.paragraphs[0], text, bold=bool(place % 2), colour=INK if place % 2 else MUTED)
    file.add_paragraph(style="Address")  # A table has no space of its own after it.


def _add_block(file: Document, block: Block) -> Paragraph:
    paragraph = file.add_paragraph()
    paragraph._p.style = BLOCK_STYLES[
        block.kind
    ]  # By its id: looking a style up by name is most of the time.
    if block.kind == "section":
        _add_text(paragraph, f"{block.label} ", bold=True, colour=ACCENT)
    elif block.kind == "item":
        # The number that was dictated stays as text, where Word's own numbering could change it.
        paragraph.add_run(f"{block.label}\t")
    elif block.kind in ("addendum", "unsigned"):
        _add_border(paragraph, ["top"], HAIRLINE if block.kind == "addendum" else INK)
    return _add_text(paragraph, block.text)


def _add_text(paragraph: Paragraph, text: str, *, bold: bool = False, colour: str = "") -> Paragraph:
    """Word orders Arabic and Hebrew words rightly only in a run that is marked as right-to-left."""
    for place, piece in enumerate(RIGHT_TO_LEFT.split(text)):
        if piece:
            font = paragraph.add_run(piece).font
            if bold:
                font.bold = font.cs_bold = True
            if colour:
                font.color.rgb = RGBColor.from_string(colour)
            if place % 2:
                font.rtl = True
    return paragraph


def _add_border(
    paragraph: Paragraph, sides: list[str], colour: str, weight: int = 4, fill: str = "auto"
) -> None:
    """python-docx has no borders or shading. The schema wants them before any spacing and indents."""
    properties = paragraph._p.get_or_add_pPr()
    properties.append(parse_xml(f"<w:pBdr {nsdecls('w')}>{_edges(sides, colour, weight)}</w:pBdr>"))
    properties.append(parse_xml(f'<w:shd {nsdecls("w")} w:val="clear" w:color="auto" w:fill="{fill}"/>'))


def _edges(sides: list[str], colour: str, weight: int) -> str:
    return "".join(
        f'<w:{side} w:val="single" w:sz="{weight}" w:space="6" w:color="{colour}"/>' for side in sides
    )
