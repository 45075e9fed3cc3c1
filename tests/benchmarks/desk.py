"""What idle agents cost, with 10,000 conversations and with 100,000."""

import time

import psutil

from tests.benchmarks.fill import fill
from tests.benchmarks.table import row
from tests.stack import Stack

AGENTS = 20
IDLE_PAUSE = 10  # As in static/desk/poll.js.
POLLS_EACH = 2
SIGN_IN = f"""
from django.test import Client
for n in range({AGENTS}):
    user, client = User.objects.create_user(f"bench{{n}}", is_staff=True), Client()
    user.groups.add(Group.objects.get(name="Agent"))
    client.force_login(user)
    print(client.cookies["sessionid"].value)
"""


def share_of_a_core(stack, cookies):
    """Each has a conversation open, and nothing changes."""

    def poll(cookie, version=""):
        return stack.call("GET", f"/admin/inbox/poll/?view=waiting&open={opened}&version={version}", headers=cookie)

    def cpu_seconds():
        parents = [psutil.Process(each.pid) for each in (stack.web, stack.postgres)]
        return sum(sum(each.cpu_times()[:4]) for parent in parents for each in [parent, *parent.children(True)])

    opened = stack.sql("SELECT id FROM support_bot_conversation LIMIT 1")[0][0]
    version = [poll(cookie)[1]["version"] for cookie in cookies][-1]
    cpu, started = cpu_seconds(), time.monotonic()
    for turn, cookie in enumerate(cookies * POLLS_EACH, 1):
        assert poll(cookie, version)[0] == 204
        time.sleep(max(0, started + turn * IDLE_PAUSE / AGENTS - time.monotonic()))
    return f"{(cpu_seconds() - cpu) / (time.monotonic() - started):.1%} of a core"


def main():
    with Stack() as stack:
        cookies = [{"Cookie": f"sessionid={key}"} for key in stack.manage("shell", "-v0", "-c", SIGN_IN).split()]
        stack.start_web()
        fill(stack, 10_000)
        usual = share_of_a_core(stack, cookies)
        fill(stack, 100_000, already=10_000)
        stack.sql("CHECKPOINT")
        row("Inbox", f"{AGENTS} idle agents, among 10,000 conversations", usual, share_of_a_core(stack, cookies))


if __name__ == "__main__":
    main()
