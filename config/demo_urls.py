from django.conf import settings
from django.urls import include, path

from support_bot.demo import mail_page, views
from support_bot.identity.views.attempts import limiting_attempts
from support_bot.web import pages

handler500 = pages.server_error

urlpatterns = [
    path("sign-in", limiting_attempts(views.DemoSignInView.as_view())),
    path("demo/sign-in", views.sign_in, name="demo-sign-in"),
    path("demo/shop", views.storefront, name="demo-shop"),
    path("demo/token", views.token, name="demo-token"),
    path("demo/mail", mail_page.page, name="demo-mail"),
    path("demo/mail/<int:number>", mail_page.letter, name="demo-letter"),
    path("", include(settings.SHOP_URLCONF)),  # type: ignore[misc]  # Only the demo command sets it.
]
