"""Finds the sentences of a letter that ask for something, among its greeting, story and sign-off."""

import re

import regex

MAX_LETTER_LENGTH = 2000
MAX_ASKING = 4
# A line that starts in lower case goes on with a sentence that a mail program wrapped.
SENTENCE_END = regex.compile(r"(?<=[.?!])(?<!\b[Nn]o\.)\s+|(?<=[。？！])|(?<=[?!])(?=\p{Han})|\n(?![a-z])")
# The grammar of asking: a question, a wish or a command. What is asked for is left to the classifier.
ASKS = re.compile(
    r"[?？]|\b(please|pls|kindly|(can|could|would|will) (you|i|we)|(i|we)(['’]d| would) like|(i|we) (want|need|wish))\b"
    r"|^(where|when|how)\b|(^|, |\b(so|just) )(cancel|change|check|refund|remove|return|send|show|swap|tell|track)\b"
    r"|[请請吗嗎哪]|麻烦(?!了)|[帮给]我|帮忙|我[想要]|怎么|多少|什么时候|能不?[能否]|(^|，)(取消|[退改换转])",
    re.IGNORECASE,
)
# These may withdraw a wish to cancel, narrow it or put it off.
SECOND_THOUGHTS = re.compile(
    r"\b(keep|only|just the|except|actually|wait|never ?mind|ignore|kidding|unless|otherwise|not yet)\b"
    r"|\b(not|don.?t) (\w+\s){0,3}cancel|留[下着]|保留|只|除[了非]|算了|等等|不过|还是|先别|不用了|否则|不然",
    re.IGNORECASE,
)


def sentences_in(message: str) -> list[str]:
    return [sentence.strip() for sentence in SENTENCE_END.split(message[:MAX_LETTER_LENGTH]) if sentence.strip()]


def asking_in(message: str) -> list[str]:
    """Empty for a message of one sentence, which is read whole."""
    sentences = sentences_in(message)
    return list(filter(ASKS.search, sentences))[:MAX_ASKING] if len(sentences) > 1 else []


def has_second_thoughts(message: str, sentence: str) -> bool:
    """From that sentence on. With none given, after the first."""
    sentences = sentences_in(message)
    return any(map(SECOND_THOUGHTS.search, sentences[sentences.index(sentence) if sentence else 1 :]))
