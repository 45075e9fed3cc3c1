import json
from decimal import Decimal

import pytest
from django.core.management import CommandError
from hypothesis import given
from hypothesis import strategies as st

from orders.files.sheets.parts import taobao_address
from orders.files.sheets.prices import shares
from orders.models import ImportConflict, Line, Order
from orders.store.exporting import digest
from orders.store.importer import import_shop
from tests.helpers import exported


def shopify(**cells):
    return {
        "Name": "#1", "Email": "ann@example.com", "Financial_Status": "paid", "Fulfillment_Status": "unfulfilled",
        "Shipping": "5", "Total": "53", "Refunded_Amount": "0", "Created_at": "2026-03-01 10:00:00 +0000",
        "Lineitem_name": "Pan", "Lineitem_quantity": "1", "Lineitem_price": "48",
        "Shipping_Address1": "1 Own St", "Shipping_City": "Austin", "Shipping_Country": "US",
    } | cells  # fmt: skip


def mugs(**cells):
    return {"Name": "#1", "Lineitem_name": "Mug", "Lineitem_quantity": "2", "Lineitem_price": "12.50"} | cells


def woo(**cells):
    return {
        "Order_Number": "1", "Order_Status": "Processing", "Billing_Email": "ann@example.com",
        "Order_Shipping_Amount": "5", "Order_Total_Amount": "45",
        "Item_Name": "Pan", "Quantity": "1", "Item_Cost": "40",
    } | cells  # fmt: skip


def plain(**cells):
    return {"order_number": "1", "email": "ann@example.com", "status": "paid", "total": "20"} | cells


def of_lines(field, number="#1"):
    return [line.get(field) for line in exported(number)["lines"]]


def ledger(number="#1"):
    return [(entry["kind"], entry["amount"]) for entry in exported(number)["payments"]]


PARTLY_SHIPPED = (
    shopify(Total="78", Fulfillment_Status="partial", Lineitem_fulfillment_status="fulfilled"),
    mugs(Lineitem_fulfillment_status="pending"),
)


@pytest.mark.parametrize(
    ("total", "stated", "tax", "totals"),
    [
        ("74.30", "10", "6.30", ["41.80", "27.50"]),
        ("74.30", "0", "6.30", ["41.80", "27.50"]),
        ("68", "10", None, ["38.00", "25.00"]),
    ],
)
def test_shopify_tax_counts_only_on_top_and_a_lines_discount_stays_on_it(sheet, total, stated, tax, totals):
    sheet(shopify(Total=total, Taxes="6.30", Discount_Amount=stated, Lineitem_discount="10"), mugs())
    assert (exported("#1")["discount"], exported("#1").get("tax"), of_lines("total")) == ("10.00", tax, totals)


@pytest.mark.parametrize(
    "row",
    [
        woo(Order_Total_Amount="49", Cart_Discount_Amount="8", Order_Total_Tax_Amount="4"),
        {"order_number": "1", "status": "processing", "order_total": "49", "shipping_total": "5", "tax_total": "4"}
        | {"discount_total": "8", "line_item_1": "name:Pan|quantity:1|total:40.00|sub_total:48.00|tax:4.00"},
        plain(total="49", shipping_fee="5", discount="-8", tax="4", item="Pan", unit_price="48", line_total="44"),
    ],
)
def test_a_discount_counts_once(sheet, row):
    sheet(row)
    assert (exported("1")["discount"], exported("1")["tax"]) == ("8.00", "4.00")
    assert (of_lines("unit_price", "1"), of_lines("total", "1")) == (["48.00"], ["44.00"])


@pytest.mark.parametrize(
    ("of_the_pan", "of_the_mug", "list_prices"),
    [
        ({}, {}, ["48.00", "12.00"]),
        ({"Item_Cost_Before_Discount": "50"}, {"Item_Cost_Before_Discount": "10"}, ["50.00", "10.00"]),
    ],
)
def test_a_coupon_on_one_product_leaves_each_line_what_was_paid_for_it(sheet, of_the_pan, of_the_mug, list_prices):
    order = woo(Order_Total_Amount="55", Cart_Discount_Amount="10")
    sheet(order | of_the_pan, order | {"Item_Name": "Mug", "Item_Cost": "10"} | of_the_mug)
    assert (of_lines("total", "1"), of_lines("unit_price", "1")) == (["40.00", "10.00"], list_prices)


@given(st.integers(0, 10**7), st.lists(st.integers(1, 10**5), min_size=1), st.sampled_from(["USD", "JPY", "KWD"]))
def test_shares_add_up(amount, weights, currency):
    found = shares(Decimal(amount), list(map(Decimal, weights)), currency)
    assert sum(found) == amount
    assert min(found) >= 0


