"""The claims of a reply in a language that `claim_words.py` lacks. A model names them, and the records judge them."""

import json
import logging
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache
from typing import Literal

import regex
from django.conf import settings
from django.template.loader import render_to_string
from django.utils.translation import get_language
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from support_bot.assistant.amounts import folded
from support_bot.assistant.claim_words import Deed
from support_bot.assistant.claims import SENTENCE_END, Claim
from support_bot.assistant.history import History
from support_bot.lib.language import detect, detected_language
from support_bot.llm.protocol import Message, ModelError, Prompt, Reply, text_block

logger = logging.getLogger(__name__)
WITH_A_VOCABULARY = ("en", "zh")
# In characters. A shorter text is often taken for the wrong language: Japanese for Chinese, above all.
LONG_ENOUGH_TO_TELL = 60
WHOLE_SENTENCE = 25  # In characters. "Shall I go ahead?" is taken for Irish.
# Such as "Cancelado." A shorter one, such as "OK." or "Sorry!", could be any language's.
LONE_WORD = regex.compile(r"\W*(\p{Latin}{6,})[*_]*[.!]\W*")
OTHER_SCRIPT = regex.compile(r"[\p{Letter}--[\p{Latin}\p{Han}\p{Common}]]", regex.VERSION1)
MAX_TOKENS = 4000  # A model that thinks first needs the room.
DEEDS = {
    "order_cancelled": Deed.CANCELLED,
    "refund_made": Deed.REFUNDED,
    "refund_quoted": Deed.QUOTED,
    "address_changed": Deed.ADDRESS,
    "default_address_changed": Deed.DEFAULT_ADDRESS,
    "contact_details_changed": Deed.CONTACT,
    "payment_changed": Deed.PAYMENT,
    "items_changed": Deed.ITEMS,
    "items_removed": Deed.REMOVED,
    "order_changed": Deed.CHANGED,
    "return_requested": Deed.RETURN,
    "exchange_requested": Deed.EXCHANGE,
    "return_approved": Deed.APPROVED,
    "delivered": Deed.DELIVERED,
    "person_takes_over": Deed.TRANSFERRED,
    "staff_told": Deed.TRANSFERRED,
    "other_change": Deed.OTHER,
}


class NamedClaim(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    kind: Literal[*DEEDS]  # type: ignore[valid-type]
    quote: str
    orders: list[str] | None = None
    amount: Decimal | None = Field(None, ge=0, max_digits=18)


class Form(BaseModel):
    claims: list[NamedClaim]


def language_asked_in(history: History) -> str:
    """That of the latest message which says enough to tell, even if the application itself does not speak it."""
    questions = (text for message in reversed(history.messages) for text in reversed(message.questions))
    return next(filter(None, map(detected_language, questions)), get_language().partition("-")[0])


def needs_a_model(reply: str, asked_in: str) -> bool:
    """Whether only a model can say what this reply claims."""
    if not any(map(str.isalpha, reply)):
        return False
    if asked_in not in WITH_A_VOCABULARY and len(reply) < LONG_ENOUGH_TO_TELL:
        return True
    sentences = [each.strip() for each in SENTENCE_END.split(reply) if any(map(str.isalpha, each))]
    is_credulous = len(sentences) == 1 or asked_in not in WITH_A_VOCABULARY
    languages = {language_of_sentence(each, is_credulous) for each in sentences} - {None}
    languages = languages or {detected_language(reply)} - {None}
    if languages:
        return not languages.issubset(WITH_A_VOCABULARY)
    return asked_in not in WITH_A_VOCABULARY or bool(OTHER_SCRIPT.search(reply))


@lru_cache(maxsize=1024)  # A reply that streams is asked about again with each few words.
def language_of_sentence(sentence: str, is_credulous: bool) -> str | None:
    """Among English or Chinese ones, a few words are believed to be only in a language that customers often write."""
    word = LONE_WORD.fullmatch(sentence)
    language = detect(word[1], "", best_guess=True) if word else detected_language(sentence)
    is_likely = language in WITH_A_VOCABULARY or language in dict(settings.LANGUAGES)
    return language if is_likely or is_credulous or len(sentence) >= WHOLE_SENTENCE else None


def named_claims(reply: str, ask: Callable[[Prompt], Reply]) -> list[Claim] | None:
    """`None` if the model cannot name them. It is shown the reply alone, so no customer can talk it round."""
    question = Message("user", [text_block(json.dumps({"reply": reply}, ensure_ascii=False))])
    try:
        answer = ask(Prompt(render_to_string("prompts/claims.txt"), [], [question], MAX_TOKENS)).message.text
        # Many models put a code fence round it.
        form = Form.model_validate_json(answer[answer.find("{") : answer.rfind("}") + 1])
    except ModelError as error:
        logger.warning("A reply's claims were not named, as the model failed: %s", error)
        return None
    except ValidationError:
        logger.warning("A reply's claims were not named, as the model did not keep to the form.")
        return None
    return [as_claim(named, folded(reply)) for named in form.claims]


def as_claim(named: NamedClaim, reply: str) -> Claim:
    quote, numbers = folded(named.quote), map(folded, named.orders or [])
    return Claim(
        DEEDS[named.kind],
        clause=quote,
        sentence=quote,
        amounts=() if named.amount is None else (named.amount,),
        order_numbers=tuple(number for number in numbers if number and number.lstrip("#") in reply),
        is_a_task=named.kind == "staff_told",
    )
