import base64
from email.message import EmailMessage
from io import BytesIO
from random import Random

import pytest
from PIL import Image

from support_bot.channels.email import mime
from support_bot.channels.email.original import sanitised
from support_bot.channels.email.parsing import Unreadable, parse


def raw_mail(*headers, body="Hello", sender="lin@example.com", encoding="utf-8"):
    return "\r\n".join([f"From: {sender}", *headers, "", body]).encode(encoding)


def letter(text="Hello"):
    message = EmailMessage()
    message["From"], message["Subject"] = "lin@example.com", "My order"
    message.set_content(text)
    return message


def picture(width, height):
    Image.new("RGB", (width, height)).save(content := BytesIO(), "PNG")
    return content.getvalue()


def encoded(content, charset="gb2312"):
    return f"=?{charset}?B?{base64.b64encode(content).decode()}?="


def test_a_reply_names_its_sender_and_its_thread():
    thread = ["Message-ID: <c@x>", "In-Reply-To: <b@x> (Shop)", "References: <a@x>\r\n <b@x>"]

    mail = parse(raw_mail(*thread, "Subject: Re: My\r\n order", sender='"Wei, Lin" <LIN@Example.com>'))

    assert (mail.id, mail.references, mail.subject) == ("<c@x>", ["<a@x>", "<b@x>"], "Re: My order")
    assert (mail.sender, mail.text, mail.robot) == ("lin@example.com", "Hello", "")


@pytest.mark.parametrize(
    ("reply_to", "sender"),
    [
        ("Ann <ann@example.net>", "ann@example.net"),
        ("ann@example.net, bo@example.net", "ann@example.net"),
        (f"{encoded(b'<bo@example.net>,')} <ann@example.net>", "ann@example.net"),
        ("ann@例子.中国", "ann@xn--fsqu00a.xn--fiqs8s"),
        ("a@", "lin@example.com"),
        ('"a,b"@example.net', "lin@example.com"),
        ("=?utf-8?q?ann?=@example.net", "lin@example.com"),
    ],
)
def test_the_sender_is_the_one_address_that_an_answer_goes_to(reply_to, sender):
    assert parse(raw_mail(f"Reply-To: {reply_to}")).sender == sender


@pytest.mark.parametrize("header", ["X-None: 1", "Message-ID: <>", "Message-ID: <@>", f"Message-ID: <{'a' * 300}@x>"])
def test_a_mail_with_no_usable_id_is_known_by_its_content(header):
    first = parse(raw_mail(header)).id

    assert first == parse(raw_mail(header, "Received: by another server")).id
    assert first != parse(raw_mail(header, body="Hello again")).id
    assert first != parse(raw_mail(header, "Date: Tue, 3 Mar 2026 10:00:00 +0000")).id


@pytest.mark.parametrize("label", ["gb2312", "GBK", "x-gbk", "no-such-charset", "us-ascii", "utf-8", "punycode"])
def test_mislabelled_chinese_is_read(label):
    text = "你好，收件人是張镕，请尽快发货，谢谢。"
    raw = raw_mail(f"Subject: {text}", f"Content-Type: text/plain; charset={label}", body=text, encoding="gb18030")

    assert (parse(raw).subject, parse(raw).text) == (text, text)


def test_a_character_may_be_split_between_encoded_words():
    name = "張镕".encode("gb18030")

    assert parse(raw_mail(f"Subject: Re: {encoded(name[:3])}\r\n {encoded(name[3:])}")).subject == "Re: 張镕"


@pytest.mark.parametrize(
    ("parameter", "name"),
    [
        (f'filename="{encoded("張镕.pdf".encode("gb18030"))}"', "張镕.pdf"),
        ("filename*=gb2312''%8F%88%E9%46.pdf", "張镕.pdf"),
        ('filename="发票.pdf"', "发票.pdf"),
        ('filename="../../a.pdf"', "a.pdf"),
        ('filename=".."', "file.pdf"),
    ],
)
def test_a_file_keeps_its_name(parameter, name):
    mail = parse(raw_mail("Content-Type: application/pdf", f"Content-Disposition: attachment; {parameter}"))

    assert [(file.name, file.read()) for file in mail.files] == [(name, b"Hello")]


