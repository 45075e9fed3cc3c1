"""What changed between two versions' answers to a case."""

from dataclasses import dataclass

from support_bot.evaluation.rehearsal import CallMade, Exchange
from support_bot.tools.procedures import read_procedure


@dataclass(frozen=True)
class Side:
    exchanges: list[Exchange]
    failures: list[str]

    @property
    def tools(self) -> list[str]:
        return list(dict.fromkeys(name_of(call) for exchange in self.exchanges for call in exchange["calls"]))

    @property
    def was_handed_off(self) -> bool:
        return any(exchange["handoff"] is not None for exchange in self.exchanges)

    @property
    def cost(self) -> float | None:
        return total([exchange["cost"] for exchange in self.exchanges])

    @property
    def shown(self) -> list[object]:
        return [exchange["shown"] for exchange in self.exchanges]


@dataclass(frozen=True)
class Difference:
    published: Side
    draft: Side

    @property
    def tools_added(self) -> list[str]:
        return [tool for tool in self.draft.tools if tool not in self.published.tools]

    @property
    def tools_dropped(self) -> list[str]:
        return [tool for tool in self.published.tools if tool not in self.draft.tools]

    @property
    def handoff_changed(self) -> bool:
        return self.published.was_handed_off != self.draft.was_handed_off

    @property
    def is_worse(self) -> bool:
        return bool(self.draft.failures) and not self.published.failures

    @property
    def is_better(self) -> bool:
        return bool(self.published.failures) and not self.draft.failures

    @property
    def acts_differently(self) -> bool:
        """A model words each answer anew, so other words alone say little."""
        return bool(self.tools_added or self.tools_dropped) or self.handoff_changed or self.is_worse or self.is_better

    @property
    def reads_differently(self) -> bool:
        return self.published.shown != self.draft.shown


def name_of(call: CallMade) -> str:
    """Following another procedure is as much a change as calling another tool."""
    if call["tool"] == read_procedure.__name__ and isinstance(call["input"], dict):
        return f"{call['tool']}: {call['input'].get('name')}"
    return call["tool"]


def total(costs: list[float | None]) -> float | None:
    return None if None in costs else sum(filter(None, costs))
