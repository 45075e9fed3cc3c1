from support_bot.models.actions import Action
from support_bot.models.audit import ModelCall, ToolCall
from support_bot.models.conversations import Author, Conversation, Mode, Rating, Turn
from support_bot.models.desk import DayFigures, Note
from support_bot.models.help import Article, Gap, Passage, Posting
from support_bot.models.operations import Heartbeat, ModelHealth, RateWindow
from support_bot.models.runs import ModelMessage, Run, Summary
from support_bot.models.sign_in import SignInCode

__all__ = [
    "Action",
    "Article",
    "Author",
    "Conversation",
    "DayFigures",
    "Gap",
    "Heartbeat",
    "Mode",
    "ModelCall",
    "ModelHealth",
    "ModelMessage",
    "Note",
    "Passage",
    "Posting",
    "RateWindow",
    "Rating",
    "Run",
    "SignInCode",
    "Summary",
    "ToolCall",
    "Turn",
]
