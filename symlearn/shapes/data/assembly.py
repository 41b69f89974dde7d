"""Parts put together with a known symmetry group."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ..symmetries import Plane, RotationAxis, ShapeSymmetries
from .shape import Shape

Rng = np.random.Generator
T = TypeVar("T")


def pick(rng: Rng, *options: T) -> T:
    """One of these, at random."""
    return options[rng.integers(len(options))]


@dataclass(frozen=True)
class Assembly:
    """Parts that stand with z up, and the group that they were built with.

    ``order`` is that of the z axis: 1 for none, 0 for continuous. With ``upright``, x = 0 is a
    mirror, and so are its copies round z. With ``level``, z = 0 is a mirror.
    """

    parts: Sequence[Shape]
    order: int = 1
    upright: bool = True
    level: bool = False

    @property
    def shape(self) -> Shape:
        """The parts as one mesh."""
        return Shape.join(list(self.parts))

    @property
    def symmetries(self) -> ShapeSymmetries:
        """The planes and axes of the group. Two mirrors at right angles make a half turn.

        >>> found = Assembly([], order=6, level=True).symmetries
        >>> len(found.planes), [axis.order for axis in found.axes]
        (7, [6, 2, 2, 2, 2, 2, 2])
        """
        origin, up, count = np.zeros(3), np.array([0, 0, 1]), max(self.order, 1)
        angles = np.arange(count * self.upright) * np.pi / count
        normals = [np.array([np.cos(angle), np.sin(angle), 0]) for angle in angles]
        planes = [Plane.through(origin, normal) for normal in normals + [up] * self.level]
        axes = [RotationAxis.through(origin, up, self.order)] * (self.order != 1)
        axes += [RotationAxis.through(origin, np.cross(n, up), 2) for n in normals if self.level]
        return ShapeSymmetries(planes, axes)
