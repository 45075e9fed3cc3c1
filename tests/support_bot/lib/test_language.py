import pytest

from support_bot.lib.language import language_of


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("帮我cancel掉A2024", "zh-hans"),
        ("Send it to 杭州市西湖区 please", "en"),
        ("A2024", "same"),
        ("ok", "same"),
        ("thanks", "en"),
        ("c11@example.com", "same"),
        ("https://item.example.com/12", "same"),
        ("/:rose/:rose", "same"),
        ("[Facepalm][Let Down]", "same"),
        ("邮箱是li.wei.home@example.com", "zh-hans"),
        ("[Grin] my address is li@example.com", "en"),
    ],
)
def test_the_language_follows_the_message(text, language):
    assert language_of(text, otherwise="same") == language
