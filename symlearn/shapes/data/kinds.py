"""Generated shapes, by kind, with their true symmetries; and damage to do to them."""

from collections.abc import Callable

import numpy as np

from ..motions import Array, motion, random_turn, unit
from ..symmetries import ShapeSymmetries
from . import furniture as f
from . import kitchen as k
from .assembly import Assembly, Rng
from .shape import Shape

KINDS: dict[str, Callable[[Rng], Assembly]] = {
    make.__name__: make
    for make in (
        k.box, k.can, k.vase, k.bowl, k.flask, k.jug, k.tool, k.nut, k.fan, f.table, f.chair,
        f.cabinet, f.stool, f.lamp, f.aircraft, f.vehicle, f.creature, f.jumble,
    )
}  # fmt: skip


def generate(kind: str, seed: int | Rng = 0, turned: bool = False) -> tuple[Shape, ShapeSymmetries]:
    """A mesh of one of the ``KINDS``, and its symmetries: upright, or in a uniformly random pose.

    >>> mesh, truth = generate("table")
    >>> len(truth.planes), [axis.order for axis in truth.axes]
    (2, [2])
    """
    if kind not in KINDS:
        raise ValueError(f"there is no kind {kind!r}: choose from {', '.join(KINDS)}")
    rng = np.random.default_rng(seed)
    made = KINDS[kind](rng)
    pose = motion(random_turn(rng)) if turned else motion()
    shape, truth = made.shape, made.symmetries
    drawn = ShapeSymmetries(truth.planes, truth.axes, shape.sample(6000, rng)[0])
    return shape.moved(pose), drawn.moved(pose)


def damage(points: Array, cut: float = 0.2, noise: float = 0.005, seed: int | Rng = 0) -> Array:
    """Points with a share cut off by a random plane, and noise of a share of their size."""
    rng = np.random.default_rng(seed)
    size = 2 * np.linalg.norm(points - points.mean(axis=0), axis=1).max()
    heights = points @ unit(rng.normal(size=3))
    noisy = points + rng.normal(0, noise * size, points.shape)
    return noisy[heights <= np.quantile(heights, 1 - cut)]
