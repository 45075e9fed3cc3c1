"""The headers of each export. Where a field lists several, the first that a file has is used."""

from dataclasses import dataclass

from orders.common.text import fold


@dataclass(frozen=True, eq=False)
class Format:
    name: str
    # A file is of this format if it has the order number's header and one of these fields'.
    marks: tuple[str, ...]
    columns: dict[str, tuple[str, ...]]
    # Where other systems name those fields alike, it also needs one of these headers.
    own_headers: tuple[str, ...] = ()


def header_key(cell: str) -> str:
    return " ".join(fold(cell).strip('\ufeff"').replace("_", " ").replace("-", " ").split())


def columns(**headers: str) -> dict[str, tuple[str, ...]]:
    return {field: tuple(map(header_key, choices.split("|"))) for field, choices in headers.items()}


def addresses(**headers: str) -> dict[str, tuple[str, ...]]:
    return columns(
        **{
            f"{side}_{part}": header.format(side)
            for side in ("shipping", "billing")
            for part, header in headers.items()
        }
    )


SHOPIFY = Format(
    "Shopify",
    ("item", "financial", "fulfillment", "placed_at"),
    columns(
        number="name",
        email="email",
        phone="phone",
        financial="financial status",
        fulfillment="fulfillment status",
        paid_at="paid at",
        cancelled_at="cancelled at",
        placed_at="created at",
        currency="currency",
        total="total",
        shipping_fee="shipping",
        subtotal="subtotal",
        discount="discount amount",
        tax="taxes",
        refunded="refunded amount",
        outstanding="outstanding balance",
        item="lineitem name",
        sku="lineitem sku",
        quantity="lineitem quantity",
        unit_price="lineitem price",
        line_discount="lineitem discount",
        line_status="lineitem fulfillment status",
    )
    | addresses(
        name="{} name",
        phone="{} phone",
        company="{} company",
        line1="{0} address1|{0} street",
        line2="{} address2",
        city="{} city",
        region="{0} province|{0} province name",
        postal_code="{} zip",
        country="{} country",
    ),
)

# Both common plugins: Advanced Order Export, then WebToffee.
WOOCOMMERCE = Format(
    "WooCommerce",
    ("total",),
    columns(
        number="order number|order id",
        status="order status|status",
        placed_at="order date",
        currency="currency|order currency",
        total="order total amount|order total",
        shipping_fee="order shipping amount|shipping total",
        refunded="order refund amount",
        refunds="refund items",
        discount="cart discount amount|discount total|cart discount",
        tax="order total tax amount|tax total",
        payment="payment method title|payment method",
        paid_at="paid date|date paid",
        transaction="transaction id",
        email="email (billing)|billing email|customer email",
        phone="phone (billing)|billing phone",
        item="item name|product name",
        sku="sku|item sku",
        quantity="quantity (- refund)|quantity|item quantity",
        net="item total",
        line_subtotal="item subtotal",
        unit_price="item cost",
        line_id="item #",
        list_price="item cost before discount",
        line_tax="order line tax|item total tax",
    )
    | addresses(
        name="first name ({0})|{0} first name",
        surname="last name ({0})|{0} last name",
        company="company ({0})|{0} company",
        line1="address 1&2 ({0})|address 1 ({0})|{0} address 1",
        line2="address 2 ({0})|{0} address 2",
        city="city ({0})|{0} city",
        region="state code ({0})|state name ({0})|{0} state",
        postal_code="postcode ({0})|{0} postcode",
        country="country code ({0})|country name ({0})|{0} country",
    ),
    own_headers=("order number", "order status", "order date", "order total amount", "order currency", "billing email"),
)

TAOBAO = Format(
    "Taobao",
    ("buyer", "total", "shipping_place", "shipping_fee"),
    columns(
        number="订单编号",
        buyer="买家会员名|买家昵称",
        status="订单状态",
        total="总金额",
        goods="买家应付货款",
        shipping_fee="买家应付邮费",
        paid="买家实际支付金额|买家实付金额",
        refunded="退款金额",
        shipping_name="收货人姓名",
        shipping_place="收货地址",
        new_place="修改后的收货地址",
        phone="联系手机",
        placed_at="订单创建时间",
        paid_at="订单付款时间",
        delivered_at="确认收货时间",
        item="宝贝标题|商品标题",
        quantity="宝贝总数量",
        tracking_number="物流单号",
        carrier="物流公司",
    ),
)

TAOBAO_ITEMS = Format(
    "Taobao items",
    ("quantity",),
    columns(
        number="主订单编号|订单编号",
        item="标题|商品标题",
        unit_price="价格|商品价格",
        quantity="购买数量",
        sku="商家编码|外部系统编号",
        options="商品属性",
        line_id="子订单编号",
        line_total="买家应付货款|买家实际支付金额|买家实付金额",
        line_status="订单状态",
    ),
)

PLAIN_FIELDS = "email name phone status currency total shipping_fee refunded placed_at delivered_at item sku quantity"
PLAIN = Format(
    "plain sheet",
    ("total", "tracking_number"),
    columns(number="order number", customer="customer id")
    | columns(**{name: name for name in f"{PLAIN_FIELDS} unit_price tracking_number carrier".split()})
    | columns(
        name="name|customer|customer name",
        placed_at="placed at|order date|date",
        item="item|product|item name",
        quantity="quantity|qty",
        discount="discount",
        tax="tax",
        line_total="line total",
        shipped_quantity="shipped quantity",
        payment="payment method",
        paid="amount paid",
        paid_at="paid at",
        shipping_company="company",
        shipping_line1="address",
        shipping_line2="address 2",
        **{f"shipping_{part}": part for part in ("district", "city", "region", "postal_code", "country")},
    ),
)

FORMATS = [WOOCOMMERCE, PLAIN, SHOPIFY, TAOBAO_ITEMS, TAOBAO]
