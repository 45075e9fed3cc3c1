from support_bot.owner.setup import channels, help, model, orders

STEPS = {
    step.name: step
    for step in (
        model.STEP,
        orders.STEP,
        help.STEP,
        channels.STEP,
    )
}
