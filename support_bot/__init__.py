import support_bot.compat  # noqa: F401
