"""Bring a picture of any kind into one form: RGB from 0 to 1, of a manageable size."""

import math
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from jaxtyping import Float
from PIL import Image
from torch import Tensor

from .files import PictureError, Pixels, check_pixel_count, decode, image_pixels

Source = str | os.PathLike[str] | Image.Image | Pixels | Tensor
LONG_SIDE = 1600


@dataclass(frozen=True)
class Picture:
    """A picture's size as displayed, and its pixels, which may have been shrunk.

    Where it was transparent, ``pixels`` shows a backdrop, and ``alpha`` is below 1.
    """

    width: int
    height: int
    pixels: Float[Tensor, "3 h w"]
    alpha: Float[Tensor, "1 h w"] | None = None


def read_picture(source: Source, long_side: int = LONG_SIDE) -> Picture:
    """Read a file, a Pillow image, an array or a tensor, shrinking it to ``long_side`` if larger.

    Arrays and tensors are grey, or have 1 to 4 channels first or last. Anything that cannot be
    read raises :class:`PictureError`.

    >>> picture = read_picture(np.zeros((300, 400), np.uint8), long_side=100)
    >>> picture.width, picture.height, picture.pixels.shape
    (400, 300, torch.Size([3, 75, 100]))
    """
    if isinstance(source, Tensor):
        source = source.detach().cpu()
        source = (source.float() if source.is_floating_point() else source).numpy()
    if isinstance(source, np.ndarray):
        return _from_pixels(_channels_last(source), long_side)
    if not isinstance(source, str | os.PathLike | Image.Image):
        raise TypeError(
            f"expected a path, Pillow image, array or tensor, not {type(source).__name__}"
        )
    try:
        pixels = image_pixels(source) if isinstance(source, Image.Image) else decode(Path(source))
        return _from_pixels(np.atleast_3d(pixels), long_side)
    except Exception as error:  # decoders raise errors of every kind on a damaged file
        name = "the image" if isinstance(source, Image.Image) else os.fspath(source)
        raise PictureError(f"{name}: {getattr(error, 'strerror', None) or error}") from error


def to_image(pixels: Float[Tensor, "channel h w"]) -> Image.Image:
    """RGB or RGBA pixels from 0 to 1 as a Pillow image."""
    return Image.fromarray((255 * pixels.clamp(0, 1)).round().byte().permute(1, 2, 0).cpu().numpy())


def _channels_last(array: Pixels) -> Pixels:
    """An array as (height, width, channels)."""
    if array.ndim == 4 and len(array) == 1:
        array = array[0]
    if array.ndim == 3 and array.shape[0] <= 4 < array.shape[2]:
        array = np.moveaxis(array, 0, -1)
    if array.ndim not in (2, 3) or not 1 <= np.atleast_3d(array).shape[2] <= 4:
        raise PictureError(f"an array of shape {array.shape} is not one grey or colour picture")
    return np.atleast_3d(array)


def _from_pixels(pixels: Pixels, long_side: int) -> Picture:
    height, width, channels = pixels.shape
    check_pixel_count(width, height)
    if pixels.dtype.kind not in "buif":
        raise PictureError(f"pixels must be real numbers, not {pixels.dtype}")
    scale = min(1, long_side / max(width, height))
    size = max(1, round(width * scale)), max(1, round(height * scale))

    def shrink(plane: Pixels) -> Tensor:  # in floats, as rounding would not follow a quarter turn
        image = Image.fromarray(plane.astype(np.float32, order="C", copy=False))
        return torch.from_numpy(np.array(image.resize(size, Image.Resampling.BILINEAR)))

    planes = list(np.moveaxis(pixels, -1, 0))
    opacity = planes.pop() if channels in (2, 4) else None
    black, white = _range(pixels[..., : len(planes)])
    if opacity is None:
        color = (torch.stack([shrink(plane) for plane in planes]) - black) / (white - black)
        return Picture(width, height, color.expand(3, -1, -1))

    opacity = opacity.astype(np.float32) / np.float32(_range(opacity)[1])
    alpha = shrink(opacity)[None]
    color = torch.stack([shrink(plane * opacity) for plane in planes])
    color = (color - black * alpha) / (white - black)
    pale = color.mean() > 0.97 * alpha.mean()  # a white shape would vanish on a white backdrop
    return Picture(width, height, (color if pale else color + 1 - alpha).expand(3, -1, -1), alpha)


def _range(pixels: Pixels) -> tuple[float, float]:
    """The values that stand for black and white. Whole numbers may use only some of their bits."""
    if pixels.dtype == np.uint8:
        return 0, 255
    low, high = float(pixels.min()), float(pixels.max())
    if not math.isfinite(high - low):
        raise PictureError("some pixels are NaN or infinite")
    if pixels.dtype.kind != "f" and high > 1:
        high = 2 ** max(8, int(high).bit_length()) - 1
    return min(low, 0), max(high, 1)
