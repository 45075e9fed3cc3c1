"""Procedures to start from. Each is a Markdown file, as `import_guidance` reads them."""

from pathlib import Path

from support_bot.teaching.content import Teaching
from support_bot.teaching.files import read_teaching


def starters(language: str) -> Teaching:
    return read_teaching([Path(__file__).with_name("zh" if language.startswith("zh") else "en")])
