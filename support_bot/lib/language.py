import re

import regex
from opencc import OpenCC

HAN = regex.compile(r"\p{Han}")
# A run of letters that touches a digit or a hyphen is an order number or a code, and says nothing about language.
WORD = re.compile(r"(?<![A-Za-z0-9-])[A-Za-z']+(?![A-Za-z0-9-])")
# Nor does an e-mail or web address, or an emoticon as WeChat writes it: /:rose, [Facepalm].
NOT_PROSE = re.compile(r"(?<![!-~])[!-~]*?(?:@|://|www\.|/:)[!-~]*|\[[\w ]{1,12}\]")
TO_SIMPLIFIED = OpenCC("t2s")
# OpenCC leaves these, as simplified Chinese has them too. In a shop's chat they mean the second.
VARIANTS = str.maketrans("妳著覆", "你着复")


def simplified(text: str) -> str:
    """Traditional characters as simplified ones, so that one list of words serves both."""
    encodable = text.encode(errors="replace").decode()  # OpenCC refuses a lone surrogate.
    return TO_SIMPLIFIED.convert(encodable).translate(VARIANTS)


def language_of(text: str, *, otherwise: str) -> str:
    """The language that a message is written in. `A2024` and `ok` leave it as it was."""
    text = NOT_PROSE.sub(" ", text).strip()
    han, words = len(HAN.findall(text)), WORD.findall(text)
    if len(words) >= 3 and words[0] == re.split(r"[\s,]", text)[0] and han <= 4 * len(words):
        return "en"  # An English sentence may quote a Chinese address or product name.
    if han and han >= len(words):
        return "zh-hans"
    return "en" if len(words) > 1 or any(len(word) > 4 for word in words) else otherwise
