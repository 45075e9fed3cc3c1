"""Drops what a page's own markup hides from a reader.

Style sheets are not read: their rules also fold the answers that a script or a click unfolds, and those would be lost.
"""

from bs4 import Tag
from tinycss2 import parse_blocks_contents
from tinycss2.ast import Declaration

# Text inherits these, and a tag inside can set them again.
INHERITED: dict[str, tuple[object, ...]] = {
    "visibility": ("hidden", "collapse"),
    "font-size": (0,),
    "color": ("transparent",),
}
FAR_OFF_THE_PAGE = -999


def style_of(tag: Tag) -> dict[str, object]:
    """Each property's first word or number."""
    parsed = parse_blocks_contents(str(tag.get("style") or ""))
    style = {}
    for each in sorted((each for each in parsed if isinstance(each, Declaration)), key=lambda each: each.important):
        tokens = [token for token in each.value if token.type not in ("whitespace", "comment")]
        if tokens:
            style[each.lower_name] = getattr(tokens[0], "lower_value", getattr(tokens[0], "value", None))
    return style


def hides_everything(style: dict[str, object]) -> bool:
    has_no_room = 0 in map(style.get, ("height", "max-height", "width", "max-width"))
    is_clipped = has_no_room and style.get("overflow") in ("hidden", "clip")
    is_moved = style.get("position") in ("absolute", "fixed")
    offsets = map(style.get, ("text-indent", "left", "top") if is_moved else ("text-indent",))
    is_off_the_page = any(isinstance(each, int | float) and each <= FAR_OFF_THE_PAGE for each in offsets)
    return style.get("display") == "none" or style.get("opacity") == 0 or is_clipped or is_off_the_page


def drop_hidden(content: Tag) -> None:
    """The folded answers of an accordion and the panels of tabs stay, since a reader can open them."""
    opened = {name for tag in content.select("[aria-controls]") for name in str(tag["aria-controls"]).split()}
    waiting: list[tuple[Tag, dict[str, object]]] = [(content, {})]
    while waiting:
        parent, inherited = waiting.pop()
        is_invisible = any(inherited.get(name) in values for name, values in INHERITED.items())
        for child in list(parent.children):
            if not isinstance(child, Tag):
                if is_invisible:
                    child.extract()
            elif child.get("id") in opened or child.name == "dd" or child.get("role") == "tabpanel":
                waiting.append((child, inherited))
            else:
                style = style_of(child)
                if child.get("hidden", "until-found") != "until-found" or hides_everything(style):
                    child.extract()
                else:
                    waiting.append((child, inherited | style))
