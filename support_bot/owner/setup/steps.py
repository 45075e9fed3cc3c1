from support_bot.owner.setup import channels, model

STEPS = {
    step.name: step
    for step in (
        model.STEP,
        channels.STEP,
    )
}
