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
    ],
)
def test_the_language_follows_the_message(text, language):
    assert language_of(text, otherwise="same") == language
