import csv
import io
from datetime import UTC, datetime
from decimal import Decimal

import openpyxl
import pytest
from django.core.management import CommandError, call_command
from hypothesis import given
from hypothesis import strategies as st

from orders.files.sheets.values import Spelling
from orders.models import Customer, Order
from orders.store.importer import import_shop
from tests.helpers import exported
from tests.samples import small_shop

SHOPIFY = """\
Name|Email|Financial Status|Fulfillment Status|Currency|Total|Created at|Lineitem name|Lineitem quantity|Shipping Address1|Shipping City|Shipping Zip|Shipping Country
#1|Ann@Example.com|paid|fulfilled|USD|1250.50|2026-03-02 09:58:12 -0500|Café mug, large|2|1 Elm St|Boston|'02108|US
#2||pending|unfulfilled|USD|5.00|2026-03-03 10:00:00 -0500|Spoon|1||||
#1|||||||Lid|1||||
#3||paid|unfulfilled|USD|7.00|2026-03-04 10:00:00 -0500|Fork|1||||"""  # noqa: E501
TAOBAO = """\
订单编号|买家会员名|总金额|订单状态|收货人姓名|收货地址 |订单创建时间|宝贝标题 |物流单号 |物流公司
="4100000000000000901"|小王|67.00|卖家已发货，等待买家确认|王𠮷|浙江省 杭州市 西湖区 样本路1号(310000)|2026-03-01 10:20:30|杯子|No:SF123|顺丰速运
="4100000000000000902"|t**|59元|买家已付款，等待卖家发货|李**|江苏省 南京市 玄武区 ***|2026-03-02 10:20:30|碗||
="4100000000000000903"|t**|59.00|交易关闭|李**||2026-03-03 10:20:30|碗||"""  # noqa: E501
PLAIN = "order_number|email|status|currency|total|placed_at|item\n"


def table(text):
    return [line.split("|") for line in text.splitlines()]


@pytest.fixture
def run(db, tmp_path):
    def import_rows(*tables, options=(), encoding="utf-8", separator=","):
        paths = [tmp_path / f"orders{n}.{'xlsx' if encoding == 'xlsx' else 'csv'}" for n in range(len(tables))]
        for path, rows in zip(paths, tables, strict=True):
            if encoding == "xlsx":
                workbook = openpyxl.Workbook()
                for row in rows:
                    workbook.active.append([cell.strip('="') if isinstance(cell, str) else cell for cell in row])
                workbook.save(path)
            else:
                with path.open("w", encoding=encoding, newline="") as file:
                    csv.writer(file, delimiter=separator).writerows(rows)
        output = io.StringIO()
        call_command("import_orders", *paths, *options, stdout=output)
        return output.getvalue()

    return import_rows


def test_shopify_rows_become_orders_and_guests_stay_apart(run):
    assert "3 new" in run(table(SHOPIFY))
    first = exported("#1")
    assert (first["customer"], first["status"], first["placed_at"]) == (
        "ann@example.com",
        "shipped",
        "2026-03-02T14:58:12Z",
    )
    assert [(line["name"], line["quantity"]) for line in first["lines"]] == [("Café mug, large", 2), ("Lid", 1)]
    assert (first["address"]["postal_code"], first["payments"][0]["amount"]) == ("02108", "1250.50")
    assert (exported("#2")["payments"], Customer.objects.count()) == ([], 3)


def test_taobao_masks_are_never_keys_and_its_items_report_gives_the_lines(run):
    items = table("主订单编号|标题|价格|购买数量|商品属性\n4100000000000000901|杯子|29.5|2|颜色：白")
    run(table(TAOBAO), items, encoding="gb18030")
    order = exported("4100000000000000901")
    assert (order["customer"], order["address"]["district"], order["address"]["name"]) == (
        "taobao:小王",
        "西湖区",
        "王𠮷",
    )
    assert (order["shipments"][0]["tracking_number"], order["shipments"][0]["carrier"]) == ("SF123", "shunfeng")
    assert order["lines"] == [{"name": "杯子", "options": {"颜色": "白"}, "quantity": 2, "unit_price": "29.50"}]
    assert Customer.objects.count() == 3
    assert "0 new" in run(table(TAOBAO.replace("小王", "小**")))


def test_both_woocommerce_plugins_are_read(run):
    advanced = table("Order Number|Order Status|Order Total Amount|Item Name\n7|On hold|9|Mug\n7|On hold|9|Lid")
    webtoffee = [
        ["order_number", "status", "order_total", "line_item_1"],
        ["8", "wc-completed", "25", "name:Mug|quantity:2|total:25"],
    ]
    run(advanced, webtoffee, options=["--currency", "eur"])
    assert [exported("7")[field] for field in ("status", "total", "currency")] == ["unpaid", "9.00", "EUR"]
    assert exported("8")["lines"] == [{"name": "Mug", "quantity": 2, "unit_price": "12.50"}]


@pytest.mark.parametrize("quantity", ["Quantity (- Refund)", "Quantity (-Refund)", "Quantity (  Refund)"])
def test_a_hyphen_in_a_header_is_as_good_as_a_space(run, quantity):
    rows = table(f"Order Number|Order Status|Order Total Amount|Item Name|{quantity}|Item-Cost\n7|On hold|9|Mug|3|3")
    run(rows, options=["--currency", "eur"])
    assert exported("7")["lines"] == [{"name": "Mug", "quantity": 3, "unit_price": "3.00"}]


