import subprocess
import sys
import uuid
from pkgutil import resolve_name

import pytest

from support_bot.compat import MOVED


@pytest.mark.parametrize("old", MOVED)
def test_an_old_name_is_the_very_thing_that_has_the_new_one(old):
    assert resolve_name(old) is resolve_name(MOVED[old])


def test_an_old_module_can_be_a_programs_first_import():
    subprocess.run([sys.executable, "-c", "from config.database import release_connection"], check=True)


def test_a_name_that_never_existed_is_still_missing():
    with pytest.raises(ImportError):
        from support_bot.broker import nothing  # noqa: F401


def test_a_program_written_for_the_first_release_answers_a_message(shop):
    from config.database import select
    from support_bot.conversations import Caller, post_message, start_conversation
    from support_bot.job import Job
    from support_bot.polling import poll
    from support_bot.runs import Lease

    from support_bot import loop
    from support_bot.llm.basic import BasicModel
    from support_bot.models import Run

    caller = Caller(customer_id="lin")
    conversation = start_conversation(caller=caller, language="en")
    post_message(conversation=conversation, text="Where is A2024?", client_id=uuid.uuid4())
    (run,) = select(Run, "conversation_id = %s", conversation.pk)
    loop.answer(Job(Lease.claim(run.pk), BasicModel()))

    assert "has shipped" in poll(caller=caller, conversation_id=conversation.pk, after=0)["turns"][-1]["text"]
    assert caller.owns("lin", None)
    assert not Caller().owns(None, None)
    assert not Caller().conversations.exists()


def test_a_loop_written_on_the_first_releases_job_still_runs(chat, model):
    from support_bot.job import Job
    from support_bot.runs import Lease

    from support_bot.llm import configured_models
    from support_bot.models import Run

    model.will_call("get_order", order_number="A2024")
    chat.send("Where is it?")
    job = Job(Lease.claim(Run.objects.get().pk), configured_models()[0])
    while not job.is_finished:
        job.take_in_new_turns()
        message = job.ask_model(may_call_tools=True, more_room=False).message
        if message.calls:
            job.save_step(message)
            job.save_results(job.toolbox.run(job.history.open_calls(), earlier={}))
        else:
            job.finish(message)

    assert (chat.said(), len(chat.cards)) == (["Noted."], 1)
