"""The plain values of 3D: mirror planes, rotation axes, and all those of one shape.

Both kinds have a ``direction``, a ``point`` and a ``motion``, so that most code serves either.
"""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from .motions import Array, motion, move, turn, unit

if TYPE_CHECKING:
    from .views import View

Vector = tuple[float, float, float]
GOLDEN_ANGLE = math.pi * (3 - 5**0.5)


def _vector(values: ArrayLike) -> Vector:
    x, y, z = np.asarray(values, float).tolist()
    return x + 0.0, y + 0.0, z + 0.0  # no negative zeros


def allowed_angles(order: int, count: int) -> Array:
    """The turns that an order allows, repeated up to a count. For order 0, ever new ones.

    >>> np.degrees(allowed_angles(4, 5))
    array([ 90., 180., 270.,  90., 180.])
    """
    steps = np.arange(count)
    return (steps % (order - 1) + 1) * math.tau / order if order else (steps + 1) * GOLDEN_ANGLE


@dataclass(frozen=True)
class Plane:
    """The mirror plane ``normal . x + offset = 0``. The normal has length 1, and either sign.

    >>> Plane.through([1, 0, 0], [2, 0, 0]).images(np.array([[3.0, 4.0, 5.0]]))
    array([[-1.,  4.,  5.]])
    """

    normal: Vector
    offset: float
    score: float = 1.0

    @classmethod
    def through(cls, point: ArrayLike, direction: ArrayLike, score: float = 1.0) -> "Plane":
        """The plane through a point, with a normal in this direction."""
        return cls(_vector(unit(direction)), 0.0 - float(unit(direction) @ point), score)

    @property
    def direction(self) -> Vector:
        """The normal."""
        return self.normal

    @property
    def point(self) -> Vector:
        """The point of the plane that is nearest to the origin."""
        return _vector(-self.offset * np.array(self.normal))

    @property
    def motion(self) -> Array:
        """The reflection, as a 4 x 4 matrix."""
        return motion(np.eye(3) - 2 * np.outer(self.normal, self.normal), 2 * np.array(self.point))

    def images(self, points: Array) -> Array:
        """The mirror image of each point."""
        return move(self.motion, points)

    def nearest(self, points: Array) -> Array:
        """The point of the plane that is nearest to each of these."""
        return points - (points @ self.normal + self.offset)[..., None] * self.normal

    def moved(self, by: Array) -> "Plane":
        """The plane of a shape that has been turned, shifted and scaled by this motion."""
        return Plane.through(move(by, [self.point])[0], by[:3, :3] @ self.normal, self.score)


@dataclass(frozen=True)
class RotationAxis:
    """A line about which a turn by 1/order of a circle changes nothing. Order 0 is continuous."""

    point: Vector
    direction: Vector
    order: int
    score: float = 1.0

    @classmethod
    def through(
        cls, point: ArrayLike, direction: ArrayLike, order: int, score: float = 1.0
    ) -> "RotationAxis":
        """The axis through a point, in a direction of any length."""
        return cls(_vector(point), _vector(unit(direction)), int(order), score)

    def turn(self, angle: float) -> Array:
        """A turn about the axis by any angle, as a 4 x 4 matrix."""
        matrix = turn(angle * np.array(self.direction))
        return motion(matrix, self.point - matrix @ self.point)

    @property
    def motion(self) -> Array:
        """A large turn that the order allows, but not a half turn if there is another."""
        steps = max(1, (self.order - 1) // 2)
        return self.turn(math.tau * steps / self.order if self.order else GOLDEN_ANGLE)

    def images(self, points: Array) -> Array:
        """Each point after one of the turns that the order allows, taking them all in rotation."""
        return self.turned(points, allowed_angles(self.order, len(points)))

    def turned(self, points: Array, angles: Array) -> Array:
        """Points (n, 3), each turned about the axis by an angle of its own, from (..., n)."""
        feet = self.nearest(points)
        spokes, cos, sin = points - feet, np.cos(angles)[..., None], np.sin(angles)[..., None]
        return feet + cos * spokes + sin * np.cross(self.direction, spokes)

    def nearest(self, points: Array) -> Array:
        """The point of the axis that is nearest to each of these."""
        return self.point + ((points - self.point) @ self.direction)[..., None] * self.direction

    def moved(self, by: Array) -> "RotationAxis":
        """The axis of a shape that has been turned, shifted and scaled by this motion."""
        point, direction = move(by, [self.point])[0], by[:3, :3] @ self.direction
        return RotationAxis.through(point, direction, self.order, self.score)


Symmetry = Plane | RotationAxis
S = TypeVar("S", bound=Symmetry)
"""For a function that gives back the kind of symmetry that it is given."""


@dataclass(frozen=True)
class ShapeSymmetries:
    """The planes and axes of one shape, strongest first, in its own coordinates and units.

    A continuous axis stands for all the planes through it, and for all the half turns across it:
    one of each is listed. In a notebook the result shows itself, drawn on ``points`` of the shape
    or on the ``view`` in which it was seen.
    """

    planes: list[Plane] = field(default_factory=list)
    axes: list[RotationAxis] = field(default_factory=list)
    points: Array | None = field(default=None, repr=False, compare=False)
    view: "View | None" = field(default=None, repr=False, compare=False)

    @classmethod
    def of(cls, symmetries: Sequence[Symmetry], points: Array | None = None) -> "ShapeSymmetries":
        """Sort symmetries by kind and by score."""
        ranked = sorted(symmetries, key=lambda s: -s.score)
        axes = [s for s in ranked if isinstance(s, RotationAxis)]
        return cls([s for s in ranked if isinstance(s, Plane)], axes, points)

    @property
    def all(self) -> list[Symmetry]:
        """The planes, then the axes."""
        return [*self.planes, *self.axes]

    @property
    def spherical(self) -> bool:
        """Whether every turn about the centre is a symmetry: two continuous axes imply it."""
        return sum(axis.order == 0 for axis in self.axes) > 1

    def above(self, min_score: float) -> "ShapeSymmetries":
        """The same, without what scores less than this."""
        planes = [plane for plane in self.planes if plane.score >= min_score]
        return replace(self, planes=planes, axes=[a for a in self.axes if a.score >= min_score])

    def moved(self, by: Array) -> "ShapeSymmetries":
        """The symmetries of the shape after it has been turned, shifted and scaled."""
        points = None if self.points is None else move(by, self.points)
        return ShapeSymmetries.of([s.moved(by) for s in self.all], points)

    def to_dict(self) -> dict[str, Any]:
        """The planes and axes, ready for ``json.dumps``."""
        return {"planes": [*map(asdict, self.planes)], "axes": [*map(asdict, self.axes)]}

    def draw(self) -> Image.Image:
        """A still picture: of the shape, or the colour picture of its view."""
        from ..viz.space import still

        return still(self)

    def figure(self) -> Any:
        """A plotly figure, which can be turned."""
        from ..viz.space import turnable

        return turnable(self)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        from ..viz.space import mime_bundle

        return mime_bundle(self)
