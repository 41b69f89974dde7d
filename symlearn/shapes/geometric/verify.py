"""Verification: how well a symmetry holds, and what order an axis has."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..data.surface import FAR, Surface
from ..motions import Array
from ..symmetries import RotationAxis, S, Symmetry, allowed_angles
from .cuts import CUTS, excused, is_open

TOLERANCE = 0.008
"""The error, as a share of the size, at which the score falls to a half."""
MIN_SCORE = 0.5
ASTRAY = 0.03
"""Distance beyond this counts threefold: a part in the wrong place is worse than a dent."""
MISSING = 0.01
"""The most that an image costs if it falls where a part has been cut off."""
WORST_CUT = 0.005
"""A symmetry that needs a missing part must have less error than this."""
ROUGHEST = 0.012
"""Noise excuses no more error than this. A cloud that is rougher shows no surface."""
MAX_ORDER = 32


def errors(
    symmetries: Sequence[Symmetry],
    surface: Surface,
    count: int = 1500,
    rough: bool = False,
    cuts: Array = CUTS,
) -> Array:
    """For each symmetry, the mean distance of the points' images from the surface.

    Column 0 takes the shape as it is. Each other column supposes one of the ``cuts``.
    """
    images = np.stack([symmetry.images(surface.points[:count]) for symmetry in symmetries])
    distances = np.minimum(surface.distances(images, rough)[0], FAR)
    distances += 2 * np.maximum(distances - ASTRAY, 0)
    costs = np.maximum(distances - max(MISSING, 1.6 * surface.roughness), 0)
    saved = np.pad(excused(images, costs, surface, cuts), ((0, 0), (1, 0)))
    return (distances.sum(axis=1)[:, None] - saved) / images.shape[1]


def scored(symmetries: Sequence[S], surface: Surface) -> list[S]:
    """The symmetries with their scores, strongest first: ``0.5 ** (error / TOLERANCE)``.

    The error is what the shape's own roughness does not explain. A part is taken to be missing
    only if that makes for a clearly better symmetry than the shape has as it is. Otherwise a mug
    would be a pot with two handles, one of them lost.
    """
    if not symmetries:
        return []
    table = np.maximum(errors(symmetries, surface) - 0.8 * min(surface.roughness, ROUGHEST), 0)
    limit, points = min(0.8 * table[:, 0].min() - 0.0003, WORST_CUT), surface.points[:2000]
    helped = sorted(
        (row.min(), row.argmin(), i) for i, row in enumerate(table) if row.min() < limit
    )
    cuts = (c for _, c, i in helped if is_open(symmetries[i].images(points), surface, CUTS[c - 1]))
    cut = next(cuts, 0)
    scores = (0.5 ** (table[:, cut] / TOLERANCE)).tolist()
    result = [replace(s, score=score) for s, score in zip(symmetries, scores, strict=True)]
    return sorted(result, key=lambda s: -s.score)


def with_order(axis: S, surface: Surface, rough: bool = False) -> S:
    """An axis with the highest order that holds nearly as well as any other. A plane has none.

    So a thin square bar has order 4, though no turn moves its surface far, and a polygon of
    many sides is a circle.
    """
    if not isinstance(axis, RotationAxis):
        return axis
    orders, points = np.array([*range(2, MAX_ORDER + 1), 0]), surface.points[: 80 if rough else 300]
    images = axis.turned(points, np.stack([allowed_angles(k, len(points)) for k in orders]))
    error = np.minimum(surface.distances(images, rough=True)[0], FAR).mean(axis=1)
    if not rough:  # only the orders that stand a chance are worth measuring exactly
        close = error <= 1.5 * error.min() + 0.004
        error[close] = np.minimum(surface.distances(images[close])[0], FAR).mean(axis=1)
    best, round_ = error.min(), error[-1]
    if round_ <= 1.3 * best + 0.002:
        return replace(axis, order=0)
    good = error <= min(1.5 * best + 0.002, (best + round_) / 2)
    return replace(axis, order=int(orders[good][-1]))


def distinct(symmetries: Sequence[S], degrees: float = 4, gap: float = 0.03) -> list[S]:
    """The symmetries in their order, without any that lies on an earlier one of its kind."""
    kept: list[S] = []
    if symmetries:
        directions = np.array([s.direction for s in symmetries])
        feet = np.array([s.nearest(np.zeros(3)) for s in symmetries])
        kinds = np.array([isinstance(s, RotationAxis) for s in symmetries])
        free = np.ones(len(symmetries), bool)
        for i, symmetry in enumerate(symmetries):
            if free[i]:
                kept.append(symmetry)
                parallel = np.abs(directions @ directions[i]) > np.cos(np.radians(degrees))
                near = np.linalg.norm(feet - feet[i], axis=1) < gap
                free &= ~(parallel & near & (kinds == kinds[i]))
    return kept
