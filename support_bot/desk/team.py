"""Who is on the team. Nobody grants more than they hold, or changes someone who holds more."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import Group, User
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from orders.common.errors import Refused
from orders.models import Customer
from support_bot.chat.handoff import put_in_queue
from support_bot.desk.roles import desk_roles
from support_bot.identity import two_step
from support_bot.identity.staff import active_staff, members_at
from support_bot.models import Conversation, Mode


def members() -> QuerySet[User]:
    return User.objects.filter(is_staff=True).prefetch_related("groups__permissions", "user_permissions")


def is_invited(member: User) -> bool:
    """The account was made for an address, and nobody has used it yet."""
    return member.username == member.email and not member.has_usable_password() and not member.last_login


def permissions_of(member: User) -> set[int]:
    """Django's own answer is empty for a deactivated user, who would then seem to hold less than anyone."""
    through_groups = (permission for group in member.groups.all() for permission in group.permissions.all())
    return {permission.pk for permission in (*member.user_permissions.all(), *through_groups)}


def roles_granted_by(actor: User) -> list[Group]:
    held = permissions_of(actor)
    roles = desk_roles().prefetch_related("permissions")
    return [role for role in roles if actor.is_superuser or {each.pk for each in role.permissions.all()} <= held]


def may_manage(actor: User, member: User) -> bool:
    holds_no_more = not member.is_superuser and permissions_of(member) <= permissions_of(actor)
    return actor != member and (actor.is_superuser or holds_no_more)


def someone_runs_the_team() -> bool:
    return any(not is_invited(member) and member.has_perm("support_bot.manage_team") for member in active_staff())


@contextmanager
def changing_the_team() -> Iterator[None]:
    """One change at a time, or two supervisors could deactivate each other."""
    with transaction.atomic():
        list(User.objects.filter(is_staff=True).order_by("pk").select_for_update(no_key=True))
        was_run = someone_runs_the_team()
        yield
        if was_run and not someone_runs_the_team():
            raise Refused(_("That would leave nobody to manage the team. Make someone else a supervisor first."))


@contextmanager
def managing(actor: User, member: User) -> Iterator[None]:
    with changing_the_team():
        for user in (actor, member):
            user.refresh_from_db()
        if not (actor.is_active and may_manage(actor, member)):
            raise Refused(_("You cannot change your own account, or that of someone who may do more than you."))
        yield


def require_grantable(actor: User, role: Group) -> None:
    if role not in roles_granted_by(actor):
        raise Refused(_("You cannot give a role that allows more than your own."))


def set_role(member: User, role: Group) -> None:
    member.groups.remove(*desk_roles())
    member.groups.add(role)


def create_member(email: str, role: Group, name: str = "") -> User:
    if members_at(email).exists():
        raise Refused(_("%(email)s is on the team already.") % {"email": email})
    if User.objects.filter(username__iexact=email).exists():
        raise Refused(_("%(email)s is the user name of an account that is not staff.") % {"email": email})
    member = User.objects.create_user(email, email, first_name=name, is_staff=True)
    member.groups.add(role)
    return member


def void_invitation(member: User) -> None:
    """A link is signed against the stored password, and each unusable one is different."""
    if is_invited(member):
        member.set_unusable_password()
        member.save(update_fields=["password"])


def end_sessions(member: User) -> None:
    """Django does not index sessions by user, so this reads them all. Call it with no lock held."""
    live = Session.objects.filter(expire_date__gt=timezone.now())
    theirs = [session.pk for session in live if session.get_decoded().get(SESSION_KEY) == str(member.pk)]
    Session.objects.filter(pk__in=theirs).delete()


def requeue_conversations(member: User) -> None:
    theirs = Conversation.objects.filter(assignee=member, mode=Mode.STAFF)
    for pk in list(theirs.values_list("pk", flat=True)):
        with transaction.atomic():
            locked = theirs.select_for_update(no_key=True).filter(pk=pk).first()
            if locked:
                put_in_queue(locked)


# What a supervisor does


def invite(actor: User, *, email: str, role: Group, name: str) -> User:
    with changing_the_team():
        require_grantable(actor, role)
        return create_member(email, role, name)


def invite_again(actor: User, member: User) -> None:
    with managing(actor, member):
        if not (member.is_active and is_invited(member)) or Customer.objects.filter(user=member).exists():
            raise Refused(_("Only an invitation that is still open can be renewed."))
        void_invitation(member)


def change_role(actor: User, member: User, role: Group) -> None:
    with managing(actor, member):
        require_grantable(actor, role)
        set_role(member, role)


def deactivate(actor: User, member: User) -> None:
    with managing(actor, member):
        member.is_active = False
        member.save(update_fields=["is_active"])
        void_invitation(member)
    requeue_conversations(member)
    end_sessions(member)  # They are refused already, but would work again after a reactivation.


def reactivate(actor: User, member: User) -> None:
    with managing(actor, member):
        member.is_active = True
        member.save(update_fields=["is_active"])


def reset_two_step(actor: User, member: User) -> None:
    with managing(actor, member):
        two_step.turn_off(member)
    end_sessions(member)


# What the server's operator does


def add_staff(email: str, role: Group) -> User:
    """Adds the person, or gives the role to the account that they have and makes it active."""
    with changing_the_team():
        member, *others = list(members_at(email)) or [create_member(email, role)]
        if others:
            raise Refused(_("Several members of staff have the address %(email)s.") % {"email": email})
        set_role(member, role)
        member.is_active = True
        member.save(update_fields=["is_active"])
        void_invitation(member)
    return member
