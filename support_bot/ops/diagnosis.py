"""Tries the configuration and reports what to fix, as data for the `doctor` command and the set-up page."""

import smtplib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import get_connection
from django.utils.translation import gettext as _

from orders.changes import CHANGES
from orders.common.findings import Finding, is_loopback
from orders.common.settings import SETTINGS
from orders.common.settings.kinds import uses_oauth
from orders.models import Order, UnreadableRecord
from orders.shops import configured_shops, connected_shop, only_one_shop
from orders.shops.reading import connection_of
from orders.shops.sync import describe
from orders.shops.webhooks import webhook_url
from support_bot.assistant.instructions import system_prompt
from support_bot.channels.base import CHANNELS, Channel
from support_bot.llm import has_model, model_named
from support_bot.llm.context import context_size
from support_bot.llm.protocol import Message, ModelError, Prompt, ToolDefinition, rough_tokens, text_block
from support_bot.mail import mail
from support_bot.mail_oauth.grants import Lapsed, advice_on_lapse
from support_bot.models import Article
from support_bot.ops import health
from support_bot.ops.processes import require_migrations, require_production_settings
from support_bot.ops.stored_settings import unreadable_settings
from support_bot.teaching.versions import published
from support_bot.tools.toolbox import tools_for


def diagnose() -> Iterator[Finding]:
    yield from try_services()
    yield from try_models()
    yield try_mail()
    yield from try_channels(channels_in_use())
    yield from try_shop()
    yield from review_settings()


def attempt(part: str, probe: Callable[[], object], advice: str = "") -> Finding:
    error = health.failure_of(probe)
    return Finding("error", f"{part}: {error}", advice) if error else Finding("ok", part)


def warning(text: str) -> Finding:
    return Finding("warning", text)


def try_services() -> Iterator[Finding]:
    findings = list(try_infrastructure())
    yield from findings
    if Finding("ok", _("Migrations")) in findings:
        yield from review_data()


def try_infrastructure() -> Iterator[Finding]:
    missing = health.failure_of(require_production_settings)
    if missing:
        yield warning(str(missing))
    database = attempt(_("Database"), health.probe_database, _("Check DATABASE_URL, and run the migrate command."))
    yield database
    if database.level == "ok":
        yield attempt(_("Migrations"), require_migrations)
    if settings.REDIS_URL:
        broker = attempt("Redis", health.probe_broker, _("Check REDIS_URL, and that Redis is running."))
        yield broker
        if broker.level == database.level == "ok":
            yield attempt(_("Worker"), health.probe_worker, _("Start one with the worker command."))
    advice = _("Check that this user may write to SUPPORT_DATA_DIR, and that its disk is not full.")
    yield attempt(_("File storage"), health.probe_storage, advice)


def review_data() -> Iterator[Finding]:
    yield from review_stored_settings()
    yield from review_staff()
    yield from review_articles()
    yield from review_orders()


def review_stored_settings() -> Iterator[Finding]:
    names = unreadable_settings()
    if names:
        # Admin offers to remove only a secret that it can read.
        removal = " ".join(["support-bot configure", *(f"{name}=" for name in names)])
        in_shell = _(
            "Or, if SECRET_KEY has changed, put the former one in SECRET_KEY_FALLBACKS and run migrate. "
            "To remove them instead, run: %(command)s"
        )
        yield Finding(
            "error",
            _("These stored settings cannot be read, and count as unset: %(names)s.") % {"names": ", ".join(names)},
            _("Enter them again."),
            in_shell % {"command": removal},
        )


def review_staff() -> Iterator[Finding]:
    if not User.objects.filter(is_staff=True, is_active=True).exists():
        yield warning(_("There are no staff, so nobody can take over a conversation. Run the add_staff command."))


def review_articles() -> Iterator[Finding]:
    if not Article.objects.exists():
        yield warning(_("There are no help articles to answer policy questions from. Run the import_articles command."))


def review_orders() -> Iterator[Finding]:
    shop = connected_shop()
    if shop:
        if not connection_of(shop).exclude(synced_at=None).exists():
            yield warning(_("The shop has not been read yet. Run the sync_shop command."))
        count = UnreadableRecord.objects.count()
        if count:
            yield warning(_("Records that could not be read, listed in admin: %(count)d.") % {"count": count})
    elif not Order.objects.exists():
        yield warning(_("There are no orders yet. Connect a shop, or run the import_orders command."))


def try_shop() -> Iterator[Finding]:
    if len(configured_shops()) > 1:
        yield Finding("error", only_one_shop())
        return
    shop = connected_shop()
    if shop:
        try:
            yield from shop.diagnose(webhook_url(shop))
        except Exception as error:
            yield Finding("error", f"{shop.label}: {describe(error)}")


def try_models() -> Iterator[Finding]:
    if not has_model():
        yield warning(_("The assistant is in basic mode. Set ANTHROPIC_API_KEY to switch Claude on."))
        return
    is_built_in = settings.SUPPORT_PROVIDER in ("anthropic", "openai")
    prefix = settings.SUPPORT_PROVIDER.upper()
    suspects = f"{prefix}_API_KEY, {prefix}_BASE_URL" if is_built_in else "SUPPORT_PROVIDER"
    for setting in ("SUPPORT_MODEL", "SUPPORT_FALLBACK_MODEL", "SUPPORT_SMALL_MODEL"):
        name = getattr(settings, setting)
        if name:
            error = health.failure_of(partial(ask, name))
            if error:
                in_shell = _("Check %(names)s.") % {"names": f"{suspects}, {setting}"}
                yield Finding("error", f"{name}: {error}", advice_on_model(error), in_shell)
                continue
            yield Finding("ok", _("%(model)s answers.") % {"model": name})
            if is_built_in:
                yield from review_context(name)  # After the request, which makes a local server load the model.
            if name not in settings.SUPPORT_PRICES:
                yield warning(_("%(model)s is not in SUPPORT_PRICES, so its cost is not counted.") % {"model": name})


