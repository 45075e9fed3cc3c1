import pytest
from django.test import Client

from support_bot.channels.sending import collect_answers
from tests.helpers import deliver_all, work
from tests.wechat import WeChat, as_xml, encrypted, push


class Account(WeChat):
    """The stand-in, posting to this site as a user writes."""

    def post(self, fields, written=as_xml, **changes):
        return self.post_raw(*push(encrypted(written(fields)), written=written, **changes))

    def post_raw(self, address, body):
        return Client().post(address, body, content_type="text/xml")

    def write(self, user, text):
        assert self.post(self.message(user, Content=text)).content == b"success"
        self.settle()

    def settle(self):
        deliver_all()
        work()
        collect_answers()
        deliver_all()


@pytest.fixture
def wechat(shop, settings):
    with Account() as account:
        for name, value in account.settings.items():
            setattr(settings, name, value)
        yield account
