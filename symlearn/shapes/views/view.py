"""One object in a colour and depth frame.

Camera coordinates are in metres: x points right, y down, and z away from the camera.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image
from torch import Tensor

from ...data import PictureError, read_picture, to_image
from ...data.files import check_pixel_count, decode, image_pixels
from ...data.pictures import Source
from ..data.files import ShapeError
from ..motions import Array

MIN_PIXELS, MAX_PIXELS = 50, 25_000_000


@dataclass(frozen=True)
class View:
    """Depth in metres with NaN for holes, 8-bit RGB, the object's mask, and (fx, fy, cx, cy)."""

    depth: Array
    color: Array
    mask: Array
    intrinsics: Sequence[float]

    def lift(self, rows: Array, columns: Array) -> Array:
        """The point in space that each of these pixels sees."""
        fx, fy, cx, cy = self.intrinsics
        z = self.depth[rows, columns]
        return np.stack([(columns - cx) / fx * z, (rows - cy) / fy * z, z], axis=-1)

    def project(self, points: Array) -> Array:
        """The (x, y) in pixels of points in front of the camera."""
        return points[..., :2] / points[..., 2:] * self.intrinsics[:2] + self.intrinsics[2:]

    def pixels(self) -> tuple[Array, Array]:
        """The object's rows and columns, without holes, or background that the mask strays onto."""
        rows, columns = np.nonzero(self.mask & np.isfinite(self.depth))
        points = self.lift(rows, columns)
        gaps = np.linalg.norm(points - np.median(points, axis=0), axis=1)
        near = gaps <= 3 * np.quantile(gaps, 0.7)
        return rows[near], columns[near]

    @property
    def points(self) -> Array:
        """The visible points of the object."""
        return self.lift(*self.pixels())


def read_view(
    depth: Source,
    color: Source,
    mask: Source,
    intrinsics: Sequence[float] | Array | None,
    depth_scale: float | None = None,
    mask_value: int | None = None,
) -> View:
    """Read a frame from files, images or arrays. What cannot be used raises :class:`ShapeError`.

    ``intrinsics`` are (fx, fy, cx, cy) or the 3 x 3 camera matrix. ``depth_scale`` is the depth's
    units per metre; floats are metres unless it is given. Zeros and NaN are holes. The object is
    where the mask equals ``mask_value``, which may be left out if the mask has only one.
    """
    camera = _camera(intrinsics)
    depths, labels = _plane(depth, "depth"), _plane(mask, "mask")
    try:
        picture = read_picture(color, max(depths.shape))
    except PictureError as error:
        raise ShapeError(str(error)) from error
    sizes = [depths.shape[::-1], (picture.width, picture.height), labels.shape[::-1]]
    if len(set(sizes)) > 1:
        raise ShapeError(
            "depth, colour and mask must be of one size, but are "
            + ", ".join(f"{width} x {height}" for width, height in sizes)
        )
    metres, chosen = _metres(depths, depth_scale), _object(labels, mask_value)
    if (count := np.isfinite(metres[chosen]).sum()) < MIN_PIXELS:
        raise ShapeError(
            f"only {count} pixels of the mask have a depth, and {MIN_PIXELS} are needed"
        )
    return View(metres, np.asarray(to_image(picture.pixels)), chosen, camera)


def _camera(intrinsics: Sequence[float] | Array | None) -> list[float]:
    values = np.asarray(() if intrinsics is None else intrinsics, float)
    if values.shape == (3, 3) and not values[2, :2].any():
        values = values[[0, 1, 0, 1], [0, 1, 2, 2]]
    if values.shape != (4,) or not np.isfinite(values).all() or values[:2].min() < 10:
        raise ShapeError("the camera's intrinsics are needed: fx, fy, cx and cy, in pixels")
    return values.tolist()


def _metres(depths: Array, scale: float | None) -> Array:
    if depths.itemsize == 1:
        raise ShapeError("the depth has only 8 bits, so it is a preview: use the 16-bit file")
    if scale is None and depths.dtype.kind != "f":
        raise ShapeError(
            "the depth is in whole numbers, so its scale is needed: 1000 if they are mm"
        )
    if scale is not None and not 0 < scale < np.inf:
        raise ShapeError(f"the depth scale must be a positive number, not {scale}")
    return np.where(np.isfinite(depths) & (depths > 0), depths.astype(float) / (scale or 1), np.nan)


def _object(labels: Array, value: int | None) -> Array:
    labels = np.nan_to_num(labels)
    values = np.unique(labels[labels != 0]).tolist()
    listed = ", ".join(map(str, values[:10])) + ", ..." * (len(values) > 10)
    if not values:
        raise ShapeError("the mask is empty")
    if value is None and len(values) > 1:
        raise ShapeError(
            f"the mask marks several objects or shades: give a mask value, one of {listed}"
        )
    if value is not None and value not in values:
        raise ShapeError(f"the mask is empty for the value {value}: it holds {listed}")
    return labels == (values[0] if value is None else value)


def _plane(source: Source, name: str) -> Array:
    """One number for each pixel, exactly as stored."""
    try:
        pixels = np.atleast_3d(_stored(source))
        pixels = pixels[0, ..., None] if len(pixels) == 1 and pixels.shape[2] > 4 else pixels
        if pixels.ndim != 3 or pixels.shape[2] > 4 or pixels.dtype.kind not in "buif":
            raise ValueError(f"an array of {pixels.dtype} and shape {pixels.shape} is no picture")
        check_pixel_count(*pixels.shape[1::-1])
        if pixels[..., 0].size > MAX_PIXELS:
            raise ValueError(f"above the limit of {MAX_PIXELS // 10**6} megapixels")
        if pixels.shape[2] > 2 and np.ptp(pixels[..., :3], axis=2).any():
            raise ValueError("it is in colour, and must have one number for each pixel")
    except Exception as error:  # decoders raise errors of every kind on a damaged file
        where = os.fspath(source) if isinstance(source, str | os.PathLike) else f"the {name}"
        raise ShapeError(f"{where}: {getattr(error, 'strerror', None) or error}") from error
    opaque = pixels[..., -1] > 0 if pixels.shape[2] in (2, 4) else True
    return pixels[..., 0] * opaque


def _stored(source: Source) -> Array:
    if isinstance(source, Image.Image):  # the numbers of a palette are a mask's labels
        return np.asarray(source) if source.mode == "P" else image_pixels(source)
    if not isinstance(source, str | os.PathLike):
        return source.numpy(force=True) if isinstance(source, Tensor) else np.asarray(source)
    if (path := Path(source)).suffix.lower() == ".npy":
        return np.load(path, mmap_mode="r", allow_pickle=False)
    return decode(path, palette=False)
