"""Takes a run from claim to answer, whatever fails: retry, then the next model, then basic mode, then a person."""

import logging
import random
from contextlib import suppress

from django.db import Error as DatabaseError
from django.db.models import F
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from orders.common.database import release_connection
from orders.common.errors import NotFound
from support_bot.assistant.breaker import Breaker
from support_bot.assistant.checkpoints import give_up
from support_bot.assistant.loop import UnusableReply, run_loop
from support_bot.assistant.photos import photos_in
from support_bot.basic import BasicModel
from support_bot.chat.runs import Lease, LeaseLost
from support_bot.lib.logs import logging_about
from support_bot.limits import budget_refusal
from support_bot.llm import configured_models
from support_bot.llm.protocol import HistoryRejected, Model, ModelError, TransientModelError

logger = logging.getLogger(__name__)
MAX_CRASHES = 4
MAX_RETRIES = 4
# From the first failure until basic mode answers. The models share it equally.
PATIENCE_SECONDS = 12


def work_on(run_id: int) -> None:
    lease = Lease.claim(run_id)
    if lease is None:
        return
    conversation = lease.run.conversation
    with logging_about(conversation=conversation.pk, run=run_id), translation.override(conversation.language):
        try:
            with lease.kept_alive():
                answer_with_fallbacks(lease)
        except (LeaseLost, NotFound):
            logger.info("The run was taken over or ended, or its conversation was erased.")
        except Exception:
            logger.exception("The run crashed.")
            release_connection()
            # The claim is kept, to count as a crash. If even this fails, the lease simply runs out.
            with suppress(DatabaseError, LeaseLost):
                lease.release(seconds=1, claims=F("claims"))


def answer_with_fallbacks(lease: Lease) -> None:
    run, models = lease.run, configured_models()
    if run.claims > MAX_CRASHES:
        give_up(lease)
        return
    refusal = budget_refusal(run.conversation) if models else None
    while not refusal and run.model_index < len(models):
        patience = PATIENCE_SECONDS * (run.model_index + 1) / len(models)
        if try_model(lease, models[run.model_index], patience):
            return
        run.model_index, run.failures = run.model_index + 1, 0
        lease.write(model_index=run.model_index, failures=0, failing_since=run.failing_since)
    unavailable = _("The full assistant is unavailable at the moment, so my answers are limited.")
    run_loop(lease, BasicModel(caveat=refusal or (unavailable if models else "")))


def try_model(lease: Lease, model: Model, patience: float) -> bool:
    """True if the run is answered, or waiting for a retry. False if it must do without this model."""
    breaker = Breaker(model)
    if not breaker.allows_a_try():
        return False
    try:
        answer_with_model(lease, model)
    except ModelError as error:
        logger.warning("%s failed: %s", model.name, error)
        if isinstance(error, TransientModelError) and not breaker.is_open and retry_later(lease, error, patience):
            return True
        if not isinstance(error, UnusableReply):
            breaker.failed(error, exhausted=isinstance(error, TransientModelError))
        return False
    breaker.succeeded()
    return True


def answer_with_model(lease: Lease, model: Model) -> None:
    try:
        run_loop(lease, model)
    except HistoryRejected as error:
        logger.warning("Starting a new history, as this one was rejected: %s", error)
        answer_from_new_history(lease, model)


def answer_from_new_history(lease: Lease, model: Model) -> None:
    try:
        run_loop(lease, model, new_history=True)
    except HistoryRejected as error:
        if not photos_in(lease.run.conversation.turns_after(lease.run.first_seq - 1)):
            raise
        logger.warning("Leaving the photos out, as the model may take only text: %s", error)
        run_loop(lease, model, new_history=True, with_photos=False)


def retry_later(lease: Lease, error: TransientModelError, patience: float) -> bool:
    """No thread sleeps: the run is let go, and any worker takes it up again when it is due."""
    run = lease.run
    run.failing_since = run.failing_since or timezone.now()
    wait = max(2**run.failures * random.uniform(0.3, 0.5), error.retry_after)
    if run.failures >= MAX_RETRIES or (timezone.now() - run.failing_since).total_seconds() + wait > patience:
        return False
    lease.release(seconds=wait, failures=run.failures + 1, failing_since=run.failing_since)
    return True
