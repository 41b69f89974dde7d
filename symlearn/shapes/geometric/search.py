"""Search: try every direction coarsely, and keep the best as starting points."""

import numpy as np

from ..data.grids import cells
from ..data.surface import GRID, MARGIN, Surface
from ..motions import Array, spread_directions, turn
from ..symmetries import Plane, RotationAxis

DIRECTIONS = spread_directions(700).astype(np.float32)
"""About 5 degrees apart."""
OFFSETS = np.linspace(-0.12, 0.12, 13, dtype=np.float32)
"""A whole shape's mirrors pass through its centre. A missing part moves the centre."""
PROBES, REACH = 96, 0.06


class Search:
    """Scores thousands of motions at once, by looking up a few points' images in a grid."""

    def __init__(self, surface: Surface):
        places = (np.indices((GRID,) * 3, np.float32).reshape(3, -1).T + 0.5) / GRID - 0.5
        points = surface.points.astype(np.float32) / MARGIN
        gaps = places - points.take(surface.grid, 0)
        self.distances = np.minimum(np.sqrt(np.einsum("ij,ij->i", gaps, gaps)), REACH)
        self.probes = points[:PROBES]

    def cost(self, images: Array) -> Array:
        """The mean distance of each set of images (..., probe, 3) from the shape."""
        return self.distances.take(cells(images, GRID)).mean(axis=-1)

    def planes(self, count: int) -> list[Plane]:
        """The most promising mirrors."""
        normals = DIRECTIONS[:, None]
        images = self.probes - 2 * (DIRECTIONS @ self.probes.T)[..., None] * normals
        costs = np.stack([self.cost(images - 2 * d / MARGIN * normals) for d in OFFSETS], axis=1)
        planes = []
        # A mirror far from the centre has much missing and costs more, so each band has a quota.
        for band in np.array_split(np.argsort(np.abs(OFFSETS)), 3):
            for i in _apart(costs[:, band].min(axis=1), count // 3):
                normal = DIRECTIONS[i].astype(float)
                planes.append(
                    Plane.through(-OFFSETS[band[costs[i, band].argmin()]] * normal, normal)
                )
        return planes

    def axes(self, order: int, count: int) -> list[RotationAxis]:
        """The most promising axes of one order, through the centre."""
        costs = self.cost(self.probes @ turn(DIRECTIONS * 2 * np.pi / order).astype(np.float32))
        best = DIRECTIONS[_apart(costs, count)].astype(float)
        return [RotationAxis.through(np.zeros(3), direction, order) for direction in best]


def _apart(costs: Array, count: int) -> list[int]:
    """The directions of least cost, at least 10 degrees from each other."""
    costs, chosen = costs.copy(), []
    for _ in range(count):
        chosen.append(int(costs.argmin()))
        costs[np.abs(DIRECTIONS @ DIRECTIONS[chosen[-1]]) > np.cos(np.radians(10))] = np.inf
    return chosen