def advice_on_model(error: Exception) -> str:
    match error.status if isinstance(error, ModelError) else None:
        case None:
            return _("No proper answer came. Check the service's address, and that it is running.")
        case 401 | 403:
            return _("The service refuses the key. Copy it again, whole, or make a new one.")
        case 402 | 429:
            return _("The account has no credit left, or has reached a limit. Check its billing page.")
        case 404:
            return _("The service knows no such model. Check the model's name, and the address.")
        case status if status >= 500:
            return _("The service is in trouble. Test again in a few minutes.")
        case _:
            return _("Check the model's name, that it supports tools, and that the account has credit.")


def customers_tools() -> list[ToolDefinition]:
    return [tool.definition for tool in tools_for("customer", published()).values()]


def ask(name: str) -> None:
    """One real request, with the real tools, since a server may take a greeting and refuse their schemas."""
    question = [Message("user", [text_block("Say OK.")])]
    prompt = Prompt("Answer in one word.", customers_tools(), question, settings.SUPPORT_MAX_TOKENS)
    model_named(name, effort=settings.SUPPORT_EFFORT if name == settings.SUPPORT_MODEL else "").reply(
        prompt, lambda text: None
    )


def review_context(name: str) -> Iterator[Finding]:
    prompt = rough_tokens([system_prompt("customer", published()), customers_tools()])
    history = settings.SUPPORT_HISTORY_TOKENS
    size = context_size(name)
    if size and size < prompt + history:
        message = _(
            "%(model)s has a context of %(size)d tokens. The instructions and tools take about %(prompt)d, and a "
            "conversation up to %(history)d more."
        )
        yield Finding(
            "warning",
            message % {"model": name, "size": size, "prompt": prompt, "history": history},
            _("Raise the context length on the model's server, or lower SUPPORT_HISTORY_TOKENS."),
            _("Ollama reads it from OLLAMA_CONTEXT_LENGTH."),
        )


def try_mail(*, to: str = "") -> Finding:
    """With an address it sends a message there. With none it only signs in."""
    if "dummy" in settings.EMAIL_BACKEND:
        return warning(_("EMAIL_URL is not set, so no e-mail is sent."))
    error = health.failure_of(partial(send_test_mail, to) if to else open_mail)
    if error:
        return Finding("error", f"{_('E-mail')}: {error}", advice_on_mail(error), _("Check EMAIL_URL."))
    if to:
        text = _("A test message is on its way to %(email)s. If it does not come, look among your spam.")
        return Finding("ok", text % {"email": to})
    return Finding("ok", _("E-mail"))


def advice_on_mail(error: Exception) -> str:
    match error:
        case Lapsed():
            return advice_on_lapse()
        case smtplib.SMTPAuthenticationError() if uses_oauth(settings.EMAIL_URL):
            return _("The server refuses the account. Check that SMTP is switched on for it.")
        case smtplib.SMTPAuthenticationError():
            return _("The server refuses the login. Many providers want an app password or an authorisation code.")
        case smtplib.SMTPSenderRefused() | smtplib.SMTPDataError() | smtplib.SMTPRecipientsRefused():
            return _("The server refuses the message. Check the login, and that it may send from your support address.")
        case _:
            return _("Check the server's name, port and encryption. Some hosting companies block mail until you ask.")


def send_test_mail(address: str) -> None:
    mail(_("A test message"), [_("Your support desk can send e-mail.")], [address])


def open_mail() -> None:
    with get_connection():
        pass


def channels_in_use() -> list[Channel]:
    return [channel for channel in CHANNELS.values() if channel.is_set_up()]


def try_channels(channels: Iterable[Channel]) -> Iterator[Finding]:
    for channel in channels:
        try:
            yield from channel.diagnose()
        except Exception as error:
            yield Finding("error", f"{channel.label}: {describe(error)}")


def review_settings() -> Iterator[Finding]:
    if not (settings.SUPPORT_WEBHOOK_URL or connected_shop()) and set(CHANGES) - set(settings.SUPPORT_CHANGES_OFF):
        yield warning(_("There is no webhook, so confirmed changes reach nobody. Set SUPPORT_WEBHOOK_URL."))
    if SETTINGS["SUPPORT_SHOP_NAME"].default == settings.SUPPORT_SHOP_NAME:
        yield warning(_("Set SUPPORT_SHOP_NAME, or customers will see the demo shop's name."))
    if is_loopback(urlsplit(settings.SUPPORT_PUBLIC_URL).hostname or ""):
        yield warning(_("Set SUPPORT_PUBLIC_URL, or links in e-mail will not work."))
    if connected_shop() and not settings.SUPPORT_IDENTITY_SECRET:
        yield warning(_("Set SUPPORT_IDENTITY_SECRET, or signing in to your shop will not sign buyers in to the chat."))
    if connected_shop() and not settings.SUPPORT_WIDGET_ORIGINS:
        yield warning(_("Set SUPPORT_WIDGET_ORIGINS, or the chat cannot be shown on your shop's pages."))
    if 0 < len(settings.SUPPORT_IDENTITY_SECRET) < 32:
        yield warning(_("SUPPORT_IDENTITY_SECRET should be at least 32 characters long."))
