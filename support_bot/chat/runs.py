"""Who may work on a run: claiming, the lease, and the fence."""

from contextlib import AbstractContextManager, suppress
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Expression, F, QuerySet
from django.db.models.functions import Now
from redis import RedisError

from orders.common.cache import shared_cache
from orders.common.database import renewing
from support_bot.lib.broker import enqueue
from support_bot.models import Conversation, Drafting, Run

# The database's time now, and some seconds on.
CLOCKS = {
    "postgresql": ("statement_timestamp()", "statement_timestamp() + make_interval(secs => %s)"),
    "sqlite": ("strftime('%%Y-%%m-%%d %%H:%%M:%%f')", "strftime('%%Y-%%m-%%d %%H:%%M:%%f', 'now', %s || ' seconds')"),
}


class LeaseLost(Exception):
    """Another worker has the run, or staff have ended it. There is nothing left for this worker to do."""


def unfinished_runs() -> QuerySet[Run]:
    return Run.objects.filter(finished_at=None)


def ensure_run(conversation: Conversation, *, first_seq: int, **fields: int) -> None:
    """Make sure that an answer is owed. The caller holds the conversation's lock."""
    if unfinished_runs().filter(conversation=conversation).exists():
        transaction.on_commit(lambda: note_message(conversation.pk, first_seq))
    else:
        run = Run.objects.create(conversation=conversation, first_seq=first_seq, **fields)
        if needs_approval(conversation):
            conversation.drafting = Drafting.WRITING
            conversation.save(update_fields=["drafting"])
        transaction.on_commit(lambda: enqueue("answer", run.pk))


def needs_approval(conversation: Conversation) -> bool:
    """Whether its next answer is kept from the chat page. A conversation of another channel has that channel's rule."""
    is_staffs_own = conversation.is_preview or conversation.identity.kind == "staff"
    return settings.SUPPORT_STAGE != "live" and conversation.began_on_web and not is_staffs_own


def overdue_runs() -> QuerySet[Run]:
    # The second of grace spares runs whose first task is still on its way.
    return unfinished_runs().filter(due_at__lte=from_now(-1)).order_by("due_at")


def from_now(seconds: float) -> Expression:
    """By the database's clock, the only one that all workers share."""
    return Now() + timedelta(seconds=seconds)


def claim_statement(vendor: str) -> str:
    """The ORM cannot update a row and read it in one statement, and the `attempt` read must be the one written."""
    now, later = CLOCKS[vendor]
    return f"""
        UPDATE support_bot_run SET attempt = attempt + 1, claims = claims + 1, due_at = {later}
        WHERE id = %s AND finished_at IS NULL AND due_at <= {now}
        RETURNING *
    """


class Lease:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.is_lost = False

    @classmethod
    def claim(cls, run_id: int) -> "Lease | None":
        for run in list(Run.objects.raw(claim_statement(connection.vendor), [settings.SUPPORT_LEASE_SECONDS, run_id])):
            with suppress(Conversation.DoesNotExist):  # It may have been erased just now.
                run.conversation = Conversation.objects.select_related("customer").get(pk=run.conversation_id)
                return cls(run)
        return None

    def write(self, **fields: object) -> None:
        """The fence. Inside a transaction it also locks the run, so the writes that follow are fenced too."""
        if not unfinished_runs().filter(pk=self.run.pk, attempt=self.run.attempt).update(**fields):
            self.is_lost = True
            raise LeaseLost

    def release(self, *, seconds: float, **fields: object) -> None:
        """Let go, for any worker to go on after a pause."""
        # Moving the fence keeps a renewal that is already under way from postponing the run.
        self.write(**{"claims": F("claims") - 1} | fields, attempt=F("attempt") + 1, due_at=from_now(seconds))
        enqueue("answer", self.run.pk, countdown=seconds)

    def kept_alive(self) -> AbstractContextManager[None]:
        def renew() -> None:
            with suppress(LeaseLost):
                self.write(due_at=from_now(settings.SUPPORT_LEASE_SECONDS))

        return renewing(f"run {self.run.pk}", renew, lasts=settings.SUPPORT_LEASE_SECONDS)


def note_message(conversation_id: UUID, seq: int) -> None:
    """Tell the worker that the customer has written again, without its having to ask the database."""
    with suppress(RedisError):
        shared_cache().set(f"written:{conversation_id}", seq, timeout=600)


def has_message_after(conversation_id: UUID, seq: int) -> bool:
    try:
        return shared_cache().get(f"written:{conversation_id}", 0) > seq
    except RedisError:
        return False
