"""Find picture files, and decode them as they are displayed."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError
from pillow_heif import register_heif_opener

register_heif_opener()

MAX_PIXELS = 250_000_000
FORMATS = {
    "JPEG": (".jpg", ".jpeg", ".jpe", ".jfif"),
    "PNG": (".png",),
    "WEBP": (".webp",),
    "TIFF": (".tif", ".tiff"),
    "GIF": (".gif",),
    "BMP": (".bmp",),
    "HEIF": (".heic", ".heif"),
}
"""Only these decoders are tried. Others that Pillow has, such as EPS, would run a program."""
SUFFIXES = {suffix for group in FORMATS.values() for suffix in group}

Pixels = NDArray[Any]
"""An array of (height, width) or (height, width, channels), of any type of number."""


class PictureError(ValueError):
    """A picture that cannot be used. The message gives the cause, and the file if there is one."""


def picture_files(folder: Path) -> list[Path]:
    """The pictures in a folder and its subfolders, by suffix, without hidden ones."""
    return visible_files(folder, *SUFFIXES)


def visible_files(folder: Path, *suffixes: str) -> list[Path]:
    """The files with these suffixes in a folder and its subfolders, without hidden ones."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in suffixes
        and not path.is_dir()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


def check_pixel_count(width: int, height: int) -> None:
    """Refuse an empty picture, or one above the limit."""
    if width * height == 0:
        raise PictureError("the picture is empty")
    if width * height > MAX_PIXELS:
        raise PictureError(
            f"{width} x {height} pixels is above the limit of {MAX_PIXELS // 10**6} megapixels"
        )


def decode(path: Path, palette: bool = True) -> Pixels:
    """The first frame of a picture file, upright, at its full depth.

    Without ``palette``, an indexed picture gives its indices, and not their colours.
    """
    with _own_size_limit():
        if (deep := _deep_tiff(path)) is not None:
            return deep
        try:
            image = Image.open(path, formats=list(FORMATS))
        except UnidentifiedImageError:
            raise PictureError(f"damaged, or not one of {', '.join(FORMATS)}") from None
        with image:
            check_pixel_count(*image.size)
            if image.format == "PNG" and ";16" in str(image.tile):
                from imagecodecs import png_decode  # Pillow would keep only 8 bits of colour

                return _upright(png_decode(path.read_bytes()), _orientation(image))
            if image.mode == "P" and not palette:
                return _upright(np.asarray(image), _orientation(image))
            return image_pixels(image)


def image_pixels(image: Image.Image) -> Pixels:
    """The pixels of a Pillow image, upright, as grey, RGB or RGBA."""
    check_pixel_count(*image.size)
    image.load()
    orientation = _orientation(image)
    if not image.mode.startswith(("I", "F")):
        mode = "RGBA" if image.has_transparency_data else "L" if image.mode == "L" else "RGB"
        image = image if image.mode == mode else image.convert(mode)
    return _upright(np.asarray(image), orientation)


def _deep_tiff(path: Path) -> Pixels | None:
    """A grey or RGB TIFF of more than 8 bits, which Pillow reads coarsely or not at all."""
    with path.open("rb") as file:
        if file.read(2) not in (b"II", b"MM"):
            return None
    from tifffile import PHOTOMETRIC, TiffFile

    with TiffFile(path) as tiff:
        page = tiff.pages.first
        check_pixel_count(page.imagewidth, page.imagelength)
        plain = page.photometric in (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.RGB)
        if page.bitspersample <= 8 or not plain or page.samplesperpixel > 4:
            return None
        pixels = np.moveaxis(page.asarray(), 0, -1) if page.axes == "SYX" else page.asarray()
        return _upright(pixels, page.tags.valueof("Orientation", 1))


def _orientation(image: Image.Image) -> int:
    return int(image.getexif().get(ExifTags.Base.Orientation, 1))


def _upright(pixels: Pixels, orientation: int) -> Pixels:
    """Undo an EXIF orientation. The eight of them are the elements of D4."""
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    if orientation in (3, 4, 7, 8):
        pixels = pixels[::-1]
    return pixels


@contextmanager
def _own_size_limit() -> Iterator[None]:
    """Set aside Pillow's limit, which is lower than ours."""
    limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
    try:
        yield
    finally:
        Image.MAX_IMAGE_PIXELS = limit