@pytest.mark.parametrize("changed_here", [False, True])
@pytest.mark.parametrize(
    "news",
    [
        [shopify(Total="78", Fulfillment_Status="fulfilled"), mugs()],
        [{"order_number": "#1", "tracking_number": "T1"}],
        [plain(order_number="#1", status="shipped", total="78")],
    ],
)
def test_no_count_outlives_the_news_that_the_rest_has_shipped(sheet, news, changed_here):
    sheet(*PARTLY_SHIPPED)
    assert of_lines("shipped_quantity") == [1, 0]
    if changed_here:
        Line.objects.filter(name="Mug").update(quantity=1, total="12.50")
    sheet(*news)
    sheet(PARTLY_SHIPPED[0] | {"Refunded_Amount": "1"}, PARTLY_SHIPPED[1])
    assert of_lines("shipped_quantity") == [None, None]
    assert of_lines("quantity") == [1, 1 if changed_here else 2]


@pytest.mark.parametrize("number", ["1", "#1"])
def test_an_order_with_no_buyer_does_not_overwrite_its_namesake(sheet, number):
    sheet(shopify())
    with pytest.raises(CommandError, match="another buyer's order #1"):
        sheet(shopify(Name=number, Email="", Shipping_Address1="9 Stranger Rd", Created_at=""))
    sheet(shopify(Email="", Shipping_Address1="9 Stranger Rd"))
    assert exported("#1")["address"]["line1"] == "1 Own St"


def test_a_refund_arrives_after_delivery_and_an_old_file_does_not_undo_it(sheet):
    sheet(shopify(Fulfillment_Status="fulfilled"))
    import_shop({"orders": [exported("#1") | {"status": "delivered"}]})
    for refunded in ("10", "5", "0"):
        sheet(shopify(Fulfillment_Status="fulfilled", Refunded_Amount=refunded))
    assert (exported("#1")["status"], ledger()) == ("delivered", [("payment", "53.00"), ("refund", "10.00")])


def test_a_part_payment_and_webtoffees_refunds_are_read(sheet):
    sheet(shopify(Financial_Status="partially_paid", Outstanding_Balance="33"))
    refunds = "amount:5.00|reason:Late; sorry|date:2026-03-02;amount:2.5|reason:"
    sheet(woo(Order_Number="2", Order_Status="Completed", refund_items=refunds))
    assert (ledger(), ledger("2")) == ([("payment", "20.00")], [("payment", "45.00"), ("refund", "7.50")])


def test_webtoffees_separate_rows_keep_quantities_and_prices(sheet):
    order = {"order_id": "1", "status": "completed", "billing_email": "ann@example.com", "order_total": "74.80"}
    order |= {"discount_total": "5", "tax_total": "6.80"}
    columns = ("item_name", "item_sku", "item_quantity", "item_subtotal", "item_total", "item_total_tax")
    items = [("Mug", "MUG", "2", "25", "20", "2"), ("Pan", "PAN", "1", "48", "48", "4.80")]
    sheet(*(order | dict(zip(columns, item, strict=True)) for item in items))
    assert exported("1")["lines"] == [
        {"sku": "MUG", "name": "Mug", "quantity": 2, "unit_price": "12.50", "total": "22.00"},
        {"sku": "PAN", "name": "Pan", "quantity": 1, "unit_price": "48.00", "total": "52.80"},
    ]


def test_an_etsy_export_is_not_taken_for_woocommerces(sheet):
    with pytest.raises(CommandError, match="No header"):
        sheet({"Sale Date": "03/25/26", "Order ID": "1", "Order Total": "9", "Status": "Completed", "Currency": "USD"})


@pytest.mark.parametrize("number", ["3.106", "3 106", "3'106", "3106,00"])
def test_an_order_number_that_a_spreadsheet_grouped_is_refused(sheet, number):
    with pytest.raises(CommandError, match="respelt"):
        sheet(plain(order_number=number))


@pytest.mark.parametrize("name", ["李娜", "王伟", "刘洋 保温杯"])
def test_a_file_that_reads_well_in_several_encodings_is_refused(sheet, name):
    with pytest.raises(CommandError, match=r"gb18030.*--encoding"):
        sheet(plain(item=name), encoding="gbk")
    sheet(plain(item=name), encoding="gbk", options=["--encoding", "gb18030"])
    assert of_lines("name", "1") == [name]


