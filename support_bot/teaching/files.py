"""Teaching as Markdown. A file with `when:` in its front matter is a procedure, and any other is guidance."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import yaml
from django.utils.translation import gettext as _

from orders.common.errors import Refused
from orders.common.text import encoding_of
from orders.files.loading import naming
from support_bot.teaching.content import UNTAUGHT, Procedure, Teaching, make_guidance, make_procedure, tidy

SUFFIXES = (".md", ".markdown", ".txt")
MAX_FILE_BYTES = 2 * 2**20
# It has a field, or is empty. Anything else between two lines of dashes is text.
FRONT_MATTER = re.compile(r"---[ \t]*\n(|(?:#[^\n]*\n|\s)*+[\w-]+[ \t]*[:：].*?\n)---[ \t]*(?:\n|\Z)", re.DOTALL)
WHEN = re.compile(r"^when[ \t]*[:：](.*(?:\n(?:[ \t].*)?$)*)", re.IGNORECASE | re.MULTILINE)
# One file can hold everything, with this line before each procedure. Text that looks like it gains a backslash.
DIVIDER = re.compile(r"^<!-- procedure: (.*) -->$", re.MULTILINE)
LIKE_A_DIVIDER = re.compile(r"^(?=\\*<!-- procedure: )", re.MULTILINE)
ITS_BACKSLASH = re.compile(r"^\\(?=\\*<!-- procedure: )", re.MULTILINE)


def read_teaching(paths: Iterable[Path]) -> Teaching:
    """Several files of guidance are joined, in the order given."""
    files = files_in(paths)
    if not files:
        raise Refused(_("No Markdown or text file was found."))
    teaching = UNTAUGHT
    for path in files:
        with naming(path):
            for part in parts_of(path.stem, read_text(path)):
                if isinstance(part, str):
                    teaching = replace(teaching, guidance=make_guidance(f"{teaching.guidance}\n\n{part}"))
                elif teaching.procedure(part.name):
                    raise Refused(_("There is already a procedure called %(name)s.") % {"name": part.name})
                else:
                    teaching = teaching.with_procedures([part])
    return teaching


def files_in(paths: Iterable[Path]) -> list[Path]:
    files = []
    for path in paths:
        if path.is_dir():
            files += sorted(each for each in path.glob("[!.]*") if each.suffix.lower() in SUFFIXES)
        else:
            files.append(path)
    return list(dict.fromkeys(files))


def read_text(path: Path) -> str:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise Refused(_("The file is larger than %(size)d MB. Split it.") % {"size": MAX_FILE_BYTES // 2**20})
    content = path.read_bytes()
    text = content.decode(encoding_of(content)).removeprefix("\ufeff")
    if "\x00" in text:
        raise Refused(_("This is not a Markdown or text file."))
    if not text.strip():
        raise Refused(_("The file is empty."))
    return tidy(text)


def parts_of(name: str, text: str) -> Iterator[str | Procedure]:
    first, *rest = DIVIDER.split(text)
    for part_name, part in zip([name, *rest[::2]], [first, *rest[1::2]], strict=True):
        yield parse(part_name, part.strip())


def parse(name: str, text: str) -> str | Procedure:
    front = FRONT_MATTER.match(text)
    body = ITS_BACKSLASH.sub("", text[front.end() :].strip() if front else text)
    when = WHEN.search(front[1]) if front else None
    if when:
        return make_procedure(name, value_of(when[1]), body)
    # Taken for guidance, a procedure's steps would apply to every conversation.
    if not front and text.startswith("---") and WHEN.search(text):
        raise Refused(_("Put the front matter between two lines of ---, and start it with when:."))
    return body


def value_of(written: str) -> str:
    """A bare sentence is taken as it stands, where YAML would refuse a colon in it and drop what follows a #."""
    if written.lstrip().startswith(("'", '"', ">", "|")):
        try:
            return str(yaml.load(f"when: {written}", yaml.BaseLoader)["when"])
        except yaml.YAMLError:
            pass  # Such as a sentence that only begins with a quotation.
    return written


def as_files(teaching: Teaching) -> dict[str, str]:
    files = {f"{each.name}.md": procedure_text(each) for each in teaching.procedures}
    # No procedure's name begins with an underscore.
    return {"_guidance.md": guidance_text(teaching.guidance)} | files


def as_one_file(teaching: Teaching) -> str:
    procedures = [f"<!-- procedure: {each.name} -->\n{procedure_text(each)}" for each in teaching.procedures]
    return "\n".join([guidance_text(teaching.guidance), *procedures])


def guidance_text(guidance: str) -> str:
    """Empty front matter keeps its own first lines from being read as some."""
    front = "---\n---\n" if guidance.startswith(("---", "\ufeff")) or not guidance else ""
    return front + body_text(guidance)


def procedure_text(procedure: Procedure) -> str:
    when = procedure.when
    if value_of(when) != when:
        when = yaml.safe_dump(when, default_style='"', allow_unicode=True, width=10**6).strip()
    return f"---\nwhen: {when}\n---\n{body_text(procedure.steps)}"


def body_text(text: str) -> str:
    return LIKE_A_DIVIDER.sub(r"\\", text) + "\n"
