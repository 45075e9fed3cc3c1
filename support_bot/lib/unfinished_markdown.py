"""Rounds off Markdown that stops anywhere, so that a draft never shows a mark which the whole reply will not."""

import re

from support_bot.lib.markdown import LITERAL_ASTERISKS, render_markdown

# Until its first row begins, a table's heading would be read as a paragraph.
TABLE_HEADING = re.compile(r"(\A|\n)(?<!\|\n) *\|[^\n]*(\n[ |:-]*)?\Z")
LINE_OF_MARKS = re.compile(r"(\A|\n)([ #>=|+*`-]*| *\d+\.? ?)\Z")
LINK = re.compile(r"(?<!\\)\[([^\[\]\n]*)(\](\([^)\[\n]*)?)?\Z")
MARK = re.compile(r"\\.|`[^`]*`|`.*|\*+|~~")


def render_draft(text: str) -> str:
    return render_markdown(round_off(text)) if text else ""


def round_off(text: str) -> str:
    if text.count("```") % 2:
        return text.rstrip("`")
    text = LINE_OF_MARKS.sub("", text) if not text.endswith("```") else text + "\n"
    text = LINK.sub(r"\1", TABLE_HEADING.sub("", text))
    head, line_break, line = text.rpartition("\n")
    line = line.rstrip("*~`\\ ")
    return head + line_break + line + closing_marks(line)


def closing_marks(line: str) -> str:
    opened: list[str] = []
    for found in MARK.finditer(line):
        mark = found[0]
        if mark[0] == "`" and mark.count("`") == 1:
            opened.append("`")
        elif mark[0] in "\\`" or LITERAL_ASTERISKS.match(line, found.start()):
            continue
        elif opened and opened[-1] == mark:
            opened.pop()
        elif line[found.end() : found.end() + 1].strip():
            opened.append(mark)
    return "".join(reversed(opened))
