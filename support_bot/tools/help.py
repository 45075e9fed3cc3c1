from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from pydantic import Field

from orders.validation import Record, Text
from support_bot.help.index import search
from support_bot.tools.registry import Context, Result, tool

NO_MATCH = "No article matches. Say so, and offer a person. Do not make up a policy."


class SearchHelpInput(Record):
    query: Text = Field(min_length=1, description="Key words, in the language that the article is likely to be in.")


@tool(activity=_("Searching the help pages…"), audience="shopper")
def search_help(context: Context, args: SearchHelpInput) -> Result:
    """Search the shop's help articles for its policies: returns, delivery, warranty, invoices and the like. Link to
    the url of the article that your answer rests on. Not for facts about an order or a product's price."""
    passages = search(args.query)
    if not passages:
        return Result({"passages": [], "note": NO_MATCH}, gap=args.query)
    found = [
        {
            "title": each.article.title,
            "url": each.article.get_absolute_url(),
            "heading": each.heading,
            "text": each.text,
        }
        for each in passages
    ]
    links = {each["url"]: each["title"] for each in found}
    return Result(
        {"passages": found},
        [
            {
                "kind": "sources",
                "title": gettext("From our help pages"),
                "links": [{"url": url, "label": label} for url, label in links.items()],
            }
        ],
    )