@pytest.mark.parametrize("sample", [SHOPIFY, TAOBAO], ids=["shopify", "taobao"])
@pytest.mark.parametrize(
    ("encoding", "separator"), [("utf-8-sig", ";"), ("utf-16", "\t"), ("gb18030", ","), ("xlsx", "")]
)
def test_a_file_saved_again_reads_the_same(run, sample, encoding, separator):
    header, *rows = table(sample)
    run([header, *rows])
    resaved = [["March orders"], [], [cell.upper() for cell in header], *rows, [""] * len(header)]
    options = ["--encoding", encoding] if (sample, encoding) == (SHOPIFY, "gb18030") else []
    assert "0 new, 0 changed, 3 unchanged" in run(resaved, options=options, encoding=encoding, separator=separator)


def test_a_plain_sheet_adds_tracking_and_finds_known_customers_by_e_mail(run):
    import_shop(small_shop())
    run(table(PLAIN + "#9|LIN@example.com|paid|CNY|5|2026/3/1|Mug"))
    run(table("Order number|Tracking number|Carrier\n9|YT1|圆通"))
    order = exported("#9")
    assert (order["customer"], order["status"], order["shipments"][0]["carrier"]) == ("lin", "shipped", "yuantong")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1.23E+17||paid|USD|5||Mug", r"row 3, column 'order_number': '1.23E\+17' has lost digits"),
        ("2||paid|USD|5|03/04/2026|Mug", "row 3, column 'placed_at'.*--dates"),
        ("2||paid|USD|5|March|Mug", "row 3, column 'placed_at'"),
        ("2||paid|USD|5|Mon 03/04/2026|Mug", "--dates"),
        ("2||paid|USD|5|2026/3/4 10:00 EST|Mug", "row 3, column 'placed_at'"),
        ("2||paid|USD|1,234||Mug", "row 3, column 'total'.*thousands"),
        ("2||lost|USD|5||Mug", "row 3, column 'status': 'lost'"),
        ("2|||USD|5||Mug", "--status"),
        ("2||paid||5||Mug", "--currency"),
        ("1||paid|USD|6||Mug", "differs from row 2"),
        ("||paid|USD|5||Mug", "row 3, column 'order_number': is required"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_stored(run, row, message):
    with pytest.raises(CommandError, match=message):
        run(table(f"{PLAIN}1||paid|USD|5||Mug\n{row}"))
    assert not Customer.objects.exists()


def test_a_long_number_that_a_workbook_holds_as_a_number_is_refused(run):
    with pytest.raises(CommandError, match="lost digits"):
        run([*table(PLAIN), [4100000000000000901, "", "paid", "USD", 5, "", "Mug"]], encoding="xlsx")


def test_the_rest_of_the_file_settles_an_ambiguous_cell(run):
    run(table(f"{PLAIN}1||paid|EUR|1.234|03/04/2026|Mug\n2||paid|EUR|5,50|25/04/2026|Mug"))
    assert Order.objects.values_list("total", "placed_at__month").get(number="1") == (1234, 4)


@given(
    st.integers(0, 10**11), st.sampled_from([",.", ".,", " ,", "'."]), st.sampled_from(["{}", "${}", "{} €", "{}元"])
)
def test_an_amount_reads_the_same_in_any_spelling(cents, marks, frame):
    amount = Decimal(cents) / 100
    assert Spelling().amount(frame.format(f"{amount:,.2f}".translate(str.maketrans(",.", marks)))) == amount


@given(
    st.datetimes(datetime(2000, 1, 1), datetime(2040, 1, 1)),  # noqa: DTZ001
    st.sampled_from(["%Y/%m/%d %H:%M", "%d.%m.%Y %H:%M", "%d/%m/%Y %I:%M %p", "%Y年%m月%d日 %H:%M", "%b %d, %Y %H:%M"]),
)
def test_a_time_reads_the_same_in_any_spelling(moment, spelling):
    assert Spelling(day_first=True).time(moment.strftime(spelling), UTC) == moment.replace(
        second=0, microsecond=0, tzinfo=UTC
    )


def test_a_name_is_no_identity_and_short_utf_8_is_not_misread(run):
    header = "order_number|Customer|email|status|currency|total|item"
    run(table(f"{header}\n1|Zoë|a@x.com|paid|USD|5|€5 card\n2|Zoë|b@x.com|paid|USD|5|"))
    assert list(Customer.objects.values_list("name", flat=True)) == ["Zoë", "Zoë"]


def test_an_open_quote_cannot_swallow_later_orders(db, tmp_path):
    (tmp_path / "a.csv").write_text('order_number,status,currency,total,item\n1,paid,USD,5,"Mug\n2,paid,USD,5,Lid\n')
    with pytest.raises(CommandError, match="row 2 opens a quote"):
        call_command("import_orders", tmp_path / "a.csv")


def test_another_spelling_of_a_number_is_the_same_order(run):
    run(table(f"{PLAIN}#7||paid|USD|5|2026-03-01|Mug"))
    assert "0 new, 1 changed" in run(table(f"{PLAIN}7.0||shipped|USD|5|2026-03-01|Mug"))
