"""Complete a damaged shape with its mirror image."""

import numpy as np
from scipy.spatial import KDTree

from .data import Surface, read_shape
from .data.files import ShapeError, Source
from .data.surface import SAMPLES
from .inference import detect
from .motions import Array
from .symmetries import Plane


def complete(source: Source, plane: Plane | None = None) -> Array:
    """A shape's points, followed by those of their mirror images that fall where it has none.

    A cloud keeps all its points, and a mesh is sampled. The mirror is the shape's strongest,
    unless one is given. What is missing on both sides of it stays missing.
    """
    shape = read_shape(source)
    if plane is None:
        if not (planes := detect(shape).planes):
            raise ShapeError("the shape has no mirror plane to complete it by")
        plane = planes[0]
    points = shape.sample(SAMPLES)[0] if len(shape.faces) else shape.vertices
    surface, images = Surface.of(shape), plane.images(points)
    gap = (1.2 * surface.radius + surface.roughness) * surface.frame[0, 0]
    missing = np.isinf(KDTree(points).query(images, distance_upper_bound=gap)[0])
    return np.concatenate([points, images[missing]])
