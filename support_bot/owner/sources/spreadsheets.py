"""An uploaded order export. It is tried, and rolled back, until the owner has seen the preview and confirmed it."""

from collections.abc import Iterable, Iterator

from django.utils import formats, timezone
from django.utils.translation import gettext as _
from pydantic import JsonValue

from orders.common.errors import Refused
from orders.common.text import storable
from orders.files.loading import read_files
from orders.files.sheets.exports import Defaults
from orders.files.sheets.questions import OpenQuestion
from orders.files.sheets.statuses import plain_word
from orders.files.summary import counts_of, warnings_about
from orders.models import Order
from orders.money import format_money
from orders.store.importer import import_shop
from orders.store.records import OrderRecord
from support_bot.models import SourceImport
from support_bot.owner.sources.imports import Outcome, Status, local_copies, note_progress, resume

ORDERS_SHOWN = 5


def answer_question(job: SourceImport, answer: str) -> None:
    question, options = job.outcome["details"], dict(job.options)
    if question["topic"] == "meaning":
        options["meanings"] = options.get("meanings", {}) | {plain_word(question["subject"]): answer}
    else:
        options[question["topic"]] = answer
    resume(job, options=options)


def defaults_of(job: SourceImport) -> Defaults:
    given = job.options.get
    day_first = given("dates") == "dmy" if given("dates") else None
    return Defaults(given("status"), given("currency"), day_first, given("encoding"), given("meanings"))


def read_orders(job: SourceImport) -> Outcome:
    first: list[object] = []
    done = 0

    def advance(count: int) -> None:
        nonlocal done
        done += count
        note_progress(job, done, sum(shop.size for shop in shops))

    try:
        with local_copies(job) as paths:
            shops = read_files(paths, defaults_of(job))
        for shop in shops:
            shop["orders"] = keeping_the_first(shop.get("orders", []), first)
        result = import_shop(*shops, dry_run=not job.is_confirmed, progress=advance)
    except OpenQuestion as question:
        asked: dict[str, JsonValue] = {
            "topic": question.topic,
            "subject": question.subject,
            "choices": [*question.choices],
        }
        return Outcome(Status.ASKING, problems=[str(question)], details=asked)
    except Refused as refusal:
        return Outcome(Status.FAILED, [_("Nothing was stored.")], [str(refusal)])
    if job.is_confirmed:
        return Outcome(Status.DONE, list(counts_of(result)), warnings_about(shops))
    rows = [row_for(OrderRecord.model_validate(order)) for order in first]
    return Outcome(Status.PREVIEWED, list(counts_of(result)), warnings_about(shops), {"rows": rows})


def keeping_the_first(orders: Iterable[object], first: list[object]) -> Iterator[object]:
    for order in orders:
        if len(first) < ORDERS_SHOWN:
            first.append(order)
        yield order


def row_for(order: OrderRecord) -> JsonValue:
    """What shows a wrong answer: the date with its month in words, the currency, and the items' names."""
    placed = formats.date_format(timezone.localtime(order.placed_at)) if order.placed_at else ""
    items = storable(", ".join(line.name for line in order.lines)[:80])
    return [
        order.number,
        placed,
        str(Order.Status(order.status).label),
        items,
        format_money(order.total, order.currency),
    ]
