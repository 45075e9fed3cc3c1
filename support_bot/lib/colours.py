from django.conf import settings


def colours() -> dict[str, str]:
    """The shop's colour, and whichever of black and white has more contrast with it."""
    channels = [byte / 255 for byte in bytes.fromhex(settings.SUPPORT_SHOP_COLOR[1:])]
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    is_light = 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179
    return {"accent": settings.SUPPORT_SHOP_COLOR, "on_accent": "#000" if is_light else "#fff"}
