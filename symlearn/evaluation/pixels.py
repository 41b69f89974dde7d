"""The F1 of the heat-map methods (Table 3): draw both sides, thicken them, and count pixels."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from ..data.labels import Ellipse
from ..symmetries import Axis

THRESHOLDS = np.arange(1, 101) / 101
Page = tuple[Sequence[Any], Sequence[Any], tuple[int, int]]
"""One picture's detections, its labels, and its (width, height)."""


def drawn(
    items: Sequence[Any], size: tuple[int, int], radius: float, scale: float = 1
) -> NDArray[Any]:
    """For each pixel, how many thresholds the strongest item within ``radius`` of it passes.

    An axis is a line one pixel wide, a centre is one pixel, and an ellipse is filled.
    """
    width, height = (math.ceil(scale * side) for side in size)
    steps = np.arange(-int(radius), int(radius) + 1)
    disc = np.argwhere(np.hypot(steps[:, None], steps) <= radius) - int(radius)
    levels = np.zeros((height, width), np.uint8)
    for item in sorted(items, key=lambda item: getattr(item, "score", 1)):
        level = np.count_nonzero(getattr(item, "score", 1) >= THRESHOLDS)
        if isinstance(item, Axis):
            ends = (scale * np.array(item.ends)).round()
            points = np.linspace(ends[0], ends[1], int(np.ptp(ends, axis=0).max()) + 1)
        elif isinstance(item, Ellipse):
            points = scale * item.rim(min(10**5, 8 + int(7 * scale * max(item.rx, item.ry))))
            filled = Image.new("1", (width, height))
            ImageDraw.Draw(filled).polygon(points.round().flatten().tolist(), 1)
            levels[np.asarray(filled)] = level
        else:
            points = scale * np.array([[item.x, item.y]])
        x, y = (points.round().astype(int)[:, None] + disc).reshape(-1, 2).T
        inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
        levels[y[inside], x[inside]] = level
    return levels


def pixel_f1(pages: Iterable[Page], padding: float | None = None) -> float:
    """The best F1 over 100 thresholds, with the pixels of all pictures counted together.

    Both sides are thickened by 5 pixels; or by ``padding``, a share of the diagonal, on pictures
    brought to a diagonal of 400.
    """
    counts = np.zeros((2, len(THRESHOLDS) + 1))  # by level: false pixels, and true ones
    for detections, truths, size in pages:
        scale, radius = (1, 5) if padding is None else (400 / math.hypot(*size), 400 * padding)
        found, true = (drawn(items, size, radius, scale) for items in (detections, truths))
        for row, levels in zip(
            counts, (found[(true == 0) & (found > 0)], found[true > 0]), strict=True
        ):
            row += np.bincount(levels, minlength=len(row))
    false, right = counts[:, :0:-1].cumsum(axis=1)
    return float(np.max(2 * right / np.maximum(false + right + counts[1].sum(), 1)))
