"""Decode a picture file as it is displayed."""

import base64
import io
import json
import re
import struct
from pathlib import Path
from typing import IO

import numpy as np
from PIL import AvifImagePlugin, Image, ImageFile, TiffImagePlugin
from pillow_heif import register_heif_opener

from .files import FORMATS
from .jpeg import JpegFile
from .orientation import UPRIGHT, orientation_of, upright
from .pixels import PictureError, Pixels, check_pixel_count

register_heif_opener()

UNKNOWN_KIND = f"damaged, or not one of {', '.join(FORMATS)}"


def decode(path: Path, palette: bool = True) -> Pixels:
    """The first frame of a picture file, upright, at its full depth.

    Without ``palette``, an indexed picture gives its indices, and not their colours.
    """
    with _opened(path) as file:
        if _is_tiff(file):
            from .tiff import decode_tiff  # tifffile is slow to import, and seldom needed

            if (pixels := decode_tiff(file, colors=palette)) is not None:
                return pixels

        image = _read_header(file)
        if image.format == "PNG" and ";16" in str(image.tile):
            from imagecodecs import png_decode  # Pillow would keep only 8 bits of colour

            file.seek(0)
            return upright(png_decode(file.read()), orientation_of(image))
        # Pillow stops at 44 megapixels of AVIF, but imagecodecs crashes on one frame of several.
        if isinstance(image, AvifImagePlugin.AvifImageFile) and not image.is_animated:
            from imagecodecs import avif_decode

            return upright(avif_decode(_avif_without_exif(file)), orientation_of(image))
        return _loaded_pixels(image, palette)


def image_pixels(image: Image.Image) -> Pixels:
    """The pixels of a Pillow image, upright, as grey, RGB or RGBA."""
    check_pixel_count(*image.size)
    if isinstance(image, TiffImagePlugin.TiffImageFile) and image.tile and image.fp:
        from .tiff import decode_tiff  # it is not yet loaded, and Pillow misreads several kinds

        if (pixels := decode_tiff(image.fp, frame=image.tell())) is not None:
            return pixels
    return _loaded_pixels(image)


def stored_layout(path: Path) -> tuple[tuple[int, int], object]:
    """The (width, height) at which Pillow opens a file, and the orientation that is left to do."""
    with _opened(path) as file:
        image = _read_header(file)
        return image.size, UPRIGHT if image.format == "TIFF" else orientation_of(image)


def _opened(path: Path) -> IO[bytes]:
    """A picture file; or the one that is embedded in a LabelMe file."""
    if path.suffix.lower() != ".json":
        return path.open("rb")
    try:
        return io.BytesIO(base64.b64decode(json.loads(path.read_bytes())["imageData"]))
    except (KeyError, TypeError, ValueError):
        raise PictureError(UNKNOWN_KIND) from None


def _is_tiff(file: IO[bytes]) -> bool:
    file.seek(0)
    return file.read(2) in (b"II", b"MM")


def _avif_without_exif(file: IO[bytes]) -> bytes:
    """An AVIF's orientation stands apart from its EXIF block, so a damaged one need not stop us.

    The decoders skip the block if its entry in the list of items gives another type.
    """
    file.seek(0)
    return re.sub(rb"(?s)(infe\x02.{7})Exif", rb"\1skip", file.read(), count=1)


def _avif_file(file: IO[bytes], name: str | bytes) -> ImageFile.ImageFile:
    return AvifImagePlugin.AvifImageFile(io.BytesIO(_avif_without_exif(file)), name)


def _read_header(file: IO[bytes]) -> ImageFile.ImageFile:
    """``Image.open`` with our limit on size. Pillow's is lower, and is shared by all threads."""
    file.seek(0)
    start = file.read(16)
    for name in FORMATS:
        if name not in Image.OPEN:
            Image.init()
        usual_reader, accepts = Image.OPEN[name]
        if accepts is None or accepts(start) is not True:
            continue
        reader = {"JPEG": JpegFile, "AVIF": _avif_file}.get(name, usual_reader)
        file.seek(0)
        try:
            image = reader(file, "")
        except (SyntaxError, IndexError, TypeError, struct.error):  # it only began like this kind
            continue
        check_pixel_count(*image.size)
        return image
    raise PictureError(UNKNOWN_KIND)


def _loaded_pixels(image: Image.Image, palette: bool = True) -> Pixels:
    image.load()
    orientation = orientation_of(image)
    is_deep = image.mode.startswith(("I", "F"))
    if is_deep or (image.mode == "P" and not palette):
        mode = image.mode
    elif image.has_transparency_data:
        mode = "RGBA"
    else:
        mode = "L" if image.mode in ("1", "L") else "RGB"
    if image.mode != mode:
        image = image.convert(mode)
    return upright(np.asarray(image), orientation)
