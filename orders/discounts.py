"""What a discount code gives, and why it may not work. A code is only ever found by its whole name."""

from datetime import datetime

from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from orders.allowances import shop_currency
from orders.common.errors import Refused
from orders.common.text import fold
from orders.models import DiscountCode
from orders.money import format_money


def get_code(typed: str) -> DiscountCode:
    try:
        return DiscountCode.objects.get(key=fold(typed))
    except DiscountCode.DoesNotExist:
        raise Refused(_("No such discount code is on record. Please check how it is spelt.")) from None


def currency_of(code: DiscountCode) -> str:
    return code.currency or shop_currency()


def day_and_hour(moment: datetime) -> str:
    return date_format(timezone.localtime(moment), "Y-m-d H:i T")


def why_not_valid(code: DiscountCode, at: datetime) -> str:
    if code.ends_at and at >= code.ends_at:
        return _("The code %(code)s expired on %(day)s.") % {"code": code, "day": day_and_hour(code.ends_at)}
    if code.starts_at and at < code.starts_at:
        return _("The code %(code)s is valid only from %(day)s.") % {"code": code, "day": day_and_hour(code.starts_at)}
    if code.uses_left == 0:
        return _("The code %(code)s has been used up.") % {"code": code}
    return ""


def rules_of(code: DiscountCode) -> list[str]:
    """A sentence for each."""
    rules = []
    if code.percent:
        rules.append(_("It takes %(percent)s%% off the goods.") % {"percent": f"{code.percent.normalize():f}"})
    if code.amount:
        rules.append(_("It takes %(amount)s off the goods.") % {"amount": format_money(code.amount, currency_of(code))})
    if code.minimum_spend:
        minimum = format_money(code.minimum_spend, currency_of(code))
        rules.append(_("It needs a spend of at least %(minimum)s on goods.") % {"minimum": minimum})
    if code.ends_at:
        rules.append(_("It is valid until %(day)s.") % {"day": day_and_hour(code.ends_at)})
    return rules + [str(DiscountCode.Condition(condition).label) for condition in code.conditions]
