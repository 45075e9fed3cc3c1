"""The tool-use loop. The model only asks: the toolbox decides what runs, and the checkpoints what is stored.

A worker that takes over from a dead one comes in at the top with the history as last saved, and carries on from there.
"""

from collections import Counter

from django.utils.translation import gettext as _

from support_bot.assistant.audit import audited_reply
from support_bot.assistant.checkpoints import Checkpoints
from support_bot.assistant.fact_check import check_reply
from support_bot.assistant.model_log import ModelLog, fingerprint_of
from support_bot.assistant.prompts import PromptBuilder
from support_bot.assistant.scratch import ScratchCheckpoints, ScratchDraft, ScratchLog
from support_bot.assistant.stream import DraftWriter
from support_bot.basic.tools import BasicToolbox
from support_bot.chat.runs import Lease
from support_bot.llm.protocol import HistoryRejected, Model, ModelError
from support_bot.tools.toolbox import Toolbox

MAX_ROUNDS = 8
MAX_REWRITES = 3


def run_loop(lease: Lease, model: Model, *, new_history: bool = False, with_photos: bool = True) -> None:
    """Work until the customer's message has its answer. Raises `ModelError` if this model cannot give one."""
    conversation = lease.run.conversation
    toolbox = BasicToolbox(conversation) if model.provider == "basic" else Toolbox(conversation)
    prompts = PromptBuilder(toolbox)
    log = ModelLog(lease, model, fingerprint_of(model, prompts.system, prompts.tools), with_photos=with_photos)
    if new_history:
        log.restart()
    converse(model, toolbox, prompts, log, Checkpoints(lease, log), DraftWriter(lease))


def converse(
    model: Model,
    toolbox: Toolbox,
    prompts: PromptBuilder,
    log: ModelLog | ScratchLog,
    checkpoints: Checkpoints | ScratchCheckpoints,
    draft: DraftWriter | ScratchDraft,
) -> None:
    """The loop itself. With the scratch parts, which keep all in memory, it writes a suggestion for staff."""
    conversation = log.conversation
    tries: Counter[str] = Counter()
    while not checkpoints.is_finished:
        # Every call has its result, so this is a safe place for whatever was written meanwhile.
        log.take_in_new_turns()
        if log.history.has_only_unreadable_news():
            checkpoints.finish_with(
                _("Sorry, I can't read that. Please type what you need, or send a photo as a JPEG or PNG.")
            )
            return
        out_of_rounds = log.history.rounds() >= MAX_ROUNDS
        prompt = prompts.build(log.history, may_call_tools=not out_of_rounds, more_room=tries["max_tokens"] > 0)
        may_rewrite = tries["answer"] < MAX_REWRITES
        with draft.streaming(unless_written_after=log.history.read_seq if may_rewrite else None) as on_text:
            reply = audited_reply(
                model, prompt, on_text, conversation=conversation, seq=log.serving_seq, history=log.history
            )
        message = reply.message
        verdict = check_reply(message.text, conversation, log.history, model)
        if verdict.is_false:
            draft.clear_text()
        # It may ask for what the customer has written since. But words that are on their screen stay.
        unless_overtaken = may_rewrite and not draft.is_on_screen

        match reply.stop_reason:
            case "tool_use" | "pause_turn" if out_of_rounds:
                checkpoints.give_up()
            case "tool_use" if message.calls:
                draft.show_activity(toolbox.activity(message.calls))
                outcomes = toolbox.run(message.calls, earlier=log.history.earlier_results())
                draft.clear_text()  # Or it would show beside the turn that it becomes.
                checkpoints.save_round(message, outcomes, verdict, unless_overtaken=unless_overtaken)
            case "pause_turn" if not message.calls:
                checkpoints.save_round(message, [], verdict, unless_overtaken=unless_overtaken)
            case "end_turn" | "stop_sequence" | "tool_use" if verdict.is_false:
                checkpoints.reject(message, verdict)
            case "end_turn" | "stop_sequence" | "tool_use" if message.text:
                checkpoints.finish(message, verdict, unless_overtaken=unless_overtaken)
                tries["answer"] += 1
            case "end_turn" | "stop_sequence":
                checkpoints.finish_with(
                    _("Sorry, I have no answer to that. Please put it another way, or ask for a person.")
                )
            case "refusal":
                checkpoints.withhold_question()
                checkpoints.finish_with(_("Sorry, I can't help with that here. You can ask for a person at any time."))
            case "max_tokens" | "schema_enforcement_failed" if not tries[reply.stop_reason]:
                # The reply is dropped whole: a call that was cut off must never run.
                tries[reply.stop_reason] += 1
            case "model_context_window_exceeded":
                raise HistoryRejected("The history is too long for the model.")
            case _:
                raise UnusableReply(f"The reply stopped with {reply.stop_reason}.")


class UnusableReply(ModelError):
    """The service is up, but this reply is of no use."""
