"""Decode a TIFF with tifffile, which keeps every bit, and tells what each channel stands for."""

from typing import IO, Any

import numpy as np
from PIL import Image
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, TIFF, TiffFile

from .orientation import upright
from .pixels import PictureError, Pixels, check_pixel_count

COLOR_CHANNELS = {
    PHOTOMETRIC.MINISBLACK: 1,
    PHOTOMETRIC.MINISWHITE: 1,
    PHOTOMETRIC.PALETTE: 1,
    PHOTOMETRIC.RGB: 3,
    PHOTOMETRIC.YCBCR: 3,
    PHOTOMETRIC.SEPARATED: 4,
}
MOST_CHANNELS = 8


def decode_tiff(file: IO[bytes], colors: bool = True, frame: int = 0) -> Pixels | None:
    """One frame, upright, as grey or RGB, with alpha if it has any; or ``None`` for a rare kind.

    Without ``colors``, a palette's indices and deep numbers are given as they are stored.
    """
    with TiffFile(file, offset=0) as tiff:
        if not tiff.pages:
            raise PictureError("the TIFF is damaged or cut short")
        page: Any = tiff.pages[frame]
        check_pixel_count(page.imagewidth, page.imagelength * page.imagedepth)
        if not _is_known(page):
            return None
        if page.samplesperpixel > MOST_CHANNELS:
            raise PictureError(
                f"{page.samplesperpixel} channels are not one grey or colour picture"
            )
        ends = np.add(page.dataoffsets, page.databytecounts)
        if page.compression != COMPRESSION.NONE and ends.max() > tiff.filehandle.size:
            raise PictureError("the TIFF is cut short")

        # The channels lie in separate planes, or side by side: (planes, depth, h, w, side by side).
        stored = page.asarray().reshape(page.shaped)[:, 0]
        channels = np.moveaxis(stored, 0, -1).reshape(page.imagelength, page.imagewidth, -1)
        pixels = _interpret(channels, page, colors)
        if pixels.shape[2] == 1:
            pixels = pixels[..., 0]
        return upright(pixels, page.tags.valueof("Orientation"))


def _is_known(page: Any) -> bool:
    if page.photometric == PHOTOMETRIC.YCBCR:
        is_raw = page.compression == COMPRESSION.NONE and page.subsampling == (1, 1)
        has_three_bytes = (page.samplesperpixel, page.bitspersample) == (3, 8)
        return page.compression == COMPRESSION.JPEG or (is_raw and has_three_bytes)
    decodable = page.compression in TIFF.DECOMPRESSORS and page.compression != COMPRESSION.OJPEG
    return decodable and page.photometric in COLOR_CHANNELS


def _interpret(channels: Pixels, page: Any, colors: bool) -> Pixels:
    """Turn (height, width, channel) into grey or RGB, followed by alpha if a channel is that."""
    bits = int(np.max(page.bitspersample))
    if bits < 8 and page.photometric != PHOTOMETRIC.PALETTE and np.ndim(page.bitspersample) == 0:
        channels = channels.astype(np.uint8) * np.uint8(255 // (2**bits - 1))

    count = COLOR_CHANNELS[page.photometric]
    extras = list(page.extrasamples)
    if not extras and count == 3:  # a fourth channel without a meaning is alpha by custom
        extras = [EXTRASAMPLE.UNASSALPHA] * (channels.shape[2] - count)
    are_bands = channels.shape[2] >= 3 and not any(extras[:2])
    if page.photometric == PHOTOMETRIC.MINISBLACK and are_bands:  # as GDAL stores deep RGB
        count, extras = 3, extras[2:]

    color = channels[..., :count]
    if page.photometric == PHOTOMETRIC.PALETTE:
        color = color.astype(np.uint8) if color.dtype == bool else color
        color = _palette(page.colormap)[color[..., 0]] if colors else color
    elif page.photometric == PHOTOMETRIC.MINISWHITE and (colors or bits <= 8):
        color = _inverted(color)
    elif page.photometric == PHOTOMETRIC.SEPARATED:
        color = _from_inks(color)
    elif page.photometric == PHOTOMETRIC.YCBCR and page.compression != COMPRESSION.JPEG:
        size = page.imagewidth, page.imagelength  # the JPEG decoder gives RGB by itself
        color = np.array(Image.frombytes("YCbCr", size, color.tobytes()).convert("RGB"))

    for number, meaning in enumerate(extras):
        if meaning != EXTRASAMPLE.UNSPECIFIED:
            alpha = channels[..., count + number, None]
            if meaning == EXTRASAMPLE.ASSOCALPHA:
                color = _divided_by_alpha(color, alpha)
            return np.concatenate([color, alpha], axis=2)
    return color


def _full(dtype: np.dtype[Any]) -> float:
    """The value of a channel that is fully on."""
    return 1 if dtype.kind == "f" else np.iinfo(dtype).max


def _palette(colormap: Pixels) -> Pixels:
    """A row of 8-bit RGB for each index. The map should have 16 bits, but some programs write 8."""
    rows = colormap.T >> 8 if colormap.max() > 255 else colormap.T
    return rows.astype(np.uint8)


def _inverted(grey: Pixels) -> Pixels:
    """Count down from the white of the bits that are in use, so that 12 in 16 still reach black."""
    if grey.dtype.kind == "i":
        return ~grey
    if grey.dtype.kind == "f":
        return -grey + 1
    used_bits = max(8, int(grey.max()).bit_length())
    return grey.dtype.type(2**used_bits - 1) - grey


def _from_inks(inks: Pixels) -> Pixels:
    """CMYK as RGB, without a colour profile."""
    full = _full(inks.dtype)
    left_by_black = 1 - inks[..., 3] / np.float32(full)
    return _scaled(full - inks[..., :3], left_by_black)


def _divided_by_alpha(color: Pixels, alpha: Pixels) -> Pixels:
    """Undo the multiplication of the colours by their alpha."""
    opacity = alpha[..., 0] / np.float32(_full(alpha.dtype))
    return _scaled(color, 1 / np.maximum(opacity, 1e-6))


def _scaled(color: Pixels, factor: Pixels) -> Pixels:
    """Each channel times a factor for each pixel. One channel at a time saves memory."""
    result = np.empty_like(color)
    for channel in range(color.shape[2]):
        plane = color[..., channel] * factor
        if color.dtype.kind != "f":
            plane = plane.round().clip(0, _full(color.dtype))
        result[..., channel] = plane
    return result
