"""Refinement: iterative closest points (ICP), for planes and axes alike."""

from collections.abc import Callable, Sequence

import numpy as np

from ..data.surface import Surface
from ..motions import Array, motion, move, turn
from ..symmetries import S

WIDE = tuple(np.geomspace(0.1, 0.02, 10))
COARSE = tuple(np.geomspace(0.04, 0.012, 8))
FINE = tuple(np.geomspace(0.015, 0.008, 5))


def refine(
    symmetries: Sequence[S],
    surface: Surface,
    reaches: Sequence[float] = FINE,
    count: int = 600,
    rough: bool = False,
    trust: Callable[[Array, Array], Array] | None = None,
    damping: float = 2e-5,
) -> list[S]:
    """Move each symmetry so that the images of ``count`` points come nearer to the surface.

    It takes a Gauss-Newton step for each of the ``reaches``. An image much farther away than the
    reach hardly counts, so a missing part does not pull the answer aside. ``trust`` may weigh
    the images further, given their positions and normals. ``damping`` keeps a step small along
    directions that the points say little about.
    """
    if not symmetries:
        return []
    points, normals = surface.points[:count], surface.normals[:count]
    starts = np.stack([symmetry.motion for symmetry in symmetries])
    poses = np.broadcast_to(np.eye(4), starts.shape)
    for reach in reaches:
        motions = poses @ starts @ np.linalg.inv(poses)  # the same symmetry, in a new place
        images, matrices = move(motions, points), motions[:, :3, :3]
        distances, away = surface.distances(images, rough)
        weights = 1 / (1 + (distances / (reach + surface.roughness)) ** 2) ** 2 / len(points)
        if trust:
            weights *= trust(images, normals @ matrices.swapaxes(1, 2))
        back = away @ matrices
        # How each distance changes as the symmetry is turned a little, and as it is shifted.
        slopes = np.concatenate([np.cross(images, away) - np.cross(points, back), away - back], -1)
        weighted = (weights[..., None] * slopes).swapaxes(1, 2)
        curvature = weighted @ slopes + damping * np.eye(6)
        step = -np.linalg.solve(curvature, weighted @ distances[..., None])[..., 0]
        poses = motion(turn(step[:, :3]), step[:, 3:]) @ poses
    return [symmetry.moved(pose) for symmetry, pose in zip(symmetries, poses, strict=True)]  # type: ignore[misc]


def refine_locally(symmetries: Sequence[S], surface: Surface) -> list[S]:
    """Coarse steps and then fine ones. This is all the help that a network's answers get."""
    return refine(refine(symmetries, surface, WIDE, 200, rough=True), surface)
