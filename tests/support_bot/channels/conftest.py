from tests.support_bot.channels.pager import pager  # noqa: F401
