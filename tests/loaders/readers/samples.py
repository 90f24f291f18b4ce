"""Fictional judgments, and functions that save them in each format."""

import csv
import html
import io
import zipfile

from loaders.readers import read_documents

THEFT = """某省青岩县人民法院
刑事判决书
（2021）某0881刑初73号
公诉机关某省青岩县人民检察院。
被告人卞某昇，男，1990年7月2日出生，汉族，小学文化，务工，住青岩县白桥镇。因本案于2021年1月9日被刑事拘留。
经审理查明，2021年1月5日22时许，被告人卞某昇翻窗进入白桥镇"Blue&Co"五金店，盗走电钻二把，价值人民币3450元。次日，其将电钻卖给路人，得款已经花用。
本院认为，被告人卞某昇秘密窃取他人财物，数额较大，其行为已构成盗窃罪。依照《中华人民共和国刑法》第二百六十四条之规定，判决如下：
一、被告人卞某昇犯盗窃罪，判处有期徒刑七个月，并处罚金人民币二千元；
二、责令被告人卞某昇退赔被害人人民币3450元。
审判员　柏清和
二〇二一年四月六日
书记员　岑小满"""

DIVORCE = """某省青岩县人民法院
民事判决书
（2018）某0881民初512号
原告乔某，女，1987年2月11日出生，住青岩县白桥镇。
被告邴某，男，1985年9月30日出生，住青岩县松坪乡。
经审理查明，双方于2010年5月4日登记结婚，婚后未生育子女，自2017年冬起因家务事发生争执。
本院认为，双方仍有和好的可能。依照《中华人民共和国婚姻法》第三十二条之规定，判决如下：
不准原告乔某与被告邴某离婚。
审判员　桑若谷
二〇一八年八月二十日
书记员　岑小满"""

TABLE = [["案号", "法院", "全文"], ["甲1号", "青岩法院", THEFT], ["甲2号", "青岩法院", ""], ["甲3号", "", DIVORCE]]


def read_bytes(directory, name, content, **options):
    """Save `content` as `name` in `directory`, and return the outcomes of reading it."""
    path = directory / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_documents([path], **options))


def list_texts(outcomes):
    """Return each document's text, and the type's name for any other outcome."""
    return [getattr(outcome, "text", type(outcome).__name__) for outcome in outcomes]


def wrap_lines(text, width, indent=""):
    paragraphs = [indent + paragraph for paragraph in text.split("\n")]
    return [paragraph[start : start + width] for paragraph in paragraphs for start in range(0, len(paragraph), width)]


def write_csv(rows, delimiter=",", line_ending="\r\n"):
    output = io.StringIO()
    csv.writer(output, delimiter=delimiter, lineterminator=line_ending, quoting=csv.QUOTE_ALL).writerows(rows)
    return output.getvalue()


def write_xlsx(sheets):
    import openpyxl

    workbook = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    output = io.BytesIO()
    workbook.save(output)
    return output.getvalue()


def write_zip(members):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return output.getvalue()


def write_html(text):
    return "".join(f"<p>{html.escape(paragraph)}</p>\n" for paragraph in text.split("\n"))


def write_word_paragraphs(text):
    """Return WordprocessingML with one run for each character, as editing leaves it."""
    return "".join(
        "<w:p>" + "".join(f"<w:r><w:t>{html.escape(character)}</w:t></w:r>" for character in paragraph) + "</w:p>"
        for paragraph in text.split("\n")
    )


def write_docx(body):
    schemas = "http://schemas.openxmlformats.org"
    content_type = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
    return write_zip(
        {
            "[Content_Types].xml": f'<Types xmlns="{schemas}/package/2006/content-types">'
            f'<Override PartName="/word/document.xml" ContentType="{content_type}"/></Types>',
            "_rels/.rels": f'<Relationships xmlns="{schemas}/package/2006/relationships"><Relationship Id="r1" '
            f'Type="{schemas}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/>'
            "</Relationships>",
            "word/document.xml": f'<w:document xmlns:w="{schemas}/wordprocessingml/2006/main">'
            f"<w:body>{body}</w:body></w:document>",
        }
    )


def write_rtf(text):
    escaped = (r"\par " if byte == 10 else rf"\'{byte:02x}" for byte in text.encode("gbk"))
    return r"{\rtf1\ansi\ansicpg936 " + "".join(escaped) + "}"


def write_pdf(pages, is_scanned=False, is_locked=False):
    """Return a PDF with the lines of each of `pages`. `is_scanned` puts an image over each page."""
    font = (
        "<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<</Type/Font"
        "/Subtype/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 4>>>>]>>"
    )
    page_references = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{page_references}]>>", font]
    for lines in pages:
        image = "q 595 0 0 842 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q " if is_scanned else ""
        shown_lines = "".join(f"<{line.encode('utf-16-be').hex()}> Tj T* " for line in lines)
        stream = f"{image}BT /F 12 Tf 24 TL 60 780 Td {shown_lines}ET"
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(stream)}>>stream\n{stream}\nendstream",
        ]
    key = "ab" * 32
    encryption = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{key}>/U<{key}>>>/ID[<ab><ab>]" if is_locked else ""
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R{encryption}>>\n%%EOF".encode()
