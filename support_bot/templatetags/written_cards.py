from django import template

from support_bot.channels.cards import from_parts

register = template.Library()
register.filter("written", from_parts)
