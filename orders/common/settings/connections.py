"""Where orders and tracking come from."""

from django.utils.translation import gettext_lazy as _

from orders.common.settings import kinds
from orders.common.settings.setting import Section, Setting

WOOCOMMERCE = Section(
    "woocommerce",
    _("WooCommerce"),
    "run/woocommerce.md",
    (
        Setting(
            "WOOCOMMERCE_URL",
            _("Address of your site"),
            _("The root of your WooCommerce site, starting with https://."),
            kind=kinds.PRIVATE_URL,
            is_destination=True,
        ),
        Setting(
            "WOOCOMMERCE_KEY",
            _("Consumer key"),
            _("Of a REST key that may read and write."),
            is_secret=True,
            sent_to=("WOOCOMMERCE_URL",),
        ),
        Setting("WOOCOMMERCE_SECRET", _("Consumer secret"), is_secret=True, sent_to=("WOOCOMMERCE_URL",)),
        Setting(
            "WOOCOMMERCE_WEBHOOK_SECRET",
            _("Webhook secret"),
            _("A long random text, with which the site signs its news of orders."),
            is_secret=True,
            generated="{}",
            sent_to=("WOOCOMMERCE_URL",),
        ),
    ),
)

SHOPIFY = Section(
    "shopify",
    _("Shopify"),
    "run/shopify.md",
    (
        Setting("SHOPIFY_SHOP", _("Your shop's Shopify address"), _("Such as juniper.myshopify.com.")),
        Setting("SHOPIFY_CLIENT_ID", _("Client ID"), _("From your app's page in Shopify's Dev Dashboard.")),
        Setting("SHOPIFY_CLIENT_SECRET", _("Client secret"), is_secret=True, sent_to=("SHOPIFY_SHOP",)),
        Setting(
            "SHOPIFY_ACCESS_TOKEN",
            _("Access token"),
            _("An older app's token, in place of the client ID."),
            is_secret=True,
            sent_to=("SHOPIFY_SHOP",),
            is_advanced=True,
        ),
    ),
)

OWN_SYSTEM = Section(
    "own-system",
    _("Your own system"),
    "extend/integrations.md",
    (
        Setting(
            "SUPPORT_SHOP_API_KEY",
            _("Key for sending orders in"),
            _("Your system sends it as a bearer key. With none, orders cannot be sent in."),
            is_secret=True,
            generated="{}",
        ),
        Setting(
            "SUPPORT_WEBHOOK_URL",
            _("Where to report changes"),
            _("Each confirmed change is posted to this address."),
            kind=kinds.WEB_URL,
            is_destination=True,
        ),
        Setting(
            "SUPPORT_WEBHOOK_SECRET",
            _("Secret that signs those reports"),
            _("It is whsec_ and then 24 to 64 random bytes in Base64."),
            is_secret=True,
            generated="whsec_{}",
        ),
        Setting(
            "SUPPORT_SHOP_STATUSES",
            _("Your own order statuses"),
            _("What each status that your shop has added means here, as a JSON object."),
            kind=kinds.OBJECT,
            is_advanced=True,
        ),
    ),
)

CARRIERS = Section(
    "carriers",
    _("Parcel tracking"),
    "run/carriers.md",
    (
        Setting("EASYPOST_API_KEY", _("EasyPost key"), _("For carriers outside China."), is_secret=True),
        Setting(
            "EASYPOST_WEBHOOK_SECRET",
            _("EasyPost webhook secret"),
            _("With this, EasyPost signs its news of parcels."),
            is_secret=True,
            generated="{}",
        ),
        Setting("KUAIDI100_CUSTOMER", _("Kuaidi100 customer code"), _("For Chinese carriers.")),
        Setting("KUAIDI100_KEY", _("Kuaidi100 key"), is_secret=True),
        Setting(
            "KUAIDI100_SALT",
            _("Kuaidi100 push secret"),
            _("Any secret, with which Kuaidi100 signs its news of parcels."),
            is_secret=True,
            generated="{}",
        ),
        Setting(
            "KUAIDI100_CALLBACK_URL",
            _("Where Kuaidi100 reports to"),
            _("Left empty, it is this site."),
            kind=kinds.WEB_URL,
            is_advanced=True,
        ),
    ),
)
