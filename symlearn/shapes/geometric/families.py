"""What symmetries imply about each other."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from ..motions import across
from ..symmetries import Plane, RotationAxis, S, ShapeSymmetries, Symmetry


def crossings(planes: Sequence[Plane]) -> list[RotationAxis]:
    """The lines where planes meet. Two reflections make a turn about that line."""
    axes = []
    for a, b in combinations(planes, 2):
        if np.linalg.norm(direction := np.cross(a.normal, b.normal)) > 0.2:
            rows = np.array([a.normal, b.normal, direction])
            point = np.linalg.solve(rows, [-a.offset, -b.offset, 0])
            axes.append(RotationAxis.through(point, direction, 2))
    return axes


def belongs(symmetry: Symmetry, axis: RotationAxis) -> bool:
    """Whether a plane holds the axis, or a half turn is across it. Either has copies round it."""
    square = abs(np.dot(symmetry.direction, axis.direction)) < 0.26
    return square and (isinstance(symmetry, Plane) or symmetry.order == 2)


def copies(symmetry: S, axis: RotationAxis) -> list[S]:
    """Its family round an axis of order n: there are n of them, half a step apart."""
    turns = [axis.turn(np.pi * k / axis.order) for k in range(1, axis.order)]
    return [symmetry.moved(turn) for turn in turns]  # type: ignore[misc]


def one_of_each(symmetries: Sequence[Symmetry], lead: float = 1) -> list[Symmetry]:
    """Symmetries, strongest first, with one member for each family of a continuous axis.

    A member stays all the same if its score is ahead of the axis's by more than ``lead``.
    """
    axis = next((s for s in symmetries if isinstance(s, RotationAxis) and s.order == 0), None)
    if axis is None:
        return list(symmetries)
    family = ShapeSymmetries.of([s for s in symmetries if belongs(s, axis)])
    others: list[Symmetry] = [*family.planes[1:], *family.axes[1:]]
    spare = [s for s in others if s.score <= axis.score + lead]
    return [s for s in symmetries if s not in spare]


def facing(found: ShapeSymmetries, eye: ArrayLike) -> ShapeSymmetries:
    """Give a continuous axis the plane through it that holds this point, and turn its half turn so.

    A camera sees both sides of that plane, so it is the one that a single view can vouch for.
    """
    axis = next((a for a in found.axes if a.order == 0), None)
    if axis is None:
        return found
    normal = np.cross(axis.direction, np.subtract(axis.point, eye))
    normal = normal if normal.any() else across(axis.direction)[0]
    planes = [p for p in found.planes if not belongs(p, axis)]
    planes.insert(0, Plane.through(axis.point, normal, axis.score))
    axes = [
        RotationAxis.through(axis.nearest(np.array(a.point)), normal, 2, a.score)
        if belongs(a, axis)
        else a
        for a in found.axes
    ]
    return replace(found, planes=sorted(planes, key=lambda p: -p.score), axes=axes)
