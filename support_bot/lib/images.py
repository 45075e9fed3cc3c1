"""Decodes a stranger's image and saves its pixels alone, so that no place, camera or hidden payload comes along."""

import re
from contextlib import suppress
from functools import partial
from io import BytesIO
from typing import TYPE_CHECKING, NamedTuple

from support_bot.lib.confinement import TooCostly, confined

if TYPE_CHECKING:
    from PIL import Image

# What is read, and what each is saved as. Few browsers show HEIC.
SAVED_AS = {"JPEG": "JPEG", "PNG": "PNG", "WEBP": "WEBP", "HEIF": "JPEG"}
MAX_MEGAPIXELS = 52  # A phone's "50 MP" is a little over 50.
MAX_SIDE = 65_000  # Each row costs memory, however narrow it is. A long screenshot has some 30,000.
MAX_SCANS = 50  # Each is a pass over the whole of a progressive JPEG. Encoders write about ten.
MAX_SECONDS, MAX_MEMORY_MEGABYTES = 15, 1200  # The largest WebP takes 940 MB.
LONGEST_SIDE, LONGEST_SMALL_SIDE = 4096, 1024
START_OF_SCAN = re.compile(rb"\xff\xda\x00(?:\x08\x01|\x0a\x02|\x0c\x03|\x0e\x04)")


class NotAnImage(Exception):
    pass


class TooManyPixels(Exception):
    pass


class CleanImage(NamedTuple):
    content_type: str
    content: bytes
    small_jpeg: bytes


def clean_image(original: bytes) -> CleanImage:
    if len(START_OF_SCAN.findall(original)) > MAX_SCANS:
        raise TooCostly
    return confined(partial(saved_anew, original), seconds=MAX_SECONDS, megabytes=MAX_MEMORY_MEGABYTES)


def saved_anew(original: bytes) -> CleanImage:
    image, kind = decoded(original)
    content = encoded(image if kind != "JPEG" else on_white(image), kind, quality=88)
    image.thumbnail((LONGEST_SMALL_SIDE, LONGEST_SMALL_SIDE))
    return CleanImage(f"image/{kind.lower()}", content, encoded(on_white(image), "JPEG", quality=80))


def decoded(original: bytes) -> tuple["Image.Image", str]:
    """The first frame, upright and in sRGB, and the format to save it in."""
    from PIL import Image, ImageCms, ImageOps
    from pillow_heif import register_heif_opener

    register_heif_opener(thumbnails=False)
    try:
        source = Image.open(BytesIO(original), formats=list(SAVED_AS))  # This reads only the header.
        if source.width * source.height > MAX_MEGAPIXELS * 10**6 or max(source.size) > MAX_SIDE:
            raise TooManyPixels
        source.draft(None, (LONGEST_SIDE // 2, LONGEST_SIDE // 2))
        # Converting 16-bit grey would clip it to white.
        image = source.point(lambda value: value / 256) if source.mode == "I;16" else source
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
        image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    except (TooManyPixels, Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise TooManyPixels from None
    except MemoryError:
        raise
    except Exception as error:  # Decoders meet damage with errors of many classes.
        raise NotAnImage from error
    with suppress(Exception):  # Editors often leave broken EXIF on a sound photo.
        ImageOps.exif_transpose(image, in_place=True)
    profile = image.info.get("icc_profile")
    if profile:
        with suppress(ImageCms.PyCMSError):  # A broken profile only costs some colour.
            ImageCms.profileToProfile(image, BytesIO(profile), ImageCms.createProfile("sRGB"), inPlace=True)
    image.info = {}
    return image, SAVED_AS.get(source.format or "", "JPEG")  # A JPEG of several frames calls itself MPO.


def on_white(image: "Image.Image") -> "Image.Image":
    from PIL import Image

    if image.mode == "RGB":
        return image
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")


def encoded(image: "Image.Image", kind: str, *, quality: int) -> bytes:
    content = BytesIO()
    image.save(content, kind, quality=quality)
    return content.getvalue()


def sizes_of(pictures: list[bytes]) -> list[tuple[int, int] | None]:
    """Of each PNG, JPEG or GIF. Only headers are read, but they too can be made costly."""
    if not pictures:
        return []
    return confined(partial(sizes_in_headers, pictures), seconds=3, megabytes=300)


def sizes_in_headers(pictures: list[bytes]) -> list[tuple[int, int] | None]:
    from PIL import Image

    sizes: list[tuple[int, int] | None] = []
    for picture in pictures:
        try:
            sizes.append(Image.open(BytesIO(picture), formats=["PNG", "JPEG", "GIF"]).size)
        except (OSError, ValueError, Image.DecompressionBombError):
            sizes.append(None)
    return sizes
