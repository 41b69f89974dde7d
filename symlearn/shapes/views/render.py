"""Render what a depth camera would see of a shape on a table, by casting rays. No display."""

from dataclasses import dataclass, replace

import numpy as np
import trimesh
from scipy.ndimage import binary_dilation, binary_erosion, gaussian_filter

from ..data import Shape
from ..data.assembly import Rng, pick
from ..data.parts import BALL, BOX, CYLINDER, placed
from ..motions import Array, motion, move, turn, unit
from ..symmetries import ShapeSymmetries
from .view import View


@dataclass(frozen=True)
class Render:
    """A view, with the truth in camera coordinates. ``truth.points`` cover the whole object.

    ``occlusion`` is the share of the object's pixels that something else hides.
    """

    view: View
    truth: ShapeSymmetries
    occlusion: float


@dataclass(frozen=True)
class Camera:
    """Where the camera stands: angles in degrees, and the distance in sizes of the object."""

    azimuth: float = 30
    elevation: float = 30
    roll: float = 0
    distance: float = 4

    @classmethod
    def random(cls, rng: Rng) -> "Camera":
        """As a person or a robot looks at a table: from above, and nearly level."""
        elevation = rng.triangular(0, 25, 85)
        return cls(rng.uniform(0, 360), elevation, rng.normal(0, 10), rng.uniform(2, 7))

    @property
    def matrix(self) -> Array:
        """The rotation from a world with z up to camera coordinates."""
        azimuth, elevation, roll = np.radians([self.azimuth, self.elevation, self.roll])
        return turn([0, 0, roll]) @ turn([np.pi / 2 + elevation, 0, 0]) @ turn([0, 0, azimuth])


def render(
    shape: Shape,
    truth: ShapeSymmetries,
    camera: Camera,
    occluder: float = 0,
    noise: float = 1,
    side: int = 72,
    seed: int | Rng = 0,
) -> Render:
    """A square view of a mesh that stands with z up, scaled to fit on a table.

    ``occluder`` from 0 to 1 slides something in front of it. ``noise`` scales the sensor's faults.
    """
    rng = np.random.default_rng(seed)
    points = shape.sample(400, rng)[0]
    center, size = points.mean(axis=0), rng.uniform(0.12, 0.35)
    scale = size / (2 * np.linalg.norm(shape.vertices - center, axis=1).max())
    ahead = np.array([0, 0, camera.distance * size])
    pose = motion(scale * camera.matrix, ahead - scale * camera.matrix @ center)
    floor = [*center[:2], shape.vertices[:, 2].min()]
    parts = [shape.moved(pose), placed(BOX, np.array([4, 4, 0]) * size / scale, floor).moved(pose)]
    if occluder:
        way = np.array([*unit(rng.normal([0, 0.6])), 0])
        at = 0.7 * (ahead + size * (0.7 - 0.55 * occluder) * way)
        extent = size * rng.uniform([0.15, 0.15, 0.4], [0.5, 0.3, 0.9])
        tilt = [np.pi / 2, *rng.normal(0, 0.4, 2)]
        parts += [placed(pick(rng, BOX, CYLINDER, BALL), extent, at, tilt)]

    focal, middle = 0.9 * side * camera.distance, (side - 1) / 2
    rows, columns = np.indices((side, side))
    rays = np.stack([columns - middle, rows - middle, np.full(rows.shape, focal)], -1) / focal
    depths, normals = zip(*(_cast(part, rays) for part in parts), strict=True)
    owner, depth = np.argmin(depths, axis=0), np.min(depths, axis=0)
    whole, normal = np.isfinite(depths[0]), np.array(normals)[owner, rows, columns]
    mask, depth = whole & (owner == 0), np.where(np.isfinite(depth), depth, 3 * ahead[2])
    color = _paint(rng, (depth[..., None] * rays - ahead) / size, normal, owner + ~mask)
    view = View(depth, color, mask, [focal, focal, middle, middle])
    view = _spoil(rng, view, np.abs(normal[..., 2]), noise) if noise else view
    seen = replace(truth.moved(pose), points=move(pose, points), view=view)
    return Render(view, seen, 1 - mask.sum() / max(whole.sum(), 1))


def _cast(shape: Shape, rays: Array) -> tuple[Array, Array]:
    """The depth at which each ray hits, or infinity, and the normal there, facing the camera."""
    flat, mesh = rays.reshape(-1, 3), trimesh.Trimesh(shape.vertices, shape.faces, process=False)
    face = mesh.ray.intersects_first(np.zeros_like(flat), flat).reshape(rays.shape[:2])
    normals = unit(shape.face_vectors())
    heights = (normals * shape.vertices[shape.faces[:, 0]]).sum(axis=1)
    slopes = np.einsum("...i,...i", normals[face], rays)
    hit = (face >= 0) & (np.abs(slopes) > 1e-6)
    depth = np.divide(heights[face], slopes, out=np.full(hit.shape, np.inf), where=hit)
    return depth, normals[face] * np.where(hit, -np.sign(slopes), 0)[..., None]


def _paint(rng: Rng, points: Array, normals: Array, owner: Array) -> Array:
    """A colour for each thing, with bands and patches like printed labels, under one lamp."""
    waves = np.sin(points @ rng.normal(0, rng.uniform(3, 15), (3, 4)) + rng.uniform(0, 7, 4))
    patch = (waves[..., :2] + waves[..., 2:] > rng.uniform(0.3, 2.5, 2)) @ [1, 2]
    light = 0.7 + rng.uniform(0.1, 0.4) * normals @ unit(rng.normal([0, -1, -1]))
    color = rng.uniform(0.1, 1, (4, 4, 3))[owner, patch] * light[..., None]
    return (255 * (color + rng.normal(0, 0.01, color.shape)).clip(0, 1)).astype(np.uint8)


def _spoil(rng: Rng, view: View, facing: Array, amount: float) -> View:
    """A depth camera's faults: blur, ripples, steps and holes; and a mask that is a little off."""
    depth, mask, u = view.depth, view.mask, rng.uniform

    def ripples(width: float) -> Array:
        field = gaussian_filter(rng.normal(size=mask.shape), width)
        return field / field.std()

    blur = amount * u(0.3, 1)
    smooth = gaussian_filter(depth * mask, blur) / (gaussian_filter(1.0 * mask, blur) + 1e-12)
    depth = np.where(mask, smooth, depth) + amount * u(0, 0.0012) * (ripples(2) + ripples(0.5) / 2)
    step = amount * u(0.0001, 0.003)
    holes = (facing < amount * u(0, 0.3)) & mask | (amount * ripples(3) > u(1.3, 5))
    edge = binary_dilation(mask) ^ binary_erosion(mask)
    mask = mask ^ (edge & (amount * ripples(3) > np.where(mask, u(-0.5, 2), u(1, 4))))
    return replace(view, depth=np.where(holes, np.nan, (depth / step).round() * step), mask=mask)
