"""Still pictures of a shape's planes and axes: on its points, or on a colour frame."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw

from ...shapes.data import centered
from ...shapes.motions import Array, across, turn
from ...shapes.symmetries import RotationAxis, ShapeSymmetries, Symmetry
from ...shapes.views import Camera
from ..overlay import AXIS_COLOR, CENTER_COLOR

PLANE_COLOR, EDGE_COLOR, LINE_COLOR = AXIS_COLOR, "#B58900", "#0072B2"
"""Mirrors are yellow and turns are blue, as on photos."""
MOST = 12


def outline(symmetry: Symmetry, points: Array) -> Array:
    """A rectangle of a plane, or the two ends of an axis, a little larger than the shape."""
    center = symmetry.nearest(points.mean(axis=0))
    if isinstance(symmetry, RotationAxis):
        along, size = (points - center) @ symmetry.direction, np.ptp(points, axis=0).max()
        ends = np.array([along.min() - 0.14 * size, along.max() + 0.14 * size])
        return center + ends[:, None] * symmetry.direction
    basis = across(symmetry.normal)
    flat = (points - center) @ basis.T
    boxes = turn(np.outer(np.arange(0, np.pi / 2, 0.04), [0, 0, 1]))[:, :2, :2]
    tight = min(boxes, key=lambda box: np.ptp(flat[:500] @ box.T, axis=0).sum())
    flat, margin = flat @ tight.T, 0.06 * np.ptp(flat, axis=0).max()
    (x0, y0), (x1, y1) = flat.min(axis=0) - margin, flat.max(axis=0) + margin
    return center + np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]]) @ tight @ basis


def still(
    found: ShapeSymmetries,
    side: int = 420,
    colors: Array | None = None,
    camera: Camera | None = None,
) -> Image.Image:
    """The result's points, grey or in RGB ``colors`` from 0 to 1; or its view's colour picture."""
    if found.view is not None and camera is None:
        return on_picture(found)
    points, frame = centered(drawn_points(found))
    found = replace(found, view=None).moved(np.linalg.inv(frame))
    matrix, scale = (camera or Camera(35, 22)).matrix, 2 * side * 0.8

    def project(places: Array) -> Array:
        return scale * (places @ matrix.T)[:, :2] + side

    depth = points @ matrix[2]
    light = np.interp(depth, [depth.min(), depth.max() + 1e-9], [0.25, 0.85])[:, None]
    colors = light * np.ones(3) if colors is None else colors * (0.7 + 0.35 * light)
    canvas, order = np.full((2 * side, 2 * side, 3), 255, np.uint8), np.argsort(-depth)
    radius = np.clip(0.5 * side / len(points) ** 0.5, 1.5, side / 50)
    dot = np.argwhere(np.hypot(*np.indices((41, 41)) - 20) <= radius) - 20
    x, y = (project(points)[order, None] + dot).clip(0, 2 * side - 1).astype(int).reshape(-1, 2).T
    canvas[y, x] = np.repeat(255 * colors[order].clip(0, 1), len(dot), axis=0)
    return _marked(Image.fromarray(canvas), found, project, LINE_COLOR).reduce(2)


def on_picture(found: ShapeSymmetries) -> Image.Image:
    """The colour picture of a result's view, with its planes and axes in perspective."""
    assert found.view is not None
    view, picture = found.view, Image.fromarray(found.view.color)
    scale = max(2, 1000 // max(picture.size))
    large = picture.resize(
        (scale * picture.width, scale * picture.height), Image.Resampling.BICUBIC
    )

    def project(places: Array) -> Array:
        return scale * (view.project(np.maximum(places, [-np.inf, -np.inf, 1e-4])) + 0.5)

    return _marked(large, found, project, CENTER_COLOR).reduce(2)


def _marked(
    image: Image.Image, found: ShapeSymmetries, project: Callable[[Array], Array], blue: str
) -> Image.Image:
    draw, points, pen = (
        ImageDraw.Draw(image, "RGBA"),
        drawn_points(found),
        max(3, image.width // 200),
    )
    for plane in found.planes[:MOST]:
        corners = project(outline(plane, points)).tolist()
        draw.polygon(corners, PLANE_COLOR + ("50" if len(found.planes) < 4 else "20"))
        draw.line([*corners, *corners[:2]], EDGE_COLOR, pen, "curve")
    for axis in found.axes[:MOST]:
        ends = sorted(project(outline(axis, points)).tolist(), key=lambda end: end[1])
        draw.line(ends, blue, 3 * pen // 2)
        size = max(11, 4 * pen)
        draw.circle(ends[0], size, "white", blue, pen)
        if axis.order:
            draw.text(ends[0], str(axis.order), "black", anchor="mm", font_size=1.4 * size)
        else:
            draw.circle(ends[0], size / 2, None, "black", pen // 2 + 1)
    return image


def drawn_points(found: ShapeSymmetries) -> Array:
    """The points that a result is drawn on."""
    if found.points is None:
        raise ValueError("this result has no points to be drawn on")
    return found.points
