"""What the camera knows of the space round an object: free, occupied, or hidden."""

import numpy as np
from scipy.ndimage import minimum_filter

from ..data.grids import cells
from ..motions import Array, move
from ..symmetries import Symmetry
from .view import View

FREE, OCCUPIED, HIDDEN = range(3)
SIDE, EXTENT, MARGIN = 72, 1.8, 0.03
"""The voxels along a side, that side's length, and how thick a surface is, in sizes."""


class Space:
    """Voxels round an object. ``frame`` takes its own coordinates, of size 1, to the camera's.

    A voxel is free if the camera saw something behind it, and hidden if it saw something in
    front. One behind a hole in the depth, or outside the picture, is hidden too.
    """

    def __init__(self, view: View, frame: Array):
        size = np.linalg.norm(frame[:3, 0])
        places = (np.indices((SIDE,) * 3).reshape(3, -1).T + 0.5) / SIDE - 0.5
        points = move(frame, EXTENT * places)
        points[:, 2] = np.maximum(points[:, 2], 1e-6 * size)
        # An outline is uncertain, so each pixel takes the least depth that is near it.
        blur = 2 * round(0.5 * MARGIN * size * view.intrinsics[0] / frame[2, 3]) + 1
        depth = np.pad(minimum_filter(np.nan_to_num(view.depth, nan=-np.inf), blur), 1, "empty")
        depth[[0, -1]] = depth[:, [0, -1]] = -np.inf
        x, y = (view.project(points) + 1.5).clip(0, np.array(depth.shape[::-1]) - 1).astype(int).T
        behind = (points[:, 2] - depth[y, x]) / size
        self.voxels = np.digitize(behind, [-MARGIN, 2 * MARGIN])

    def at(self, points: Array) -> Array:
        """``FREE``, ``OCCUPIED`` or ``HIDDEN`` for each point."""
        return self.voxels[cells(points / EXTENT, SIDE)]

    def conflict(self, symmetry: Symmetry, points: Array) -> float:
        """The share of the points whose images lie where the camera saw nothing."""
        return float((self.at(symmetry.images(points)) == FREE).mean())
