import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support_bot.lib.markdown import TAGS, render_markdown


@pytest.mark.parametrize("text", ["**注意：**请看", "请看**“这里”**吧", "**Note:** look"])
def test_bold_works_beside_chinese_punctuation(text):
    assert "<strong>" in render_markdown(text)


@given(
    st.lists(
        st.sampled_from(["<script>", "<img src=x>", "![a](http://x/a)", "[a](javascript:x)", "**", "`", "\n", "中"])
    )
)
def test_markdown_never_yields_active_markup(pieces):
    html = render_markdown("".join(pieces))
    assert set(re.findall(r"<(\w+)", html)) <= TAGS
    assert 'href="javascript' not in html
