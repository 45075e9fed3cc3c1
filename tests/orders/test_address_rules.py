import pytest
from django.utils import translation

from orders.address_rules import check_address, rules_of
from orders.addresses import ADDRESS_LABELS, Address, country_names
from orders.changes.forms import address_choices
from orders.common.errors import Refused
from tests.helpers import exported
from tests.samples import AUSTIN, HANGZHOU


@pytest.mark.parametrize(
    "address",
    [
        *(AUSTIN | {"region": region} for region in ("Texas", "tx", "D.C.", "new york")),
        *(AUSTIN | {"postal_code": code} for code in ("78701-1234", "787011234", "７８７０１", "10001")),
        *(
            HANGZHOU | {"region": r}
            for r in ("浙江", "Zhejiang", "zhejiang province", "广西", "Inner Mongolia", "廣東省")
        ),
        HANGZHOU | {"city": "龙港", "district": "未来科技城"},
        {"country": "中国", "region": "上海"},
        {"country": "CN", "city": "北京市"},
        {"country": "Singapore", "postal_code": "238801"},
        {"country": "香港"},
        {"country": "UK", "city": "London", "postal_code": "sw1a1aa"},
        {"country": "CA", "city": "Montréal", "region": "Québec", "postal_code": "h3z-2y7"},
        {"country": "JP", "region": "Tokyo-to", "postal_code": "〒154-0023"},
        {"country": "Canary Islands", "city": "Arrecife"},
        {"country": "ES", "city": "Madrid", "postal_code": "28013"},
        {"country": "IT", "city": "Roma", "postal_code": "00184"},
        {"country": "KR", "city": "Seoul", "postal_code": "04524"},
        {"country": "TW", "city": "台北市", "postal_code": "100"},
        {"country": "AE", "city": "Dubai"},
        {"country": "PL", "city": "Warszawa", "postal_code": "00950"},
    ],
)
def test_what_people_really_type_is_accepted(address):
    check_address(Address(**{"line1": "1 Road"} | address))


@pytest.mark.parametrize(
    ("address", "parts"),
    [
        (AUSTIN | {"region": "", "postal_code": None}, {"region", "postal_code"}),
        (AUSTIN | {"city": None, "region": "Texass", "postal_code": "787"}, {"city", "region", "postal_code"}),
        (HANGZHOU | {"region": "Texas"}, {"region"}),
        (HANGZHOU | {"city": None}, {"city"}),
        ({"line1": "1 Road", "country": "SG"}, {"postal_code"}),
        ({"line1": "1 Road", "country": "AE"}, {"city"}),
    ],
)
def test_each_part_at_fault_is_named(address, parts):
    with pytest.raises(Refused) as refusal:
        check_address(Address(**address))
    assert {part for part, label in ADDRESS_LABELS.items() if str(label) in str(refusal.value)} == parts


def test_a_part_is_named_in_the_customers_language():
    with translation.override("zh-hans"), pytest.raises(Refused, match="城市"):
        check_address(Address(**AUSTIN | {"city": None}))


def test_every_country_with_postal_codes_has_an_example_for_the_error():
    assert all(r.postal_code_examples for r in map(rules_of, country_names().values()) if r.postal_code_matchers)


def test_a_change_checks_the_address_and_stores_it_as_typed(chat):
    assert "Postal code" in chat.propose("change_default_address", address=AUSTIN | {"postal_code": ""}).text
    chat.change("change_order_address", order_number="A2025", address=AUSTIN | {"region": "texas"})
    assert exported("A2025")["address"]["region"] == "texas"


def test_the_form_learns_what_each_country_requires():
    required = address_choices(None)["required"]
    assert (required["SG"], required["CN"]) == (["line1", "postal_code"], ["region", "city", "line1"])