def test_an_empty_file_is_still_a_file():
    message = letter()
    message.add_attachment(b"", "application", "pdf", filename="empty.pdf")

    assert [file.name for file in parse(bytes(message)).files] == ["empty.pdf"]


@pytest.mark.parametrize(("signed", "is_cut"), [("CEO Acme<br>+1 555", True), ("Cancel it too.", False)])
def test_gmails_signature_is_cut_unless_it_holds_a_message(signed, is_cut):
    body = f'<div>Hello<div class="gmail_signature">Ann Lee<br>{signed}</div></div>'

    assert (parse(raw_mail("Content-Type: text/html", body=body)).text == "Hello") == is_cut


def test_outlooks_rule_starts_its_quote_even_after_a_colon():
    body = "<p>Here is the photo:</p><hr><p>From: Bo &lt;bo@x.cn&gt;<br>Sent: Monday<br>Subject: Order</p>Old"
    raw = raw_mail("Subject: RE: Order", "Content-Type: text/html", body=body, sender="bo@x.cn")

    assert parse(raw).text == "Here is the photo:"


def test_a_pasted_photo_comes_along_and_an_icon_does_not():
    message = letter("Before")
    for name, size in {"icon.png": (32, 32), "photo.png": (640, 480)}.items():
        message.add_attachment(picture(*size), "image", "png", filename=name, cid=f"<{name}>", disposition="inline")
    message.add_attachment("After", disposition="inline")
    message.add_attachment(picture(20, 20), "image", "png", filename="small.png")
    message.add_attachment("A log", filename="log.txt")
    message.add_attachment(b"seal", "application", "pkcs7-signature", filename="smime.p7s")

    mail = parse(bytes(message))

    assert [file.name for file in mail.files] == ["photo.png", "small.png", "log.txt"]
    assert mail.text == "Before\n\nAfter"


@pytest.mark.parametrize(("plain", "text"), [("Plain&nbsp;words ?a&copy=1", "Plain words ?a&copy=1"), (" ", "Rich")])
def test_the_plain_version_is_read_unless_it_is_blank(plain, text):
    message = letter(plain)
    message.add_alternative("<b>Rich</b>", subtype="html")

    assert parse(bytes(message)).text == text


def test_html_becomes_plain_text_without_its_quote():
    body = """<html><head><title>T</title><style>p {}</style></head><p>Is <b>A_1</b> in?<img src="cid:a"></p>
        <table><tr><td>Size</td><td>L</td></tr></table>
        <div>On Mon, 2 Mar 2026, Shop &lt;<a href="mailto:h@x.cn">h@x.cn</a>&gt; wrote:<br></div>
        <blockquote><p>Old</p><p>words</p></blockquote><div><br></div>
        <ul><li><a href="https://x.cn/cup">This cup</a></li></ul><pre>a\nb</pre>Thanks<br>-- <br>Lin"""
    text = "Is A_1 in?\nSize L\n\n- This cup <https://x.cn/cup>\na\nb\nThanks"

    assert parse(raw_mail("Content-Type: text/html", body=body)).text == text


@pytest.mark.parametrize(("delsp", "text"), [("no", "A long line\nNext"), ("yes", "A longline\nNext")])
def test_flowed_lines_are_joined(delsp, text):
    raw = raw_mail(
        f"Content-Type: text/plain; format=flowed; delsp={delsp}", body="A long \r\nline\r\nNext\r\n-- \r\nLin"
    )

    assert parse(raw).text == text


def test_a_mail_forwarded_as_a_file_is_read_with_its_own_files():
    forwarded, message = letter("Your order A2024 is paid."), letter("See this.")
    forwarded.add_attachment(b"%PDF-1.4", "application", "pdf", filename="invoice.pdf")
    message.add_attachment(forwarded)

    mail = parse(bytes(message))

    assert mail.text.startswith("See this.") and mail.text.endswith("Your order A2024 is paid.")
    assert [file.name for file in mail.files] == ["invoice.pdf"]


