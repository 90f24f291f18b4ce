"""A search report as a Word file or as one self-contained HTML page."""

import io
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from kb.retrieval.report import Report
from kb.retrieval.report_content import TITLE, Block, compose_report

BLANK_LINE_COUNT = 8
TEXT_WIDTH_CM = 15.6

# XML 1.0 cannot hold these characters.
_INVALID_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Each kind of block, to its Word style, East Asian font, size in points, and first-line indent in characters.
_WORD_STYLES = {
    "paragraph": ("Normal", "仿宋", 12, 0),
    "title": ("Title", "宋体", 22, 0),
    "heading1": ("Heading 1", "黑体", 15, 0),
    "heading2": ("Heading 2", "楷体", 14, 0),
    "heading3": ("Heading 3", "仿宋", 12, 0),
    "quotation": ("Quote", "楷体", 12, 2),
    "note": ("Note", "仿宋", 10.5, 0),
    "warning": ("Warning", "黑体", 12, 0),
    "table": ("Table Text", "仿宋", 10.5, 0),
}


def render_report(report: Report, report_format: str) -> bytes:
    """Return the file's content. `report_format` is "docx" or "html"."""
    blocks = [
        replace(block, text=_clean_text(block.text), rows=tuple(tuple(map(_clean_text, row)) for row in block.rows))
        for block in compose_report(report)
    ]
    return _render_docx(blocks, _clean_text(report.author or "")) if report_format == "docx" else _render_html(blocks)


def _clean_text(text: str) -> str:
    return _INVALID_CHARACTER.sub(" ", text)


def _render_html(blocks: Sequence[Block]) -> bytes:
    import jinja2

    environment = jinja2.Environment(loader=jinja2.PackageLoader("kb.retrieval"), autoescape=True, trim_blocks=True)
    return environment.get_template("report.html").render(title=TITLE, blocks=blocks).encode()


def _render_docx(blocks: Sequence[Block], author: str) -> bytes:
    import datetime

    import docx

    document = docx.Document()
    properties = document.core_properties
    properties.title, properties.author, properties.comments = TITLE, author[:255], ""
    properties.created = properties.modified = datetime.datetime.now(datetime.UTC)
    _define_styles(document)
    _set_up_page(document.sections[0])
    document.add_paragraph(TITLE, "Title")
    for block in blocks:
        if block.kind == "table":
            _add_table(document, block)
        elif block.kind == "blank":
            for _ in range(BLANK_LINE_COUNT):
                document.add_paragraph()
        else:
            paragraph = document.add_paragraph(style=_WORD_STYLES[block.kind][0])
            if block.label:
                paragraph.add_run(block.label).bold = True
                paragraph.paragraph_format.keep_with_next = not block.text
            paragraph.add_run(block.text)
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def _define_styles(document: Any) -> None:
    """Replace python-docx's default styles, which are blue, Western and bordered, with those of a court document."""
    from docx.enum.style import WD_STYLE_TYPE
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.oxml.ns import qn
    from docx.shared import Pt

    for kind, (name, font_name, size, indent) in _WORD_STYLES.items():
        styles = document.styles
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        for element in style.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:contextualSpacing"):
            element.getparent().remove(element)
        style.font.name, style.font.size = "Times New Roman", Pt(size)
        style.font.bold = kind in ("title", "heading2", "heading3")
        style.element.rPr.rFonts.set(qn("w:eastAsia"), font_name)
        layout = style.paragraph_format
        layout.first_line_indent, layout.line_spacing = Pt(indent * size), 1 if kind == "table" else 1.25
        layout.space_before = Pt(10 if kind.startswith("heading") else 2)
        layout.space_after = Pt(16 if kind == "title" else 2)
    document.styles["Title"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    for language in document.styles.element.xpath("//w:lang"):
        language.set(qn("w:eastAsia"), "zh-CN")


def _set_up_page(section: Any) -> None:
    """Set A4 paper, and a centred page number."""
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.oxml import OxmlElement
    from docx.oxml.ns import qn
    from docx.shared import Cm

    section.page_width, section.page_height = Cm(21), Cm(29.7)
    section.left_margin = section.right_margin = Cm((21 - TEXT_WIDTH_CM) / 2)
    footer = section.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    footer._p.append(OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"}))


def _add_table(document: Any, block: Block) -> None:
    from docx.oxml import OxmlElement
    from docx.shared import Cm

    table = document.add_table(0, len(block.widths), "Table Grid")
    table.autofit = False
    for column, width in zip(table.columns, block.widths, strict=True):
        column.width = Cm(TEXT_WIDTH_CM * width / sum(block.widths))
    for row_index, values in enumerate(block.rows):
        row = table.add_row()
        row._tr.get_or_add_trPr().append(OxmlElement("w:cantSplit"))
        for cell, value in zip(row.cells, values, strict=True):
            cell.paragraphs[0].style = _WORD_STYLES["table"][0]
            cell.paragraphs[0].add_run(value).bold = row_index == 0
    table.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
