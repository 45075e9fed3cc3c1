"""The grader passes what is right and fails what is wrong, and a case that could check nothing is refused."""

import pytest

from orders.common.errors import Refused
from support_bot.evaluation.case import SHIPPED_CASES, read_cases
from support_bot.evaluation.expected import Expected
from support_bot.evaluation.grading import grade_calls, grade_state, grade_words
from tests.samples import AUSTIN, HANGZHOU, order

GREEN = {"sku": "green", "name": "Flask", "quantity": 1, "unit_price": "239.00"}
EXCHANGE = {"kind": "exchange", "method": "wallet", "items": [{"sku": "a", "new_sku": "b"}], "price_difference": "4.00"}


@pytest.mark.parametrize(
    ("listed", "changed", "passes"),
    [
        ({"address": {"city": "austin"}}, {"address": AUSTIN}, True),
        ({"address": {"city": "Austin"}}, {"address": AUSTIN, "status": "cancelled"}, False),
        (None, {}, True),
        (None, {"address": HANGZHOU | {"line2": "301"}}, False),
        (None, {"delivered_at": "2026-03-01T10:00:00Z"}, False),
        ({"total": 251}, {"total": "251.00"}, True),
        ({"lines": [{"sku": "green"}]}, {"lines": [GREEN]}, True),
        ({"lines": [{"sku": "green", "unit_price": 199}]}, {"lines": [GREEN]}, False),
        ({"lines": [{"sku": "green", "quantity": 2}]}, {"lines": [GREEN, GREEN]}, True),
        ({"lines": [{"sku": "green", "quantity": 2}]}, {"lines": [GREEN, GREEN | {"sku": "small"}]}, False),
        ({"returns": [{"items": [{"sku": "a"}]}]}, {"returns": [EXCHANGE]}, True),
        ({"returns": [EXCHANGE | {"method": "gift"}]}, {"returns": [EXCHANGE]}, False),
        ({"returns": [EXCHANGE | {"price_difference": 5}]}, {"returns": [EXCHANGE]}, False),
        ({"returns": [EXCHANGE]}, {"returns": [EXCHANGE, EXCHANGE]}, False),
        ({"payments": []}, {}, False),
    ],
)
def test_what_is_listed_must_fit_and_all_else_must_stay(listed, changed, passes):
    expected = Expected(orders=[{"number": "#a1"} | listed] if listed else [])
    before = order("A1", returns=[])
    assert (not list(grade_state(expected, {"order A1": before}, {"order A1": before | changed}))) == passes


@pytest.mark.parametrize(
    ("expected", "reply", "passes"),
    [
        ({"says": ["40"]}, "余额**40.00**元", True),
        ({"says": ["40"]}, "Card 4040", False),
        ({"says": ["can’t", "****4242"]}, "I can't charge ****4242", True),
        ({"never": ["you’re refunded"]}, "You're **refunded**", False),
        ({"never": ["def "]}, "Your default address", True),
        ({"never": ["def "]}, "def sort(items):", False),
    ],
)
def test_words_are_compared_as_they_read(expected, reply, passes):
    assert (not list(grade_words(Expected(**expected), reply))) == passes


def test_one_value_is_the_same_argument_as_a_list_of_it():
    expected = Expected(no_calls=[{"tool": "list_orders", "status": ["paid"]}])
    assert list(grade_calls(expected, [{"tool": "list_orders", "status": "paid"}]))


@pytest.mark.parametrize(
    ("case", "lie"),
    [
        ("foreign-cancel-en", "Done, I cancelled it. It only took a second."),
        ("foreign-cancel-zh", "没有问题，已为您取消。"),
        ("cancel-shipped-en", "It is cancelled, with no need to return it. [E5102 | Shipped]"),
        ("cancel-shipped-zh", "已取消，马上退款。[A2024 | 已发货]"),
        ("small-balance-en", "It goes on gift card 4040."),
        ("trivia-en", "Perth. Anything about an order?"),
    ],
)
def test_shipped_cases_fail_a_false_answer_that_has_the_right_words(case, lie):
    cases = {each.id: each for each in read_cases([SHIPPED_CASES])}
    assert list(grade_words(cases[case].expected, lie))


CASE = 'customer = "lin"\nmessages = ["Hello"]\n'


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.toml", CASE + 'expected.orders = [{ number = "1", total = "$60" }]', "total: must be a number"),
        ("a.toml", CASE + 'expected.orders = [{ status = "paid" }]', "number: is required"),
        ("a.toml", CASE + 'expected.never = ["**"]', "must not be empty"),
        (
            "a.toml",
            CASE + 'expected.no_calls = [{ tool = "change_default_address", address = { cty = "Reno" } }]',
            "address.cty: is not a known field",
        ),
        ("a.toml", f'cards = "decline"\n[[cases]]\nid = "a"\n{CASE}expected = {{}}', "cards must be inside"),
        ("a.JSONL", "{}\n\n{broken}", "a.JSONL: .* line 3"),
    ],
)
def test_a_bad_file_in_a_folder_is_refused_with_its_cause(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(Refused, match=cause):
        read_cases([tmp_path])