MIXED = "Content-Type: multipart/mixed; boundary=b"
UNREADABLE = {
    "no valid address": b"\x00\xff not a mail",
    "told apart": raw_mail(MIXED),
    "300 parts": raw_mail(MIXED, body="--b\r\n\r\nx\r\n" * 400),
    "15 deep": raw_mail(*["Content-Type: message/rfc822\r\n"] * 20),
    "500 headers": raw_mail(*["X-A: b"] * 501),
    "600000 lines": raw_mail(body="\r" * 600_001),
    "nested too deeply": raw_mail("Content-Type: text/html", body="<div>" * 300),
    "malformed": raw_mail(sender="(" * 5000),
}


@pytest.mark.parametrize("reason", UNREADABLE)
def test_an_unreadable_mail_says_why_and_can_still_be_shown(reason):
    with pytest.raises(Unreadable, match=reason):
        parse(UNREADABLE[reason])
    assert sanitised(UNREADABLE[reason]).html.startswith("<pre>")


def test_a_mail_over_the_limit_is_not_read():
    with pytest.raises(Unreadable, match="larger than 36 MB"):
        parse(raw_mail().ljust(mime.MAX_BYTES + 1))


def test_the_original_keeps_its_quotes_and_loads_nothing():
    message = letter()
    message.add_alternative(
        """<link rel=stylesheet href="http://x.example/a"><style>p {background: url(http://x.example/b)}</style>
        <p style="background: url(http://x.example/c)" onclick="go()">New<img src="http://x.example/d"></p>
        <form action="http://x.example/e"><input></form><script>go()</script><a href="javascript:go()">a</a>
        <table background="http://x.example/f"></table><a href="/admin/">b</a><blockquote>Old</blockquote>""",
        subtype="html",
    )
    message.add_attachment(b"MZ", "application", "octet-stream", filename="a.exe")

    original = sanitised(bytes(message))

    assert "<p>New</p>" in original.html and "<blockquote>Old</blockquote>" in original.html
    assert not [each for each in ("x.example", "go()", "<form", "<input", "/admin/") if each in original.html]
    assert original.headers == [("From", "lin@example.com"), ("Subject", "My order")]
    assert [file.name for file in original.attachments] == ["a.exe"]


def test_a_plain_original_stays_text():
    assert sanitised(raw_mail(body="<img src=x>")).html == "<pre>&lt;img src=x&gt;</pre>"


SPLINTERS = [
    *(bytes([byte]) for byte in b'\x00\xff\r\n";=<>(@*\\'),
    *(b"\nContent-Type: " + kind for kind in (b"message/delivery-status", b"multipart/report", b"text/html")),
    *(b"; charset=" + name for name in (b"utf-16", b"hex", b"utf-7", b"undefined")),
    *(b"=?utf-8?b?A?=", b"=?x?q?=FF=00?=", b"; name*=x''%ff", b"; name*0=a; name*=b", b"+2AA-"),
    b"\nContent-Transfer-Encoding: x-uuencode",
]


def damaged(seed):
    message, chance = letter("你好\n> Old"), Random(seed)
    message.add_alternative("<p>Hello</p>", subtype="html", cte="quoted-printable")
    message.add_attachment(picture(9, 9), "image", "png", filename="图.png", cid="<a>", disposition="inline")
    message.set_boundary("outer")
    message.get_payload(0).set_boundary("inner")
    raw = bytearray(bytes(message))
    for _ in range(chance.randint(1, 8)):
        at = chance.randrange(len(raw))
        at = chance.choice([at, raw.find(b"\n", at)])
        raw[at : at + chance.choice([0, 0, 5])] = chance.choice(SPLINTERS)
    return bytes(raw)


@pytest.mark.parametrize("first_seed", [0, 50])
def test_a_damaged_mail_is_storable_or_unreadable(first_seed):
    for raw in map(damaged, range(first_seed, first_seed + 50)):
        sanitised(raw).html.encode()
        try:
            mail = parse(raw)
        except Unreadable:
            continue
        texts = [mail.id, mail.sender, mail.subject, mail.text, *(file.name for file in mail.files)]
        assert b"\x00" not in "".join(texts).encode()
