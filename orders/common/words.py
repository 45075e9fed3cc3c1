"""Text as the terms that products are found by: stems, and overlapping pairs in scripts that have no spaces."""

from functools import lru_cache

import regex
import snowballstemmer

from orders.common.text import fold, without_accents

# Korean has spaces, but joins its particles to the word. `ー` and `々` belong to no one script.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー々\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
TOKEN = regex.compile(rf"({UNSPACED}+)|([\p{{L}}\p{{N}}][[\p{{L}}\p{{M}}\p{{N}}]--{UNSPACED}]*)", regex.VERSION1)
LONGEST_WORD = 40
SHORTEST_PART = 3  # Fewer letters are a part of too many words.


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    return snowballstemmer.stemmer("english").stemWord(word)  # A stemmer has state, so threads cannot share one.


def terms_in(text: str, *, is_query: bool = False) -> list[str]:
    """A text also has the last character of each run as a term, so that every character begins one."""
    terms = []
    # Letting go of the GIL for each match would take as long as the matching.
    for run, word in TOKEN.findall(without_accents(fold(text)), concurrent=False):
        if run:
            starts = max(len(run) - 1, 1) if is_query else len(run)
            terms += [run[start : start + 2] for start in range(starts)]
        else:
            terms.append(stem(word[:LONGEST_WORD]) if word.isalpha() else word[:LONGEST_WORD])
    return list(dict.fromkeys(terms))


def endings_of(terms: list[str]) -> list[str]:
    """They let `pot` find a teapot, and `Flasche` a Trinkflasche."""
    return [term[start:] for term in terms for start in range(1, len(term) - SHORTEST_PART + 1)]


def may_be_a_part(term: str) -> bool:
    return len(term) >= SHORTEST_PART or (len(term) == 1 and not term.isascii())


def root_of(term: str) -> str:
    """A Chinese noun drops its suffix in a compound: 杯子 is a cup, and 马克杯 a mug."""
    return term.removesuffix("子") or term
