"""Missing parts. A shape may have been cut off by any plane that touches it.

Such a plane is named by its outward direction. Images that fall beyond it prove nothing.
"""

import numpy as np

from ..data.surface import Surface
from ..motions import Array, spread_directions, unit

CUTS = np.concatenate([spread_directions(400), -spread_directions(400)], dtype=np.float32)


def reach(surface: Surface, cuts: Array) -> Array:
    """How far the shape reaches in each direction, but for a few stray points."""
    heights = cuts @ surface.points[:2000].astype(np.float32).T
    rank = int(0.998 * (heights.shape[1] - 1))
    return np.partition(heights, rank)[:, rank]


def excused(images: Array, costs: Array, surface: Surface, cuts: Array) -> Array:
    """For each set of images (k, n, 3) and each cut, the sum of the costs (k, n) beyond it."""
    edges, images, costs = reach(surface, cuts), images.astype("f4"), costs.astype("f4")
    pairs = zip(images, costs, strict=True)
    return np.array([cost[cost > 0] @ (each[cost > 0] @ cuts.T > edges) for each, cost in pairs])


def is_open(images: Array, surface: Surface, cut: Array) -> bool:
    """Whether the shape ends at a cut in an open rim, and not in a lid, as a short arm does.

    Images just beyond the cut see a rim edge on, and a lid face on. The mean cosine between the
    line of sight and the normal is 1/2 for normals at random.
    """
    beyond = images[images @ cut > reach(surface, cut[None])[0]]
    gaps, near = surface.tree.query(beyond, min(8, len(surface.points)))
    close = (gaps[:, 0] > 0.015) & (gaps[:, 0] < max(0.05, np.quantile([*gaps[:, 0], 0], 0.3)))
    sight = unit(beyond[close, None] - surface.points[near[close]])
    cosines = np.abs((sight * surface.normals[near[close]]).sum(axis=-1))
    return bool(cosines.sum() < 0.57 * cosines.size)
