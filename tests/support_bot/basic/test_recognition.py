import pytest
from django.core.management import call_command
from django.core.management.base import SystemCheckError

from support_bot.basic.recognition import BUILT_IN, LABELS, Recognition, decide, read_examples, recognise


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("could you please cancel order Z99120 for me", "cancel"),
        ("pls cacnel my purchase", "cancel"),
        ("ＣＡＮＣＥＬ ＭＹ ＯＲＤＥＲ", "cancel"),
        ("請幫我取消訂單A2024", "cancel"),
        ("I'd like to speak toa representative", "person"),
        ("Can someone help me track my parcel", "parcel"),
        ("the teapot came cracked", "return"),
        ("Can I return sale items?", "policy"),
        ("好的不需要了谢谢", "thanks"),
    ],
)
def test_a_message_is_recognised(text, intent):
    assert recognise(text).intent == intent


@pytest.mark.parametrize(
    "text",
    [
        "Has order A2024 been cancelled?",
        "please do not cancel my parcel",
        "I don't want to cancel, when will it come?",
        "cancel my piano lesson",
        "I don't need a representative",
        "不要取消我的订单",
        "不需要人工",
        "",
        "{}",
        "\x00\ud800",
        pytest.param("ﷺ" * 10_000, id="long"),
    ],
)
def test_nothing_alarming_is_read_into_a_message(text):
    assert recognise(text).intent not in ("cancel", "person")


def decided(**probabilities):
    return decide(dict.fromkeys(LABELS, 0.0) | probabilities)


def test_cancelling_needs_more_certainty_than_a_look_up():
    assert decided(parcel=0.6, cancel=0.4).intent == "parcel"
    assert decided(cancel=0.6, parcel=0.4) == Recognition(None, ("cancel", "parcel"))


def test_near_synonyms_pool_their_probability():
    assert decided(parcel=0.3, order=0.2, dispatch=0.15, address=0.35) == Recognition("parcel", ("parcel", "address"))


@pytest.mark.parametrize("path", BUILT_IN, ids=lambda path: path.name)
def test_each_language_has_examples_of_every_label(path):
    assert {label for _, label in read_examples(path)} == set(LABELS)


def test_a_shop_adds_its_own_examples(settings, tmp_path):
    assert recognise("where can I find my veg hamper").intent != "dispatch"
    path = tmp_path / "examples.toml"
    path.write_text('dispatch = ["where can I find my hamper", "find my veg hamper", "my veg hamper", "veg hamper?"]')
    settings.SUPPORT_EXAMPLES = [str(path)]
    assert recognise("where can I find my veg hamper").intent == "dispatch"


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (None, "cannot be read as TOML"),
        (b"parcel = [", "cannot be read as TOML"),
        (b"\xff\xfe", "cannot be read as TOML"),
        (b'parcels = ["where is it"]', "'parcels' is not one of order, parcel"),
        (b'parcel = "where is it"', "parcel must be a list of sentences"),
        (b"parcel = [1]", "parcel must be a list of sentences"),
        pytest.param(b"parcel = [" + b'"a",' * 5001 + b"]", "more than 5000 sentences", id="too many"),
    ],
)
def test_a_bad_file_of_examples_is_named_at_the_start(settings, tmp_path, content, complaint):
    path = tmp_path / "examples.toml"
    if content:
        path.write_bytes(content)
    settings.SUPPORT_EXAMPLES = [str(path)]
    with pytest.raises(SystemCheckError, match=f"SUPPORT_EXAMPLES.*examples.toml.*{complaint}"):
        call_command("check")
