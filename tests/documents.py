"""Small PDF and Word files, made on the spot."""

import io
import zipfile

from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject


def names(**entries):
    return DictionaryObject(
        {
            NameObject(f"/{key}"): NameObject(value) if isinstance(value, str) else value
            for key, value in entries.items()
        }
    )


def pdf(*pages, password=None):
    """Each page is its lines, in ASCII and with no brackets."""
    writer, file = PdfWriter(), io.BytesIO()
    for text in pages:
        page, stream = writer.add_blank_page(595, 842), StreamObject()
        page[NameObject("/Resources")] = names(
            Font=names(F=names(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica"))
        )
        lines = "".join(f"({line}) Tj T* " for line in text.splitlines())
        stream.set_data(f"BT /F 12 Tf 16 TL 50 800 Td {lines}ET".encode())
        page.replace_contents(stream)
    if password:
        writer.encrypt(password, algorithm="AES-128")
    writer.write(file)
    return file.getvalue()


def paragraph(text, style="Normal", run=""):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:rPr>{run}</w:rPr><w:t>{text}</w:t></w:r></w:p>'


def word(*paragraphs):
    file, namespace = io.BytesIO(), "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as package:
        body = f'<w:document xmlns:w="{namespace}"><w:body>{"".join(paragraphs)}</w:body></w:document>'
        package.writestr("word/document.xml", body)
    return file.getvalue()
