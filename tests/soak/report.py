"""Prints what happened in a run, and the verdict."""

from collections import Counter

from tests.soak.judges import repeats

EXAMPLES = 5


def show(title, counts):
    print(f"{title}: {', '.join(f'{count} {name}' for name, count in counts.items() if count) or 'none'}.")


def show_traffic(world, customers):
    messages, changes = Counter(), Counter()
    for customer in customers:
        messages[f"by {customer.channel.name}"] += len(customer.sent)
        changes[f"by {customer.channel.name}"] += bool(customer.confirmed)
    show(f"Messages from {len(customers)} customers", messages)
    print(f"Not answered by the model: {sum(len(customer.unanswered()) for customer in customers)}.")
    show("Changes confirmed", changes)
    refunds = [amount for amounts in world.shop.gateway.values() for amount in amounts]
    print(f"The shop paid {len(refunds)} refunds, ${sum(refunds)} in all,", end=" ")
    print(f"and made {sum(map(len, world.shop.replacements().values()))} replacements.")
    print(f"The model was sent {len(world.guidance.seen)} versions of the guidance.")

    message_ids = [(to, mail[0]) for to, mails in world.mailboxes.mails.items() for mail in mails]
    print(
        f"Mails that went again under one Message-ID: {len(message_ids) - len(set(message_ids))} of {len(message_ids)}."
    )
    again = sum(repeats(customer) for customer in customers if customer.channel.name == "WeChat")
    print(f"Answers and outcomes that went again on WeChat: {again}, in {len(world.phones.sent)} messages.")


def show_memory(memory):
    for name in memory.processes:
        print(f"MB of {name}, in each tenth of the messages:", *map(round, memory.series(name)))
    if not memory.can_be_judged():
        print("The run is too short to judge memory.")


def show_verdict(findings):
    for name, found in findings.items():
        print(f"{len(found):5} {name}")
        for line in found[:EXAMPLES]:
            print(f"        {line}")
