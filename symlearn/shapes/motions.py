"""Motions of space as 4 x 4 matrices, and the actions of permutations and rotations on clouds."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.transform import Rotation
from torch import Tensor

Array = NDArray[Any]


def unit(vectors: ArrayLike) -> Array:
    """Vectors along the last dimension, scaled to length 1. A zero vector stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)


def motion(matrix: ArrayLike = ((1, 0, 0), (0, 1, 0), (0, 0, 1)), shift: ArrayLike = 0) -> Array:
    """The 4 x 4 matrix of ``x -> matrix x + shift``, or a stack of them."""
    result = np.zeros((*np.shape(matrix)[:-2], 4, 4))
    result[..., :3, :3], result[..., :3, 3], result[..., 3, 3] = matrix, shift, 1
    return result


def move(motions: Array, points: ArrayLike) -> Array:
    """Points (n, 3) after a motion (4, 4), or after each of a stack (k, 4, 4).

    >>> move(motion(turn([0, 0, np.pi / 2]), [0, 0, 5]), [[1, 0, 0]]).round()
    array([[0., 1., 5.]])
    """
    return points @ motions[..., :3, :3].swapaxes(-1, -2) + motions[..., None, :3, 3]


def turn(vectors: ArrayLike) -> Array:
    """The matrix that turns about a vector, anticlockwise seen from its tip, by its length."""
    return Rotation.from_rotvec(vectors).as_matrix()


def random_turn(rng: np.random.Generator) -> Array:
    """A rotation matrix that is uniform on SO(3): that of a quaternion with Gaussian entries."""
    return Rotation.from_quat(rng.normal(size=4)).as_matrix()


def spread_directions(count: int) -> Array:
    """Unit vectors spread evenly over the upper half of the sphere, on a Fibonacci spiral."""
    z, angle = (np.arange(count) + 0.5) / count, np.arange(count) * np.pi * (3 - 5**0.5)
    return np.stack([np.sqrt(1 - z**2) * np.cos(angle), np.sqrt(1 - z**2) * np.sin(angle), z], -1)


def across(direction: ArrayLike) -> Array:
    """Two unit vectors at right angles to a direction and to each other."""
    return np.linalg.svd(np.reshape(direction, (1, 3)))[2][1:]


def permute(order: Tensor, cloud: Tensor) -> Tensor:
    """The action of a permutation on (batch, point, ...), for the equivariance check."""
    return cloud[:, order]


def rotate(matrix: Array | Tensor, cloud: Tensor) -> Tensor:
    """The action of a rotation on (..., 3), or on (..., 6) for positions with their normals."""
    return (cloud.unflatten(-1, (-1, 3)) @ cloud.new_tensor(np.asarray(matrix)).T).flatten(-2)
