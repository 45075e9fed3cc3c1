"""The changes that customers ask for, and the rules that send some of them to staff."""

from dataclasses import dataclass, field

RULES = {"SUPPORT_AUTO_REFUND_UP_TO": "50", "SUPPORT_GOODWILL_UP_TO": "30"}


@dataclass(frozen=True)
class Errand:
    words: str
    tool: str = ""
    arguments: dict = field(default_factory=dict)
    needs_staff: bool = False

    @property
    def replaces(self):
        """The SKUs."""
        return self.arguments["skus"] if self.arguments.get("remedy") == "replacement" else []


def damaged(sku, remedy):
    return {"problem": "damaged", "skus": [sku], "remedy": remedy}


LOOK_UP = Errand("can you tell me what is happening with", "get_order")
# The briefing answers most, with no tool.
QUESTIONS = [LOOK_UP, Errand("can you tell me when I placed"), Errand("can you tell me what there is in")]
# Five, so that taking them in turn gives each to each of the three channels.
CHANGES = [
    Errand("please take the socks out of", "remove_order_items", {"skus": ["SOCKS-M"]}),
    Errand("please send me new socks for the torn ones in", "report_problem", damaged("SOCKS-M", "replacement")),
    Errand("I have changed my mind, so please cancel", "cancel_order", needs_staff=True),
    Errand("please give me my money back for the torn socks in", "report_problem", damaged("SOCKS-M", "refund")),
    Errand("please replace the broken kettle in", "report_problem", damaged("KETTLE", "replacement"), needs_staff=True),
]
