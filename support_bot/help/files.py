"""One file as an article: Markdown, HTML, text, PDF or Word."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from django.utils.translation import gettext as _

from orders.common.errors import Refused
from orders.common.text import encoding_of, storable
from support_bot.help import documents
from support_bot.help.markup import from_html
from support_bot.help.printed import markdown_of
from support_bot.help.titles import make_article, split_title
from support_bot.lib.confinement import TooCostly, confined
from support_bot.models import Article

Parsed = TypeVar("Parsed")
HTML = (".html", ".htm")
DOCUMENTS = (".pdf", ".docx")
SUFFIXES = (".md", ".markdown", ".txt", *HTML, *DOCUMENTS)
MAX_TEXT_MEGABYTES, MAX_DOCUMENT_MEGABYTES = 5, 20
CAPS_ON_DOCUMENTS = {"seconds": 20, "megabytes": 500}
FRONT_MATTER = re.compile(r"\A---[ \t]*\n(.*?)\n---[ \t]*\n", re.DOTALL)


def is_document(path: Path) -> bool:
    return path.suffix.lower() in DOCUMENTS


def require_readable(name: str, size: int) -> None:
    path = Path(name)
    if path.suffix.lower() == ".doc":
        raise Refused(_("This is Word's old format. Save it as a .docx file."))
    if path.suffix.lower() not in SUFFIXES:
        raise Refused(_("Only PDF, Word, Markdown, HTML and text files can be read."))
    megabytes = MAX_DOCUMENT_MEGABYTES if is_document(path) else MAX_TEXT_MEGABYTES
    if size > megabytes * 2**20:
        raise Refused(_("The file is larger than %(size)d MB. Split it.") % {"size": megabytes})


def read_article(path: Path) -> Article:
    require_readable(path.name, path.stat().st_size)
    suffix, content = path.suffix.lower(), path.read_bytes()
    if suffix == ".pdf":
        return make_article(path.stem, "", text_of_pdf(content))
    if suffix == ".docx":
        return make_article(path.stem, *from_html(storable(parsed(documents.word_html, content)), name=path.stem))
    title, body = "", storable(path.read_text(encoding_of(content)))
    front = FRONT_MATTER.match(body)
    if suffix in HTML:
        title, body = from_html(body, name=path.stem)
    elif front:
        title, body = "".join(re.findall(r"^title:(.*)", front[1], re.MULTILINE)[:1]).strip(" '\""), body[front.end() :]
        title, body = split_title(title, body.strip()) if title else (title, body)
    return make_article(path.stem, title, body)


def parsed(parse: Callable[[bytes], Parsed], content: bytes) -> Parsed:
    try:
        return confined(partial(parse, content), **CAPS_ON_DOCUMENTS)
    except TooCostly:
        raise Refused(_("The file is too complex to read. Split it, or save it as text.")) from None
    except documents.Locked:
        raise Refused(_("The file needs a password. Save a copy without one.")) from None
    except documents.TooManyPages:
        raise Refused(
            _("The PDF has more than %(count)d pages. Split it.") % {"count": documents.MAX_PDF_PAGES}
        ) from None
    except documents.Damaged:
        raise Refused(_("The file is damaged, needs a password, or is not what its name says.")) from None


def text_of_pdf(content: bytes) -> str:
    pages = parsed(documents.pdf_pages, content)
    if not "".join(pages).strip():
        raise Refused(_("The PDF has no text. It may be a scan, whose pictures cannot be read."))
    return "\n\n".join(markdown_of(storable(page)) for page in pages)
