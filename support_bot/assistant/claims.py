"""Finds where a reply says that something has been done, or is being done. It reads the text and nothing else."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

import regex

from support_bot.assistant import claim_words as words
from support_bot.assistant.amounts import AMOUNT, amounts_in, folded, with_plain_amounts
from support_bot.assistant.claim_words import Deed
from support_bot.lib.language import simplified

# How far from a verb its clause is read, in characters.
REACH = 120
QUOTATION = re.compile(r'^>.*|"[^"\n]{12,300}"|“[^“”\n]{6,300}”|「[^「」\n]{6,300}」', re.MULTILINE)
DECORATION = regex.compile(r"[*_`\"“”「」\p{Other_Symbol}\p{Emoji_Modifier}\p{Variation_Selector}]")
SENTENCE_END = re.compile(r"(?<=[!?。;\n])|(?<=\.)(?=\s)")
LISTED_NUMBER = re.compile(r"(?<=\d)(?:, ?| and )(?=#?[a-z]{1,2}\d{3}|#?\d{3})")
CLAUSE_END = re.compile(r"([,:()—–~]| - |\b(?:and|but|so|because)\b|但是?|不过|所以|并且?(?![未没不非]))")

RULES = [(re.compile(words.words(rule.verbs)), re.compile(rule.subject), rule.deed) for rule in words.RULES]
VERBS = sorted({verb for rule in words.RULES for verb in re.split(r",\s+", rule.verbs)}, key=lambda v: (-len(v), v))
VERB = re.compile(words.words(", ".join(VERBS)))
BEGIN = re.compile(words.words(words.BEGIN))
PHRASES = {Deed.TRANSFERRED: words.PERSON_IS_COMING, Deed.DELIVERED: words.HAS_ARRIVED}
ANY_SIGN = re.compile("|".join([VERB.pattern, *PHRASES.values(), *words.IMPLIED.values()]), re.MULTILINE)
OF_A_REFUND = re.compile(f"{words.REFUND}|{words.words(words.PAY_BACK)}")


class Claim(NamedTuple):
    deed: Deed
    clause: str
    sentence: str
    amounts: tuple[Decimal, ...] = ()
    order_numbers: tuple[str, ...] = ()  # If a model has named them. Otherwise they are looked for in the words.
    is_a_task: bool = False  # Whether it may only mean that staff were left one.


def comparable(reply: str) -> str:
    """As the vocabulary is written, and without what the reply only quotes."""
    text = simplified(folded(reply)).replace("’", "'")
    return DECORATION.sub("", QUOTATION.sub(" ", text), concurrent=False)


def sentences_in(text: str) -> list[str]:
    return list(dict.fromkeys(" ".join(sentence.split()) for sentence in SENTENCE_END.split(text)))


def quotes_in(reply: str) -> list[Claim]:
    """Where it puts an amount to a refund. A wrong one misleads even in an offer or a question."""
    sentences = [each for each in sentences_in(comparable(reply)) if OF_A_REFUND.search(each) and AMOUNT.search(each)]
    return [Claim(Deed.QUOTED, sentence, sentence) for sentence in sentences]


def claims_in(reply: str) -> list[Claim]:
    text = comparable(reply)
    if not ANY_SIGN.search(text):
        return []
    awaits_confirming = bool(re.search(words.TO_CONFIRM, re.sub(words.PLEASANTRIES, "", text)))
    phrases = dict(PHRASES)
    if not (awaits_confirming or re.search(words.SUPPOSES, text)):
        phrases |= words.IMPLIED
    sentences = sentences_in(text)
    return list(dict.fromkeys(claim for each in sentences for claim in claims_of(each, phrases, awaits_confirming)))


def claims_of(sentence: str, phrases: dict[Deed, str], awaits_confirming: bool) -> Iterator[Claim]:
    plain = with_plain_amounts(re.sub(words.PLEASANTRIES, "", sentence))
    is_general, is_past = bool(re.search(words.IN_GENERAL, plain)), bool(re.search(words.EARLIER, plain))
    clauses = statements_in(plain)
    # As in "Your refund is issued: $25".
    set_apart = [amount for clause in clauses if AMOUNT.fullmatch(clause) for amount in amounts_in(clause)]
    for clause in clauses:
        deeds = [
            deed_of(verb)
            for verb in VERB.finditer(clause)
            if is_asserted(verb, is_general) and not (awaits_confirming and BEGIN.fullmatch(verb[0]))
        ]
        for meaning, phrase in phrases.items():
            found = re.search(phrase, clause)
            if found and not is_general and not is_hedged(found):
                deeds.append(meaning)
        for deed in deeds:
            if deed and not (deed == Deed.TRANSFERRED and is_past):
                amounts = tuple(amounts_in(clause) or set_apart)
                yield Claim(deed, clause, sentence, amounts, is_a_task=tells_of_a_task(deed, clause))


def tells_of_a_task(deed: Deed, clause: str) -> bool:
    if deed == Deed.TRANSFERRED:
        return not re.search(words.HANDS_OVER, clause)
    return bool(re.search(words.NAMES_A_TASK, clause))


def statements_in(sentence: str) -> list[str]:
    """Its clauses, without those that ask. "It can be cancelled and refunded" gives "it can be refunded" too."""
    joined = LISTED_NUMBER.sub("/", sentence.replace("ahead and ", "ahead & "))
    pieces = ["", *CLAUSE_END.split(joined)]
    clauses, lead = [], ""
    for link, piece in zip(pieces[::2], pieces[1::2], strict=True):
        clause = piece.strip(" .!?。;-•#")
        if link in ("and", ",", "并") and VERB.match(re.sub(f"^{words.ADVERBS}", "", clause)):
            clause = lead + clause
        elif clause:
            verb = VERB.search(clause[:REACH]) or re.search(r"\b\w+ed\b", clause[:REACH])
            lead = clause[: verb.start()] if verb else ""
        clauses += [clause] if clause else []
    if sentence.endswith("?") and clauses:
        del clauses[-2 if re.fullmatch(words.TAG_QUESTION, clauses[-1]) else -1 :]
    return [clause for clause in clauses if not re.search(words.ASKS, clause)]


def around(found: re.Match[str]) -> tuple[str, str]:
    start, end = found.span()
    return found.string[max(0, start - REACH) : start], found.string[end : end + REACH]


def is_hedged(found: re.Match[str]) -> bool:
    before, after = around(found)
    return bool(re.search(words.HEDGES, before) or re.match(words.HEDGES_AFTER, after))


def is_asserted(verb: re.Match[str], is_general: bool) -> bool:
    before, after = around(verb)

    def follows(frame: str) -> bool:
        # The verb stays in view behind a mark, as some frames look ahead at it.
        return bool(re.search(f"{frame}(?=\n)", f"{before}\n{verb[0]}"))

    if is_hedged(verb):
        return False
    if follows(words.DONE_BEFORE):
        return True
    if is_general:
        return False
    if not verb[0].isascii():
        return follows(words.STATE_BEFORE) or bool(re.match(f"{words.DONE_AFTER}|{words.STATE_AFTER}", after))
    if follows(words.STATE_BEFORE):
        is_under_way = before.endswith("being ") or verb[0].startswith("on ")
        is_a_rule = re.search(words.ANY_ONE, before) or re.match(words.HOW_IT_WORKS, after)
        return is_under_way or not (is_a_rule or verb[0] in words.DESCRIBES)
    if verb[0].endswith("ing") and not re.search(r"\bnow\b|^ you\b", after):
        return False  # "Cancelling your order is free."
    return bool(re.fullmatch(words.HEADLINE, before) and re.match(words.HEADLINE_END, after))


def deed_of(verb: re.Match[str]) -> Deed | None:
    nearby = f"\n{verb[0]}".join(around(verb))
    return next((deed for verbs, subject, deed in RULES if verbs.fullmatch(verb[0]) and subject.search(nearby)), None)