@pytest.mark.parametrize(
    "row",
    [
        shopify(Name="1", Shipping_Company="Acme", Billing_Company="Other"),
        woo(**{"Company (Billing)": "Acme", "Address 1&2 (Billing)": "1 Own St", "Country Code (Billing)": "US"}),
        woo(shipping_company="Acme", shipping_address_1="1 Own St", shipping_country="US"),
        plain(company="Acme", address="1 Own St", country="US"),
    ],
)
def test_an_address_keeps_its_company(sheet, row):
    sheet(row)
    assert exported("1")["address"]["company"] == "Acme"


def test_the_shop_says_what_its_own_status_means(sheet):
    row = woo(Order_Status="wc-awaiting-collection")
    with pytest.raises(CommandError, match="--map-status"):
        sheet(row)
    with pytest.raises(CommandError, match="NAME=STATUS"):
        sheet(row, options=["--map-status", "x=lost"])
    sheet(row, options=["--map-status", "Awaiting collection=shipped", "--map-status", "x=paid"])
    assert exported("1")["status"] == "shipped"


def test_a_sheet_of_statuses_keeps_lines_and_refunds(sheet):
    sheet(plain(item="Mug", refunded="5"))
    sheet(plain(status="shipped"))
    assert (exported("1")["status"], of_lines("name", "1"), len(ledger("1"))) == ("shipped", ["Mug"], 2)


@pytest.mark.parametrize(
    ("rows", "names"),
    [
        ([shopify(Total="78"), mugs()], ["Pan", "Mug"]),
        ([woo(Order_Number="#1")], ["Pan"]),
        ([plain(order_number="#1", item="Mug"), plain(order_number="2", item="Lid")], ["Mug"]),
        ([plain(order_number="#1", item="Mug", unit_price="10")] * 2, ["Mug", "Mug"]),
    ],
)
def test_an_export_pasted_twice_counts_once(sheet, rows, names):
    sheet(*rows, *rows)
    assert of_lines("name") == names


def test_an_address_needs_no_city(sheet):
    sheet(shopify(Shipping_City="", Shipping_Country="SG"))
    assert exported("#1")["address"] == {"line1": "1 Own St", "country": "SG"}


@pytest.mark.parametrize(
    ("place", "parts"),
    [
        ("北京 北京市 朝阳区 虚构大街9号 2幢(100020)", ["北京", "北京市", "朝阳区", "虚构大街9号 2幢"]),
        ("广东省 东莞市  长安镇 样本路1号(000000)", ["广东省", "东莞市", "", "长安镇 样本路1号"]),
        ("浙江省杭州市西湖区样本路1号 2幢", ["浙江省", "杭州市", "西湖区", "样本路1号 2幢"]),
    ],
)
def test_tmalls_address_is_split(place, parts):
    assert [taobao_address(place)[part] for part in ("region", "city", "district", "line1")] == parts


@pytest.mark.parametrize(
    ("encoding", "item", "options"),
    [
        ("big5", "陳大文的陶瓷馬克杯，送到臺北市中正路", []),
        ("cp1252", "Núñez’ Café", []),
        ("shift_jis", "鍋", ["--encoding", "shift_jis"]),
    ],
)
def test_other_encodings_are_read(sheet, encoding, item, options):
    sheet(plain(item=item), encoding=encoding, options=options)
    assert of_lines("name", "1") == [item]


def test_an_unknown_encoding_is_refused(sheet):
    with pytest.raises(CommandError, match="is not an encoding"):
        sheet(plain(), options=["--encoding", "klingon"])


def test_a_file_that_the_first_release_imported_changes_nothing(sheet):
    row = shopify(Total="47", Discount_Amount="10", Lineitem_discount="10", Taxes="4", Shipping_City="")
    first_read = {
        "number": "#1", "customer": "ann@example.com", "status": "paid", "currency": "USD", "total": "47.00",
        "shipping_fee": "5.00", "placed_at": "2026-03-01T10:00:00Z",
        "lines": [{"name": "Pan", "quantity": 1, "unit_price": "48.00"}],
        "payments": [{"kind": "payment", "amount": "47.00", "method": "original"}],
    }  # fmt: skip
    customer = {"id": "ann@example.com", "payment_methods": [{"id": "original", "kind": "other"}]}
    import_shop({"customers": [customer], "orders": [first_read]})
    Order.objects.update(imported=json.dumps(first_read), import_digests=[digest(first_read)])
    Line.objects.update(name="Red pan")
    before = exported("#1")
    assert "0 changed, 1 unchanged" in sheet(row)
    assert exported("#1") == before
    sheet(row | {"Refunded_Amount": "3"})
    sheet(row)
    assert (of_lines("name"), ledger()[-1]) == (["Red pan"], ("refund", "3.00"))
    assert not ImportConflict.objects.exists()
