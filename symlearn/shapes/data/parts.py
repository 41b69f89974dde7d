"""The parts that shapes are assembled from. Each is a section, swept along z by a profile."""

import numpy as np
from numpy.typing import ArrayLike

from ..motions import Array, across, motion, turn, unit
from ..symmetries import Plane
from .shape import Shape


def loft(section: Array, profile: ArrayLike) -> Shape:
    """Stack copies of a polygon (k, 2) at each (scale, z) of a profile, and close both ends."""
    scales, heights = np.transpose(profile)
    scales, heights = np.pad(scales, 1), np.pad(heights, 1, "edge")
    levels = np.broadcast_to(heights[:, None, None], (len(heights), len(section), 1))
    rings = np.concatenate([scales[:, None, None] * section, levels], axis=-1)
    index = np.arange(rings.size // 3).reshape(rings.shape[:2])
    a, b = index, np.roll(index, -1, axis=1)
    faces = [np.stack([a[1:-1], b[1:-1], b[2:]], -1), np.stack([a[:-2], b[1:-1], a[1:-1]], -1)]
    return Shape(rings.reshape(-1, 3), np.concatenate(faces).reshape(-1, 3))


def polygon(sides: int = 32) -> Array:
    """A regular polygon of radius 1, with a corner on the y axis. Many sides make a circle."""
    angles = np.arange(sides) * 2 * np.pi / sides
    return np.stack([-np.sin(angles), np.cos(angles)], axis=-1)


def oval(squareness: float = 2) -> Array:
    """The curve ``|x|^p + |y|^p = 1``: a circle for 2, and nearly a square for 10."""
    circle = polygon().round(12)
    return np.sign(circle) * np.abs(circle) ** (2 / squareness)


def placed(part: Shape, size: ArrayLike, at: ArrayLike = 0, tilt: ArrayLike = (0, 0, 0)) -> Shape:
    """A part from -1 to 1, stretched to a size, turned about a vector, and shifted."""
    return part.moved(motion(turn(tilt) * np.divide(size, 2), at))


BOX = loft(2**0.5 * polygon(8)[1::2], [(1, -1), (1, 1)])
CYLINDER = loft(polygon(16), [(1, -1), (1, 1)])
BALL = loft(polygon(16), [(np.sin(a), -np.cos(a)) for a in np.linspace(0, np.pi, 9)[1:-1]])
CUSHION = loft(oval(5)[::2], [(0.8, -1), (1, -0.6), (1, 0.6), (0.8, 1)])


def rod(start: ArrayLike, end: ArrayLike, width: float, part: Shape = CYLINDER) -> Shape:
    """A part stretched from one point to another. In the plane x = 0, it keeps that mirror."""
    along = np.subtract(end, start)
    side = np.array([1.0, 0, 0]) if along[0] == 0 else across(along)[0]
    matrix = np.stack([width * side, width * np.cross(unit(along), side), along], axis=1) / 2
    return part.moved(motion(matrix, np.add(start, end) / 2))


def mirrored(parts: list[Shape], normal: ArrayLike = (1, 0, 0)) -> list[Shape]:
    """Parts, and their images in a mirror through the origin."""
    mirror = Plane.through([0, 0, 0], normal).motion
    return parts + [part.moved(mirror) for part in parts]


def around(parts: list[Shape], order: int) -> list[Shape]:
    """Copies of parts, spread evenly round the z axis."""
    turns = [motion(turn([0, 0, 2 * np.pi * k / order])) for k in range(order)]
    return [part.moved(each) for each in turns for part in parts]
