import pytest
from hypothesis import given
from hypothesis import strategies as st

from support_bot.channels.wechat.parts import MAX_BYTES, split, without_anchors

LINK = "https://shop.example/confirm/" + "a.b?c!" * 30


@given(
    st.lists(
        st.tuples(st.sampled_from(["包", "😀", "word ", "x", "好。", "\n", f" {LINK} "]), st.integers(1, 700)),
        max_size=4,
    )
)
def test_parts_fit_lose_nothing_and_cut_no_link(runs):
    text = "".join(piece * min(count, 3000 // len(piece)) for piece, count in runs)
    parts = split(text)
    assert all(0 < len(part.encode()) <= MAX_BYTES for part in parts)
    assert "".join("".join(parts).split()) == "".join(text.split())
    assert sum(part.count(LINK) for part in parts) == text.count(LINK)


@pytest.mark.parametrize("sentence", ["包裹正在运输途中。", "It is on its way to you. "])
def test_a_part_ends_with_a_sentence_and_a_short_opening_wastes_no_send(sentence):
    first, second = split("Hello.\n\n" + sentence * 100)
    assert first.endswith(sentence.strip()) and second.startswith(sentence)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('点<a href="https://other.example">这里</a>', "点这里"),
        ("<A\nclass=x HREF='u'>here</A >", "here"),
        ('<<a x=1>a href="u">here', '＜a href="u">here'),
        ("x < a", "x < a"),
        ('< a href="u">here', '＜ a href="u">here'),
        ("size < 5 and > 3 <all>", "size < 5 and > 3 <all>"),
    ],
)
def test_no_anchor_is_left(text, shown):
    assert without_anchors(text) == shown
