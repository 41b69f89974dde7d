"""A view as SymmetryNet takes it in: a small crop, and the points and normals of its pixels."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter

from ..data import Surface, centered
from ..data.files import ShapeError
from ..motions import Array, motion, unit
from .view import View

SIDE = 40


@dataclass(frozen=True)
class Sight:
    """The visible points, centred, of size 1, and turned as if the camera looked straight at them.

    ``picture`` is (4, side, side): colour and mask, in 8 bits. ``pixels`` gives each point's place
    in it, counted row by row. ``frame`` takes the points back to camera coordinates.
    """

    picture: Array
    pixels: Array
    points: Array
    normals: Array
    frame: Array

    @classmethod
    def of(cls, view: View, side: int = SIDE) -> "Sight":
        """Sample the square round the object's pixels on a grid."""
        found = np.array(view.pixels())
        kept = np.zeros_like(view.mask)
        kept[*found] = True
        middle, extent = (found.min(1) + found.max(1)) / 2, np.ptp(found, axis=1).max() + 1
        steps = (np.indices((side, side)) + 0.5) / side - 0.5
        places = (middle[:, None, None] + extent * steps).round().astype(int)
        rows, columns = places.clip(0, np.array(kept.shape)[:, None, None] - 1)
        inside = kept[rows, columns] & (places == [rows, columns]).all(axis=0)
        if inside.sum() < 10:
            raise ShapeError("the mask is too thin or scattered to show an object")
        lifted = np.where(inside[..., None], view.lift(rows, columns), 0)
        points, frame = centered(lifted[inside])
        ahead = unit(frame[:3, 3])
        right = unit(np.cross([0, 1, 0], ahead))
        facing = np.stack([right, np.cross(ahead, right), ahead], axis=1)
        picture = (
            np.dstack([view.color[rows, columns], np.full_like(rows, 255)]) * inside[..., None]
        )
        return cls(
            picture.astype(np.uint8).transpose(2, 0, 1),
            np.flatnonzero(inside).astype(np.int16),
            (points @ facing).astype(np.float32),
            (_normals(lifted, inside) @ facing).astype(np.float32),
            frame @ motion(facing),
        )

    def surface(self) -> Surface:
        """The same points, for refining a symmetry on."""
        order = np.random.default_rng(0).permutation(np.unique(self.points, True, axis=0)[1])
        return Surface(self.points[order].astype(float), self.normals[order], self.frame)


def mirrored(picture: Array, pixels: Array) -> tuple[Array, Array]:
    """A sight's picture with left and right swapped, and where its points are in that."""
    side = picture.shape[-1]
    return picture[..., ::-1], pixels + side - 1 - 2 * (pixels % side)


def _normals(points: Array, inside: Array) -> Array:
    """Normals that face the camera, from the mean steps between neighbouring pixels nearby."""
    down, right = np.zeros((2, *points.shape))
    down[1:] = np.diff(points, axis=0) * (inside[1:] & inside[:-1])[..., None]
    right[:, 1:] = np.diff(points, axis=1) * (inside[:, 1:] & inside[:, :-1])[..., None]
    down = uniform_filter(down, (4, 3, 1), origin=(-1, 0, 0))[inside]
    right = uniform_filter(right, (3, 4, 1), origin=(0, -1, 0))[inside]
    step = 1e-6 * points[inside][:, 2:]  # a lone pixel faces the camera
    return unit(np.cross(down + step * [0, 1, 0], right + step * [1, 0, 0]) / step**2)
