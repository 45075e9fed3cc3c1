"""Packs the WordPress plug-in, with this site's address and sign-in secret in it."""

import io
import struct
import zipfile
from importlib.resources import files
from uuid import uuid4

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

SOURCES = files(__name__)


def plugin_zip(*, address: str, secret: str) -> bytes:
    preset = {"address": address, "secret": secret, "download": uuid4().hex}
    entries = "".join(f"    '{name}' => {php_string(value)},\n" for name, value in preset.items())
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("support-bot/support-bot.php", (SOURCES / "support-bot.php").read_bytes())
        # As code, since a web server would hand a data file to anyone who asked for it.
        archive.writestr("support-bot/preset.php", f"<?php\nreturn [\n{entries}];\n")
        archive.writestr("support-bot/support-bot-zh_CN.mo", chinese_catalogue())
    return packed.getvalue()


def php_string(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace("'", "\\'")
    return f"'{escaped}'"


def chinese_catalogue() -> bytes:
    compiled = io.BytesIO()
    with (SOURCES / "support-bot-zh_CN.po").open("rb") as source:
        write_mo(compiled, read_po(source))
    catalogue = bytearray(compiled.getvalue())
    # Babel writes no hash table and gives its place as 0. WordPress takes that place for the end of the index.
    count, _originals_at, translations_at = struct.unpack_from("3I", catalogue, 8)
    struct.pack_into("I", catalogue, 24, translations_at + 8 * count)
    return bytes(catalogue)
