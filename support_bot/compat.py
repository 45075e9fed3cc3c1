"""Keeps every released name importable from where it was. Nothing in this project uses the old names."""

import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from pkgutil import resolve_name
from types import ModuleType

# From old to new. An entry with a colon is one name in a module, and an entry without is a whole module.
MOVED = {
    "config.api": "support_bot.api.plumbing",
    "config.database": "orders.database",
    "config.middleware": "support_bot.web.middleware",
    "config.postgres": "django.db.backends.postgresql",
    "config.postgres.base": "django.db.backends.postgresql.base",
    "orders.admin.orders:ImportConflictAdmin": "orders.admin.conflicts:ImportConflictAdmin",
    "orders.admin.outbox:WebhookAdmin": "orders.admin.outbox:DeliveryAdmin",
    "orders.admin.webhooks": "orders.admin.outbox",
    "orders.api": "support_bot.api.shop",
    "orders.database:columns_of": "support_bot.retired.database:columns_of",
    "orders.database:connections_in_use": "support_bot.retired.database:connections_in_use",
    "orders.database:converters": "support_bot.retired.database:converters",
    "orders.database:fetch": "support_bot.retired.database:fetch",
    "orders.database:insert": "support_bot.retired.database:insert",
    "orders.database:insert_into": "support_bot.retired.database:insert_into",
    "orders.database:prefetch": "support_bot.retired.database:prefetch",
    "orders.database:select": "support_bot.retired.database:select",
    "orders.database:update": "support_bot.retired.database:update",
    "orders.importing.merge:account_of": "orders.importing.ledger:account_of",
    "orders.importing.merge:amounts": "orders.importing.ledger:amounts",
    "orders.importing.merge:without": "orders.importing.ledger:without",
    "orders.importing.sheets.exports:ledger": "support_bot.retired.sheets:ledger",
    "orders.importing.sheets.statuses:was_paid": "orders.importing.sheets.payments:was_paid",
    "orders.models.outbox:Webhook": "support_bot.retired.outbox:Webhook",
    "orders.models.webhooks": "orders.models.outbox",
    "orders.models:Webhook": "support_bot.retired.outbox:Webhook",
    "orders.outbox.webhooks:deliver": "orders.outbox:deliver",
    "orders.outbox.webhooks:due_webhooks": "support_bot.retired.outbox:due_webhooks",
    "orders.outbox.webhooks:post": "support_bot.retired.outbox:post",
    "orders.outbox.webhooks:resend": "support_bot.retired.outbox:resend",
    "orders.webhooks": "orders.outbox.webhooks",
    "support_bot.admin.screen:ORDERS_SHOWN": "support_bot.retired.screen:ORDERS_SHOWN",
    "support_bot.admin.screen:orders_beside": "support_bot.retired.screen:orders_beside",
    "support_bot.answering": "support_bot.assistant.answering",
    "support_bot.api.fast_poll": "support_bot.retired.chat",
    "support_bot.api.proposals:ActionsView": "support_bot.api.proposals:ProposalsView",
    "support_bot.assistant.answering:answer_somehow": "support_bot.assistant.answering:answer_with_fallbacks",
    "support_bot.assistant.answering:answer_with": "support_bot.retired.assistant:answer_with",
    "support_bot.assistant.checkpoints:Job": "support_bot.retired.assistant:Job",
    "support_bot.assistant.draft:Draft": "support_bot.assistant.draft:DraftWriter",
    "support_bot.assistant.history:signature": "support_bot.llm.protocol:signature",
    "support_bot.assistant.loop:answer": "support_bot.retired.assistant:answer",
    "support_bot.audit": "support_bot.assistant.audit",
    "support_bot.breaker": "support_bot.assistant.breaker",
    "support_bot.broker": "support_bot.lib.broker",
    "support_bot.cards": "support_bot.chat.cards",
    "support_bot.chat.cards:item": "support_bot.chat.bill:item",
    "support_bot.chat.cards:proposal_card": "support_bot.retired.chat:proposal_card",
    "support_bot.chat.conversations:Caller": "support_bot.retired.chat:Caller",
    "support_bot.chat.conversations:no_such_conversation": "support_bot.retired.chat:no_such_conversation",
    "support_bot.chat.conversations:post_message": "support_bot.retired.chat:post_message",
    "support_bot.chat.forms:address_field": "orders.changes.forms:address_choices",
    "support_bot.chat.forms:methods_field": "support_bot.retired.changes:methods_field",
    "support_bot.chat.forms:units_field": "orders.changes.forms:unit_choices",
    "support_bot.chat.polling:pace": "support_bot.retired.chat:pace",
    "support_bot.chat.polling:read": "support_bot.retired.chat:read",
    "support_bot.chat.polling:turn_data": "support_bot.retired.chat:turn_data",
    "support_bot.chat.polling:turns_between": "support_bot.retired.chat:turns_between",
    "support_bot.chat.proposals:carry_out": "support_bot.retired.chat:carry_out",
    "support_bot.chat.proposals:decide": "support_bot.retired.chat:decide",
    "support_bot.chat.proposals:get_action": "support_bot.chat.proposals:get_proposal",
    "support_bot.chat.proposals:settle": "support_bot.retired.chat:settle",
    "support_bot.checks": "support_bot.ops.checks",
    "support_bot.codes": "support_bot.web.codes",
    "support_bot.conversations": "support_bot.chat.conversations",
    "support_bot.desk.handoff:enqueue": "support_bot.desk.handoff:put_in_queue",
    "support_bot.desk.notifications:due_notifications": "support_bot.retired.outbox:due_notifications",
    "support_bot.desk.notifications:send_notification": "orders.outbox:deliver",
    "support_bot.draft": "support_bot.assistant.draft",
    "support_bot.figures": "support_bot.desk.figures",
    "support_bot.forms": "support_bot.chat.forms",
    "support_bot.grounding": "support_bot.assistant.grounding",
    "support_bot.groups": "support_bot.desk.roles",
    "support_bot.handoff": "support_bot.desk.handoff",
    "support_bot.health": "support_bot.ops.health",
    "support_bot.help.index:PASSAGE_LENGTH": "support_bot.help.passages:PASSAGE_LENGTH",
    "support_bot.history": "support_bot.assistant.history",
    "support_bot.job": "support_bot.assistant.checkpoints",
    "support_bot.language": "support_bot.lib.language",
    "support_bot.lib.broker:nudge": "support_bot.lib.broker:enqueue",
    "support_bot.lib.wakeups:Sleepers": "support_bot.lib.wakeups:Waiters",
    "support_bot.lib.wakeups:sleepers": "support_bot.lib.wakeups:waiters",
    "support_bot.limits": "support_bot.chat.limits",
    "support_bot.llm.basic.intents:compiled": "support_bot.retired.phrases:compiled",
    "support_bot.llm.basic.intents:respelt": "support_bot.retired.phrases:respelt",
    "support_bot.llm.basic:about_an_order": "support_bot.llm.basic.following:about_an_order",
    "support_bot.llm.protocol:PassingError": "support_bot.llm.protocol:TransientModelError",
    "support_bot.logs": "support_bot.lib.logs",
    "support_bot.loop": "support_bot.assistant.loop",
    "support_bot.markdown": "support_bot.lib.markdown",
    "support_bot.metrics": "support_bot.ops.metrics",
    "support_bot.model_log": "support_bot.assistant.model_log",
    "support_bot.models.actions": "support_bot.models.proposals",
    "support_bot.models.desk:Notification": "support_bot.retired.outbox:Notification",
    "support_bot.models.proposals:Action": "support_bot.models.proposals:Proposal",
    "support_bot.models:Action": "support_bot.models:Proposal",
    "support_bot.models:Notification": "support_bot.retired.outbox:Notification",
    "support_bot.notifications": "support_bot.desk.notifications",
    "support_bot.opening_hours": "support_bot.desk.opening_hours",
    "support_bot.ops.processes:calm_the_collector": "support_bot.ops.processes:freeze_loaded_objects",
    "support_bot.ops.processes:let_threads_finish_their_turn": "support_bot.retired.assistant:let_threads_finish_their_turn",
    "support_bot.polling": "support_bot.chat.polling",
    "support_bot.privacy": "support_bot.chat.privacy",
    "support_bot.processes": "support_bot.ops.processes",
    "support_bot.proposals": "support_bot.chat.proposals",
    "support_bot.ratings": "support_bot.chat.ratings",
    "support_bot.recap": "support_bot.assistant.recap",
    "support_bot.redaction": "support_bot.lib.redaction",
    "support_bot.returns": "support_bot.desk.returns",
    "support_bot.runs": "support_bot.chat.runs",
    "support_bot.sign_in": "support_bot.web.sign_in",
    "support_bot.summaries": "support_bot.assistant.summaries",
    "support_bot.sweeper": "support_bot.ops.sweeper",
    "support_bot.tools.proposals:cancel_order": "support_bot.retired.changes:proposing_tool",
    "support_bot.tools.proposals:change_default_address": "support_bot.retired.changes:proposing_tool",
    "support_bot.tools.proposals:change_order_address": "support_bot.retired.changes:proposing_tool",
    "support_bot.tools.proposals:change_order_items": "support_bot.retired.changes:proposing_tool",
    "support_bot.tools.proposals:change_order_payment": "support_bot.retired.changes:proposing_tool",
    "support_bot.tools.proposals:request_exchange": "support_bot.retired.changes:proposing_tool",
    "support_bot.tools.proposals:request_return": "support_bot.retired.changes:proposing_tool",
    "support_bot.tools.registry:compact": "support_bot.tools.schemas:compact",
    "support_bot.tools.registry:forgiving": "support_bot.tools.registry:normalise_arguments",
    "support_bot.views": "support_bot.web.pages",
    "support_bot.wakeups": "support_bot.lib.wakeups",
    "support_bot.widget": "support_bot.web.widget",
}
WITH_MOVED_NAMES = {old.partition(":")[0] for old in MOVED if ":" in old}


def moved_name(module: str, name: str) -> object:
    if new := MOVED.get(f"{module}:{name}"):
        return resolve_name(new)
    raise AttributeError(f"module {module!r} has no attribute {name!r}")


class OldNames(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name in MOVED:
            return ModuleSpec(name, self)
        if name in WITH_MOVED_NAMES and (spec := PathFinder.find_spec(name, path)) and spec.loader:
            spec.loader.create_module = self.module_with_old_names  # type: ignore[method-assign]
            return spec
        return None

    def module_with_old_names(self, spec: ModuleSpec) -> ModuleType:
        module = ModuleType(spec.name)
        vars(module)["__getattr__"] = partial(moved_name, spec.name)
        return module

    def exec_module(self, module: ModuleType) -> None:
        # The very same module under both names, so that nothing in it is registered twice.
        sys.modules[module.__name__] = import_module(MOVED[module.__name__])


sys.meta_path.insert(0, OldNames())
