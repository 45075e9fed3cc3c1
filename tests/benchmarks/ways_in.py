"""Each page, route and command, with 10,000 customers and with 100,000. Each has an order and a conversation."""

import io
import itertools
import uuid

from PIL import Image

from tests.benchmarks.fill import fill
from tests.benchmarks.timing import compare, django_on_a_stack, fetches, insert
from tests.samples import order, small_shop
from tests.standin import StandIn, Step
from tests.wechat import WeChat, as_xml, encrypted, push

KEY = "k" * 40
SETTINGS = {
    "DEFAULT_FROM_EMAIL": "help@shop.example",
    "SUPPORT_INBOUND_MAIL_KEY": KEY,
    "SUPPORT_MAIL_REPLIES": "send",
    "SUPPORT_POLL_HOLD_SECONDS": "0",
    "SUPPORT_METRICS_TOKEN": KEY,
}
FILL_THE_VIEWS = """
UPDATE support_bot_conversation SET flagged = true WHERE title LIKE '%07' AND NOT flagged;
UPDATE support_bot_conversation SET mode = 'staff', assignee_id = (SELECT min(id) FROM auth_user)
WHERE title LIKE '%001' OR title LIKE '%002';
UPDATE support_bot_conversation SET snoozed_until = now() + interval '1 day' WHERE title LIKE '%002';
DELETE FROM support_bot_dayfigures
"""
numbers = itertools.count(100)  # Each names a customer of `fill` who has not written, or been erased, yet.


class PromptModel(StandIn):
    def step_for(self, request):
        return Step("It is on its way.")


def grow(stack, first, last):
    from orders.models import Delivery, HistoryEntry, Payment, Return, Shipment, ShopWrite
    from support_bot.desk.figures import refresh_figures
    from support_bot.models import ChannelMessage, Gap, Note

    def one_in(share):
        return f"""generate_series({first}, {last}, {share}) n JOIN orders_order o ON number = 'P' || n
            JOIN support_bot_conversation c ON c.customer_id = o.customer_id"""

    fill(stack, last, already=first - 1)
    of_order, of_chat = {"order_id": "o.id"}, {"conversation_id": "c.id", "created_at": "c.created_at"}
    change = of_order | {"customer_id": "o.customer_id", "conversation_id": "c.id", "change": "'cancel_order'"}
    mail = {"channel": "'email'", "address": "n || '@example.com'", "external_id": "gen_random_uuid()"}
    entry = {"message_id": "gen_random_uuid()", "kind": "'webhook'", "subject": "c.id", "body": "'{}'"}
    insert(Payment, one_in(1), **of_order, kind="'payment'", amount="211")
    insert(Shipment, one_in(1), **of_order, tracking_number="'T' || n", status="'delivered'")
    insert(Return, one_in(20), **of_order, kind="'return'", items="'[]'", status="'accepted'")
    insert(Return, one_in(999), **of_order, kind="'return'", items="'[]'", status="'requested'", made_here="true")
    insert(HistoryEntry, one_in(10), **change, at="c.created_at")
    insert(ShopWrite, one_in(10), **change, id="gen_random_uuid()", terms="'{}'", status="'done'", created_at="now()")
    insert(Delivery, one_in(5), **entry, status="'delivered'")
    insert(ChannelMessage, one_in(3), **of_chat, **mail, status="'received'")
    insert(ChannelMessage, one_in(50), **mail, status="'set_aside'", subject="'Out of office'")
    insert(Gap, one_in(20), **of_chat, question="'Do you sell part ' || n", query="'part ' || n")
    insert(Note, one_in(10), **of_chat, text="'Rang the carrier about T' || n", client_id="gen_random_uuid()")
    stack.sql(FILL_THE_VIEWS)
    refresh_figures()


def posts(client, path, body=dict, **options):
    """`body` makes a new one for each call."""

    def post():
        response = client.post(path, body(), **options)
        assert response.status_code < 300, (path, response.status_code, response.content)
        return response

    return post


def customers_jobs(chat):
    from django.contrib.auth.models import User
    from django.test import Client

    from orders.models import Customer
    from tests.helpers import Chat, work

    browser, api, picture = Client(), chat.client, io.BytesIO()
    browser.force_login(user := User.objects.create_user("lin"))
    Customer.objects.filter(pk="lin").update(user=user)
    Image.effect_mandelbrot((4000, 3000), (-2, -1, 1, 1), 30).convert("RGB").save(picture, "JPEG")

    def ask():
        Chat(f"past{next(numbers)}").send("Where is my order?")
        work()

    def cancel():
        Chat("omar").change("cancel_order", order_number=f"C{next(cancellable)}", reason="Too late")

    def attach():
        return posts(api, f"{Chat().path}/attachments", lambda: {"file": io.BytesIO(picture.getvalue())})().json()

    cancellable, photo = itertools.count(), f"/api/v1/attachments/{attach()['id']}"
    lists = ["/api/v1/conversations", "/api/v1/order-list", "/api/v1/me", f"{chat.path}/turns?after=0"]
    return [
        ("Chat page", "The page and sign-in, among 10,000 customers", fetches(browser, "/") + fetches(api, "/sign-in")),
        ("Widget", "The launcher and its frame", fetches(Client(), "/widget.js", "/embed", "/translations.js")),
        ("API", "A customer's conversations, turns and orders", fetches(api, *lists)),
        ("API", "A new conversation, question and answer", [ask]),
        ("API", "A new conversation, proposal and Confirm", [cancel]),
        ("API", "Attaching a photo of 12 megapixels", [attach]),
        ("API", "Fetching it", fetches(api, photo, f"{photo}?small")),
    ]


