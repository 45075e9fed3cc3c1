"""What inbox rules of 20 words each cost a message that fits none."""

import os
import uuid

import django

from tests.benchmarks.table import row
from tests.benchmarks.timing import median_ms


def cost(count, length):
    from support_bot.chat import inbox_rules
    from support_bot.models import Conversation, InboxRule

    rules = [InboxRule(words="\n".join(f"word{rule}x{word}" for word in range(20))) for rule in range(count)]
    inbox_rules.in_memory = [inbox_rules.Conditions(rule) for rule in rules]
    conversation, text = Conversation(visitor_id=uuid.uuid4()), ("Where would my order be now? " * 200)[:length]
    return f"{median_ms(lambda: inbox_rules.rules_for(conversation, text)):.1f} ms"


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tests.settings")
    django.setup()
    row("Inbox", "10 rules against a message of 4,000 characters", cost(10, 4000), cost(100, 4000))
