from support_bot.assistant.answering import answer_with_model
from support_bot.assistant.loop import run_loop
from support_bot.assistant.prompts import system_prompt
from support_bot.chat.runs import Lease
from support_bot.llm.protocol import Model
from support_bot.tools.toolbox import Toolbox


class Job:
    """A lease and a model, for `answer` and `answer_with`."""

    def __init__(self, lease: Lease, model: Model) -> None:
        self.lease, self.run, self.model = lease, lease.run, model
        self.conversation = lease.run.conversation
        self.toolbox = Toolbox(self.conversation)
        self.system = system_prompt(self.toolbox.audience)
        self.is_finished = self.wants_new_history = False

    def restart_history(self) -> None:
        self.wants_new_history = True


def answer(job: Job) -> None:
    run_loop(job.lease, job.model, new_history=job.wants_new_history)
    job.is_finished = True


def answer_with(job: Job) -> None:
    answer_with_model(job.lease, job.model)
    job.is_finished = True


def let_threads_finish_their_turn() -> None:
    """Threads run under the system's own scheduling policy, so there is nothing to set."""
