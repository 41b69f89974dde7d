"""Grids over the cube from -0.5 to 0.5: which cells hold a point, and which point is closest."""

import numpy as np
from scipy.ndimage import distance_transform_edt

from ..motions import Array


def cells(points: Array, side: int) -> Array:
    """The number of the cell that each point is in, or of the nearest cell if it is outside.

    >>> cells(np.array([[-0.4, -0.4, 0.1], [9, 9, 9]]), 2)
    array([1, 7])
    """
    index = np.clip((points + 0.5) * side, 0, side - 1).astype(np.int32)
    return ((index[..., 0] * side + index[..., 1]) * side + index[..., 2]).astype(int)


def voxelize(points: Array, side: int = 32) -> Array:
    """A (side, side, side) array, indexed by x, y and z, with 1 in each cell that holds a point."""
    voxels = np.zeros(side**3, np.float32)
    voxels[cells(points, side)] = 1
    return voxels.reshape(side, side, side)


def closest_grid(points: Array, side: int = 32) -> Array:
    """For each cell, by its number, the index of a point in the nearest cell that holds one."""
    owners = np.full((side, side, side), -1, np.int32)
    owners.flat[cells(points, side)] = np.arange(len(points))
    nearest = distance_transform_edt(owners < 0, return_distances=False, return_indices=True)
    return owners[tuple(nearest)].ravel()
