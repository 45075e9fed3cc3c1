"""Which language a text is in."""

import re

import pycld2
import regex
from django.conf import settings
from opencc import OpenCC

HAN = regex.compile(r"\p{Han}")
KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
# What is written the same in every language.
NOT_PROSE = regex.compile(
    r"""
    (?<![!-~])[!-~]*?(?:@|://|www\.|/:)[!-~]*                    # An e-mail or web address, or WeChat's /:rose
    | \[[\w ]{1,12}\]                                            # WeChat's [Facepalm]
    | \p{Han}{2,3}[省市都県府]\p{Han}{1,4}[市区區县縣町][\p{Han}\d-]*  # A Chinese or Japanese address
    | [\p{C}--\s]                                                # Not text at all, which the detector refuses
    """,
    regex.VERBOSE | regex.VERSION1,
)
# A word or a number, in a script that sets them apart with spaces.
WORD = regex.compile(r"[[\w'’-]--[\p{Han}\p{Hiragana}\p{Katakana}ー]]+", regex.VERSION1)
QUOTED_LINE = re.compile(r"^> .*", re.MULTILINE)
NUMBER = re.compile(r"\d")
ENOUGH_TO_TELL = 2000  # Characters.
TO_SIMPLIFIED = OpenCC("t2s")
# OpenCC leaves these, as simplified Chinese has them too. In a shop's chat they mean the second.
VARIANTS = str.maketrans("妳著覆", "你着复")


def simplified(text: str) -> str:
    """Traditional characters as simplified ones, so that one list of words serves both."""
    encodable = text.encode(errors="replace").decode()  # OpenCC refuses a lone surrogate.
    return TO_SIMPLIFIED.convert(encodable).translate(VARIANTS)


def without_quotes(text: str) -> str:
    """The writer's own lines, if there are any."""
    return QUOTED_LINE.sub("", text).strip() or text


def language_of(text: str, *, otherwise: str) -> str:
    """Which of our languages suits the writer of a message. `A2024` and `ok` leave it as it was."""
    detected = detected_language(text, expected=otherwise if otherwise in dict(settings.LANGUAGES) else "")
    if detected is None:
        return otherwise
    if detected == "zh":
        # Kanji with no kana, such as a name, look like Chinese. But Chinese soon uses a character that Japanese lacks.
        kanji = "".join(HAN.findall(text))
        is_japanese = otherwise == "ja" and kanji.encode("cp932", errors="ignore").decode("cp932") == kanji
        return "ja" if is_japanese else "zh-hans"
    return detected if detected in dict(settings.LANGUAGES) else settings.SUPPORT_LANGUAGE


def detected_language(text: str, *, expected: str = "") -> str | None:
    """The ISO 639 code of any language, such as `en`, `zh` or `ko`. None if the text says too little to tell.

    A close call, as between Spanish and Galician, goes to the language that is `expected`.
    """
    # Left to itself, `regex` lets go of the GIL for each match, and a busy worker then changes threads each time.
    text = NOT_PROSE.sub(" ", without_quotes(text[:ENOUGH_TO_TELL]), concurrent=False).strip()
    found = WORD.findall(text.lower() if text.isupper() else text, concurrent=False)
    tokens = [token for token in found if token.strip("'’-_")]
    words = [token for token in tokens if not NUMBER.search(token)]
    kana = len(KANA.findall(text, concurrent=False))
    characters = kana + len(HAN.findall(text, concurrent=False))
    # A sentence that begins in words may quote a product's Chinese name.
    is_quoted = len(words) >= 3 and text.startswith(f"{words[0]} ") and characters <= 4 * len(words)
    if characters and characters >= len(words) and not is_quoted:
        return "ja" if kana * 8 >= characters else "zh"
    prose, plain = " ".join(words), count_plain(tokens)
    # Names, addresses and products are mostly capitals and numbers, and belong to no language.
    if plain < 5 and plain < max(2, len(tokens) - plain + 1):
        # But German gives every noun a capital, and "Sie" too.
        return "de" if plain >= 3 and detect(prose, expected, best_guess=False) == "de" else None
    # Short texts need a best guess, which is only believed of a language that customers are likely to write.
    guess = detect(prose, expected, best_guess=True)
    return guess if guess in dict(settings.LANGUAGES) else detect(prose, expected, best_guess=False)


def count_plain(tokens: list[str]) -> int:
    """Words with no digit, and with no capital unless they come first."""
    return sum(not NUMBER.search(token) and (not place or token == token.lower()) for place, token in enumerate(tokens))


def detect(prose: str, expected: str, *, best_guess: bool) -> str | None:
    # The detector leans to English as it is. With a hint as well, it would miss a plain Spanish sentence.
    hint = None if expected in ("", "en") else expected.partition("-")[0]
    _is_reliable, _size, languages = pycld2.detect(prose, isPlainText=True, bestEffort=best_guess, hintLanguage=hint)
    code: str = languages[0][1]
    return None if code == "un" else code.partition("-")[0]
