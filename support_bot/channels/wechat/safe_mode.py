"""Checking and decrypting what WeChat posts."""

import base64
import hashlib
import json
import re
import time
from collections.abc import Mapping
from xml.etree.ElementTree import ParseError

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.padding import PKCS7
from defusedxml.ElementTree import fromstring
from django.conf import settings
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _

from orders.common.errors import Refused
from orders.common.text import storable

MAX_AGE_SECONDS = 300
# A user can paste these into a message, and WeChat passes them on although XML forbids them.
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

Fields = dict[str, str]


class NotFromWeChat(Refused):
    pass


def check_signature(signature: str, query: Mapping[str, str], ciphertext: str = "") -> None:
    timestamp = query.get("timestamp", "")
    signed = "".join(sorted([settings.WECHAT_TOKEN, timestamp, query.get("nonce", ""), ciphertext]))
    if not constant_time_compare(signature, hashlib.sha1(signed.encode()).hexdigest()):
        raise NotFromWeChat(_("The signature is missing or wrong."))
    if not re.fullmatch("[0-9]{1,12}", timestamp) or abs(time.time() - int(timestamp)) > MAX_AGE_SECONDS:
        raise NotFromWeChat(_("The timestamp is more than five minutes from this server's clock."))


def read_post(query: Mapping[str, str], body: bytes) -> Fields:
    if query.get("encrypt_type") != "aes":
        raise NotFromWeChat(_("Choose safe mode (安全模式) in WeChat's console. No other mode signs the message."))
    ciphertext = fields_of(body).get("Encrypt")
    if not ciphertext:
        raise NotFromWeChat(_("The signature is missing or wrong."))
    check_signature(query.get("msg_signature", ""), query, ciphertext)
    return fields_of(decrypt(ciphertext))


def decrypt(ciphertext: str) -> bytes:
    """Inside are 16 random bytes, the message's length in 4, the message, and the AppID."""
    key = base64.b64decode(settings.WECHAT_AES_KEY + "=")
    decryptor, unpadder = Cipher(algorithms.AES(key), modes.CBC(key[:16])).decryptor(), PKCS7(256).unpadder()
    try:
        padded = decryptor.update(base64.b64decode(ciphertext)) + decryptor.finalize()
        plain = unpadder.update(padded) + unpadder.finalize()
    except ValueError:
        raise Refused(_("The message cannot be decrypted with this EncodingAESKey.")) from None
    end = 20 + int.from_bytes(plain[16:20])
    if plain[end:] != settings.WECHAT_APP_ID.encode():
        raise NotFromWeChat(_("The message is for an account with another AppID."))
    return plain[20:end]


def fields_of(content: bytes) -> Fields:
    """An Official Account posts XML. A mini program may post JSON."""
    text = NOT_XML.sub("", content.decode(errors="replace")).strip()
    try:
        if text.startswith("{"):
            fields = json.loads(text, strict=False)
        else:
            fields = {child.tag: child.text for child in fromstring(text, forbid_dtd=True)}
    except (ParseError, ValueError, RecursionError):
        raise Refused(_("The message is neither JSON nor XML without a DTD.")) from None
    return {name: storable(str(value)) for name, value in fields.items() if isinstance(value, str | int | float)}