def channels_jobs(wechat):
    from django.conf import settings
    from django.core import mail
    from django.test import Client

    from orders import outbox
    from support_bot.channels.sending import collect_answers
    from support_bot.ops.sweeper import sweep
    from support_bot.tasks import tidy
    from tests.helpers import work
    from tests.support_bot.channels.email.letters import letter

    settings.EMAIL_BACKEND, mail.outbox = "django.core.mail.backends.locmem.EmailBackend", []

    def answer_and_send(sent):
        before = len(sent)
        for step in (lambda: None, work, collect_answers):
            step()
            for delivery in list(outbox.due_deliveries()):
                outbox.deliver(delivery.pk)
        assert len(sent) > before

    def by_mail():
        raw, key = bytes(letter("Where is my order?", f"{next(numbers)}@example.com")), f"Bearer {KEY}"
        Client().post("/api/v1/channels/email", raw, content_type="message/rfc822", headers={"Authorization": key})
        answer_and_send(mail.outbox)

    def by_wechat():
        message = wechat.message(f"user{next(numbers)}", Content="Where is my order?")
        Client().post(*push(encrypted(as_xml(message))), content_type="text/xml")
        answer_and_send(wechat.sent)

    return [
        ("Mail", "A mail taken in, answered and sent", [by_mail]),
        ("WeChat", "A message taken in, answered and sent", [by_wechat]),
        ("Worker", "A sweep that finds nothing due", [sweep]),
        ("Worker", "The hourly tidying, with the dashboard's last seven days", [tidy]),
    ]


def staffs_jobs(chat):
    from django.contrib import admin
    from django.contrib.auth.models import User
    from django.test import Client

    from orders.common.settings import SECTIONS
    from orders.models import Order
    from support_bot.owner.setup.steps import STEPS

    owner = Client()
    owner.force_login(User.objects.create_superuser("owner"))

    def pages(*paths):
        return fetches(owner, *(f"/admin/{path}" for path in paths), follow=True)

    thread, views = f"inbox/{chat.id}", ("waiting", "tasks", "mine", "all", "snoozed", "flagged", "returns", "spam")
    reply = posts(owner, f"/admin/{thread}/reply/", lambda: {"text": "I will look.", "client_id": uuid.uuid4()})
    lists = {f"{each._meta.app_label}/{each._meta.model_name}/": how for each, how in admin.site._registry.items()}
    searches = [f"{path}?q=P9876" for path, how in lists.items() if how.search_fields]
    forms = [f"orders/order/{Order.objects.get(number='A2024').pk}/change/", "orders/customer/lin/change/"]
    teaching = ("", "procedures/", "suggestions/", "try/", "replay/", "versions/", "go-live/")
    return [
        ("Inbox", "Each view, and a poll", pages(*(f"inbox/?view={view}" for view in views), "inbox/poll/?view=all")),
        (
            "Inbox",
            "A conversation with its orders; a reply",
            [*pages(f"{thread}/live/", f"{thread}/customer/orders/"), reply],
        ),
        ("Inbox", "A search of all that was said", pages("inbox/?q=P9876", "inbox/?q=Muller", "inbox/?q=订单+where")),
        ("Inbox", "Finding a customer to write to", pages("inbox/customers/?q=9876", "inbox/customers/?q=Muller")),
        ("Inbox", "Requests, set-aside mail, senders and team", pages("requests/", "set-aside/", "senders/", "team/")),
        ("Inbox", "The dashboard", pages("dashboard/", "dashboard/?days=7")),
        ("Settings", "Each section", pages("settings/changes/", *(f"settings/{name}/" for name in SECTIONS))),
        ("Settings", "Each step of the set-up", pages(*(f"setup/{name}/" for name in STEPS))),
        ("Settings", "Each page of teaching", pages(*(f"teach/{page}" for page in teaching))),
        ("Admin", "Each list", pages("", *lists)),
        ("Admin", "A search of each list", pages(*searches)),
        ("Admin", "An order's form, and a customer's", pages(*forms)),
        ("Monitoring", "`/metrics`", fetches(owner, "/metrics", headers={"Authorization": f"Bearer {KEY}"})),
    ]


def commands_jobs(stack):
    from django.core.management import call_command

    def for_a_customer(command, *options):
        return [lambda: call_command(command, f"past{next(numbers)}", *options, stdout=io.StringIO())]

    return [
        ("Commands", "`export_customer`, once started", for_a_customer("export_customer")),
        ("Commands", "`erase_customer`, once started", for_a_customer("erase_customer", "--yes")),
        ("Commands", "`export_guidance`, which is nearly all start", [lambda: stack.manage("export_guidance")]),
    ]


def jobs(stack, wechat):
    from orders.store.importer import import_shop
    from tests.helpers import Chat

    shop = small_shop()
    shop["orders"] += [order(f"C{n}", customer="omar") for n in range(100)]
    import_shop(shop)
    chat = Chat()
    for _ in range(10):
        chat.say("Where is A2024?")
    return customers_jobs(chat) + channels_jobs(wechat) + staffs_jobs(chat) + commands_jobs(stack)


def main():
    model = {"ANTHROPIC_API_KEY": "stand-in", "ANTHROPIC_BASE_URL": PromptModel().url}
    with WeChat() as wechat, django_on_a_stack(**SETTINGS, **model, **wechat.settings) as stack:
        compare(stack, jobs(stack, wechat), lambda first, last: grow(stack, first, last), 10_000)


if __name__ == "__main__":
    main()
