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
    "orders.admin.webhooks": "orders.admin.outbox",
    "orders.admin.outbox:WebhookAdmin": "orders.admin.outbox:DeliveryAdmin",
    "orders.models:Webhook": "support_bot.retired:Webhook",
    "orders.models.webhooks": "orders.models.outbox",
    "orders.models.outbox:Webhook": "support_bot.retired:Webhook",
    "orders.webhooks": "orders.outbox.webhooks",
    "orders.outbox.webhooks:deliver": "orders.outbox:deliver",
    "orders.outbox.webhooks:due_webhooks": "support_bot.retired:due_webhooks",
    "orders.outbox.webhooks:post": "support_bot.retired:post",
    "orders.outbox.webhooks:resend": "support_bot.retired:resend",
    "support_bot.models:Notification": "support_bot.retired:Notification",
    "support_bot.models.desk:Notification": "support_bot.retired:Notification",
    "support_bot.notifications:due_notifications": "support_bot.retired:due_notifications",
    "support_bot.notifications:send_notification": "orders.outbox:deliver",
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
