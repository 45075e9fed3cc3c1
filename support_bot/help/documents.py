"""The text of a PDF, and a Word file as HTML. They run in a confined process, so this imports no Django."""

import io
import zipfile
from xml.etree.ElementTree import Element, tostring

from defusedxml import ElementTree

MAX_PDF_PAGES = 200
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
STYLES = "p[style-name='Title'] => h1:fresh"


class Damaged(Exception):
    pass


class Locked(Exception):
    pass


class TooManyPages(Exception):
    pass


def pdf_pages(content: bytes) -> list[str]:
    import pypdf

    try:
        reader = pypdf.PdfReader(io.BytesIO(content))
        if len(reader.pages) > MAX_PDF_PAGES:
            raise TooManyPages
        return [page.extract_text() for page in reader.pages]
    except pypdf.errors.FileNotDecryptedError:
        raise Locked from None
    except (MemoryError, TooManyPages):
        raise
    except Exception:  # A broken file can fail anywhere in the parser.
        raise Damaged from None


def word_html(content: bytes) -> str:
    import mammoth

    try:
        no_pictures = mammoth.images.img_element(lambda image: {})
        return str(
            mammoth.convert_to_html(without_hidden_text(content), style_map=STYLES, convert_image=no_pictures).value
        )
    except MemoryError:
        raise
    except Exception:
        raise Damaged from None


def is_hidden(run: Element) -> bool:
    mark = run.find(f"{W}rPr/{W}vanish")
    return mark is not None and mark.get(f"{W}val") not in ("0", "false", "off")


def without_hidden_text(content: bytes) -> io.BytesIO:
    """Mammoth would keep it, and anyone can read an article."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(copy, "w") as target:
        for name in source.namelist():
            part = source.read(name)
            if name.startswith("word/") and name.endswith(".xml") and b"vanish" in part:
                root = ElementTree.fromstring(part)
                for run in filter(is_hidden, list(root.iter(f"{W}r"))):
                    run.clear()
                part = tostring(root)
            target.writestr(name, part)
    return copy
