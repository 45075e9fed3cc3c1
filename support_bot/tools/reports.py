"""Tools for staff who ask about the shop. They are fixed queries: the model writes no SQL."""

from datetime import date
from typing import Annotated, Any, Literal

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from pydantic import Field

from orders import reports
from orders.common.errors import Refused
from orders.models import Order
from orders.money import format_money
from orders.validation import Record
from support_bot.cards.parts import Card, day, table_card
from support_bot.tools.orders import OrderInput, describe_order, local
from support_bot.tools.registry import Context, Page, Result, page_of, tool

MAX_LATE_PARCELS = 200
reporting = tool(activity=_("Running the report…"), audience="staff", seconds=30)
Day = Annotated[date, Field(ge=date(1970, 1, 1), le=date(2200, 1, 1))]


class PeriodInput(Record):
    period: reports.Period = Field("last_30_days", description="Ignored if first_day is given.")
    first_day: Day | None = None
    last_day: Day | None = Field(None, description="Included. Left out: today.")
    page: Page = 1

    @property
    def days(self) -> tuple[date, date]:
        first, last = reports.days_of(self.period)
        if self.first_day:
            first, last = self.first_day, self.last_day or reports.days_of("today")[1]
        if first > last or (self.last_day and not self.first_day):
            raise Refused(gettext("Give a first day that is no later than the last day."))
        return first, last

    def report(self, title: str, rows: list[dict[str, Any]], cells: list[dict[str, Any]], **data: Any) -> Result:
        first, last = self.days
        data |= {"first_day": first, "last_day": last, "orders_left_out_for_having_no_date": reports.undated_orders()}
        card: Card = table_card(f"{title} · {first} – {last}", cells)
        return Result(data | page_of("rows", rows, self.page), [card])


def counted(row: dict[str, Any]) -> dict[str, Any]:
    amount = {gettext("Total"): format_money(row["amount"], row["currency"])} if "amount" in row else {}
    return {gettext("Orders"): row["orders"]} | amount


class TopCustomersInput(PeriodInput):
    by: Literal["orders", "spend"] = "orders"
    limit: int = Field(10, ge=1, le=50)


@reporting
def top_customers(context: Context, args: TopCustomersInput) -> Result:
    """Rank customers in a period: by orders (all but cancelled ones), or by spend (totals of paid, shipped and
    delivered orders, before refunds, with one ranking for each currency). Not for the shop's totals."""
    rows = (reports.top_by_orders if args.by == "orders" else reports.top_by_spend)(*args.days, limit=args.limit)
    cells = [{gettext("Customer"): row["name"] or row["customer"]} | counted(row) for row in rows]
    return args.report(gettext("Top customers"), rows, cells)


class SalesInput(PeriodInput):
    by: Literal["status", "day"] = "status"


@reporting
def sales_summary(context: Context, args: SalesInput) -> Result:
    """Count and total the orders placed in a period, by status or by day, for each currency. `sales`, and the rows by
    day, cover paid, shipped and delivered orders, before refunds. Not for single customers or orders."""
    rows, sales = reports.sales(*args.days, by=args.by), reports.sales_totals(*args.days)
    heading = gettext("Day") if args.by == "day" else gettext("Status")
    cells = [{heading: row.get("day") or Order.Status(row["status"]).label} | counted(row) for row in rows]
    cells += [{heading: gettext("All sales")} | counted(row) for row in sales]
    return args.report(gettext("Sales"), rows, cells, sales=sales)


class LateParcelsInput(Record):
    days: int = Field(4, ge=0, le=365, description="Without news for this long, a parcel is late.")
    page: Page = 1


@reporting
def late_parcels(context: Context, args: LateParcelsInput) -> Result:
    """List undelivered parcels that report a problem or have had no tracking news for some days, the longest first
    and at most 200. Not for one known order: use look_up_order."""
    late = reports.late_parcels(days=args.days)
    parcels = list(late[:MAX_LATE_PARCELS])
    rows = [
        {"order": p.order.number, "tracking_number": p.tracking_number, "last_news": p.last_news and local(p.last_news)}
        for p in parcels
    ]
    cells = [
        {
            gettext("Order"): parcel.order.number,
            gettext("Customer"): parcel.order.customer,
            gettext("Tracking number"): parcel.tracking_number,
            gettext("Last news"): day(parcel.last_news) if parcel.last_news else "",
        }
        for parcel in parcels
    ]
    return Result(
        {"count": late.count()} | page_of("parcels", rows, args.page), [table_card(gettext("Late parcels"), cells)]
    )


@reporting
def look_up_order(context: Context, args: OrderInput) -> Result:
    """Get any customer's order by its number, with its items, payments and tracking numbers. Not for searching."""
    order = reports.find_order(args.order_number)
    found = describe_order(order, args.page)
    return Result(found.data | {"customer": str(order.customer)}, [card | {"changes": []} for card in found.cards])
