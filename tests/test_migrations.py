"""What the release stored opens whole."""

import uuid

import pytest
from django.contrib.auth.models import Group, Permission
from django.core.management import call_command
from django.db import IntegrityError, connection
from django.db.migrations.executor import MigrationExecutor

from orders.models import Delivery, ShopWrite
from support_bot.desk.roles import ROLES, ensure_role
from support_bot.models import Conversation, Visitor
from support_bot.ops.stored_settings import stored_texts

RELEASED = [("orders", "0001_initial"), ("support_bot", "0001_initial")]


@pytest.fixture
def released(transactional_db):
    """The release's tables, and a function that gives its models."""
    MigrationExecutor(connection).migrate(RELEASED)
    yield MigrationExecutor(connection).loader.project_state(RELEASED).apps.get_model
    upgrade()


def upgrade():
    call_command("migrate", verbosity=0)


@pytest.fixture
def released_groups(transactional_db):
    """The two groups, before the desk's newer permissions existed."""
    newer = ["act_on_orders", "refund_without_limit", "manage_team", "view_savedreply", "add_tag", "own_shop"]
    Permission.objects.filter(codename__in=newer).delete()
    Group.objects.get(name="Owner").delete()
    yield [Group.objects.get(name=name) for name in ("Agent", "Supervisor")]
    Group.objects.all().delete()
    for name in ROLES:
        ensure_role(name)


def held_by(group):
    return set(group.permissions.values_list("codename", flat=True))


def test_one_upgrade_keeps_waiting_mail_each_conversations_owner_and_a_shops_roles(released, released_groups):
    """These share a test because migrating down and up again takes seconds."""
    customer = released("orders.Customer").objects.create(id="lin")
    user = released("auth.User").objects.create(username="sue")
    conversation = released("support_bot.Conversation").objects.create(customer=customer, language="en")
    released("support_bot.Conversation").objects.create(owner=user, language="en")
    released("support_bot.Notification").objects.create(conversation=conversation, kind="answered")
    released("orders.Webhook").objects.create(subject="order A1", event="cancel_order", body="{}")
    code = released("support_bot.SignInCode").objects.create(id=uuid.uuid4(), email="lin@example.com")
    agent, supervisor = released_groups
    agent.permissions.remove(Permission.objects.get(codename="change_return"))
    agent.permissions.add(Permission.objects.get(codename="view_dashboard"))
    upgrade()

    assert stored_texts() == {"SUPPORT_TIME_ZONE": "Asia/Shanghai"}
    assert set(Delivery.objects.values_list("kind", "subject", "body", "status")) == {
        ("webhook", "order A1", "{}", "pending"),
        ("answered", str(conversation.pk), "", "pending"),
        ("code", str(code.pk), "", "pending"),
    }

    assert {each.identity for each in Conversation.objects.all()} == {("customer", "lin"), ("staff", str(user.pk))}
    for owners in ({"customer": None}, {"visitor": Visitor.objects.create()}):
        with pytest.raises(IntegrityError, match="has_exactly_one_owner"):
            Conversation.objects.filter(customer="lin").update(**owners)

    assert held_by(agent) == set(ROLES["Agent"]) - {"change_return"} | {"view_dashboard"}
    assert held_by(supervisor) == set(ROLES["Supervisor"])


def test_a_refund_that_was_sent_and_never_confirmed_is_in_doubt_after_the_upgrade(transactional_db):
    earlier = [("orders", "0012_orders_from_sheets")]
    MigrationExecutor(connection).migrate(earlier)
    model = MigrationExecutor(connection).loader.project_state(earlier).apps.get_model
    customer = model("orders.Customer").objects.create(id="lin")
    cases = {
        ("refund", "applying", 0): "applying",
        ("refund", "applying", 1): "sent",
        ("refund", "by_hand", 0): "by_hand",
        ("refund", "by_hand", 1): "in_doubt",
        ("refund", "to_approve", 0): "to_approve",
        ("refund", "done", 1): "done",
        ("cancel_order", "by_hand", 1): "by_hand",
    }
    for change, status, tries in cases:
        writes = model("orders.ShopWrite").objects
        writes.create(customer=customer, change=change, status=status, tries=tries, terms=[change, status, tries])
    upgrade()
    assert {tuple(write.terms): write.status for write in ShopWrite.objects.all()} == cases
    assert ShopWrite.objects.get(status="in_doubt").first_tried_at


def test_a_new_permission_that_a_shop_then_removes_stays_removed(released_groups):
    agent, _supervisor = released_groups
    upgrade()
    assert "act_on_orders" in held_by(agent)
    agent.permissions.remove(Permission.objects.get(codename="act_on_orders"))
    upgrade()
    assert "act_on_orders" not in held_by(agent)


def test_a_deleted_or_renamed_group_is_left_so_until_it_is_asked_for(released_groups):
    agent, supervisor = released_groups
    agent.delete()
    Group.objects.filter(pk=supervisor.pk).update(name="Leads")
    before = held_by(supervisor)
    upgrade()
    assert {group.name: held_by(group) for group in Group.objects.all()} == {
        "Leads": before,
        "Owner": set(ROLES["Owner"]),
    }

    call_command("add_staff", "ann@shop.example", "--role", "agent")
    assert held_by(Group.objects.get(user__username="ann@shop.example")) == set(ROLES["Agent"])


@pytest.mark.django_db
def test_the_models_need_no_further_migration():
    call_command("makemigrations", "--check", "--dry-run", verbosity=0)
