"""The tool-use loop. The model only asks; the toolbox and the job decide what happens.

Each `job.save_*` and `job.finish` is one fenced transaction. A worker that takes over from a dead one comes in at
the top with the history as last saved, and carries on from there.
"""

from django.utils.translation import gettext as _

from support_bot.assistant.job import Job
from support_bot.llm.protocol import HistoryRejected, ModelError

MAX_ROUNDS = 8


def answer(job: Job) -> None:
    """Work until the customer's message has its answer. Raises `ModelError` if this model cannot give one."""
    retried: set[str] = set()
    while not job.is_finished:
        if calls := job.history.open_calls():
            job.save_results(job.toolbox.run(calls, earlier=job.history.earlier_results()))
            continue

        # Every call has its result, so this is a safe place for whatever was written meanwhile.
        job.take_in_new_turns()
        out_of_rounds = job.history.rounds() >= MAX_ROUNDS
        reply = job.ask_model(may_call_tools=not out_of_rounds, more_room="max_tokens" in retried)

        match reply.stop_reason:
            case "tool_use" | "pause_turn" if out_of_rounds:
                job.give_up()
            case "tool_use" if reply.message.calls:
                job.save_step(reply.message)
            case "pause_turn" if not reply.message.calls:
                job.save_step(reply.message)
            case "end_turn" | "stop_sequence" if "overtaken" not in retried and job.has_unread_message():
                # The reply may ask for what the customer has just written, so it is written again with that in view.
                retried.add("overtaken")
            case "end_turn" | "stop_sequence" | "tool_use" if reply.message.text:
                job.finish(reply.message)
            case "end_turn" | "stop_sequence":
                job.finish_with(_("Sorry, I have no answer to that. Please put it another way, or ask for a person."))
            case "refusal":
                job.withhold_question()
                job.finish_with(_("Sorry, I can't help with that here. You can ask for a person at any time."))
            case "max_tokens" | "schema_enforcement_failed" if reply.stop_reason not in retried:
                # The reply is dropped whole: a call that was cut off must never run.
                retried.add(reply.stop_reason)
            case "model_context_window_exceeded":
                raise HistoryRejected("The history is too long for the model.")
            case _:
                raise UnusableReply(f"The reply stopped with {reply.stop_reason}.")


class UnusableReply(ModelError):
    """The service is up, but this reply is of no use."""
