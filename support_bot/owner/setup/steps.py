from support_bot.owner.setup import channels, finish, help, limits, mail, model, orders, shop, team, widget

STEPS = {
    step.name: step
    for step in (
        shop.STEP,
        model.STEP,
        orders.STEP,
        limits.STEP,
        help.STEP,
        mail.STEP,
        channels.STEP,
        team.STEP,
        widget.STEP,
        finish.STEP,
    )
}
