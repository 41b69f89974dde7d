"""Things that stand on a table: packets, vessels, tools and machine parts."""

from itertools import pairwise

import numpy as np

from ..motions import Array
from .assembly import Assembly, Rng, pick
from .parts import BALL, BOX, CUSHION, CYLINDER, around, loft, oval, placed, polygon, rod


def _bevelled(rng: Rng) -> list[tuple[float, float]]:
    """A straight profile from -1 to 1, with the same edge at both ends."""
    bevel = rng.uniform(0, 0.1)
    return [(1 - bevel, -1), (1, bevel - 1), (1, 1 - bevel), (1 - bevel, 1)]


def _outline(rng: Rng) -> Array:
    """The profile of a bottle, a vase or a cup, from -1 to 1."""
    u = rng.uniform
    if rng.random() < 0.3:
        foot, wall = u(0.45, 0.8), u(0.03, 0.08)
        outside = [(foot, -1), (foot + (1 - foot) * u(0.5, 0.9), 0), (1, 1)]
        return np.array(outside + [(r - wall, max(z, -0.9)) for r, z in outside[::-1]])
    shoulder, neck = u(-0.1, 0.7), u(0.2, 0.6)
    heights = [-1, -0.9, (shoulder - 1) / 2, shoulder, shoulder + (1 - shoulder) * u(0.3, 0.8), 1]
    radii = [u(0.6, 0.9), u(0.85, 1), u(0.8, 1.05), u(0.8, 1), neck, neck * u(0.6, 1.2)]
    return np.stack([radii, heights], axis=1)


def box(rng: Rng) -> Assembly:
    """A packet or a tin. Its sides clearly differ, or two of them are equal."""
    square, size = rng.random() < 0.08, np.cumprod([1, *rng.uniform([0.5, 0.2], [0.87, 0.85])])
    size = size[[1, 1, pick(rng, 0, 2)]] if square else size[pick(rng, *[[1, 2, 0]] * 2, [0, 2, 1])]
    part = pick(rng, BOX, loft(oval(rng.uniform(4, 20)), _bevelled(rng)))
    return Assembly([placed(part, size)], 4 if square else 2, level=True)


def can(rng: Rng) -> Assembly:
    """A cylinder, from a disc to a stick."""
    height = np.exp(rng.normal(0.2, 0.6))
    return Assembly([placed(loft(polygon(), _bevelled(rng)), [1, 1, height])], 0, level=True)


def vase(rng: Rng) -> Assembly:
    """A round bottle, vase or cup."""
    return Assembly([placed(loft(polygon(), _outline(rng)), [1, 1, rng.uniform(0.8, 3.2)])], 0)


def bowl(rng: Rng) -> Assembly:
    """A bowl or a plate."""
    foot, belly, wall = rng.uniform([0.3, 0.4, 0.02], [0.7, 1, 0.06])
    outside = [(foot + (1 - foot) * t**belly, 2 * t - 1) for t in np.linspace(0, 1, 6)]
    profile = outside + [(r - wall, max(z, -0.85)) for r, z in outside[::-1]]
    return Assembly([placed(loft(polygon(), profile), [1, 1, rng.uniform(0.1, 0.6)])], 0)


def flask(rng: Rng) -> Assembly:
    """A flat bottle. Some lean, which leaves them one mirror."""
    u = rng.uniform
    body = placed(loft(oval(u(2, 5)), _outline(rng)), [u(0.4, 0.78), 1, u(1.2, 3)])
    if rng.random() < 0.6:
        return Assembly([body], 2)
    body.vertices[:, 1] += u(0.15, 0.4) * np.maximum(body.vertices[:, 2], 0)
    return Assembly([body])


def jug(rng: Rng) -> Assembly:
    """A vessel with a handle, and perhaps a spout."""
    u = rng.uniform
    height, reach, width = u(0.8, 1.8), u(0.7, 0.95), u(0.06, 0.16)
    angles = np.linspace(-1.7, 1.7, 7)
    arc = np.stack([0 * angles, 0.45 + (reach - 0.45) * np.cos(angles), np.sin(angles)], axis=1)
    arc[:, 2] *= height * u(0.2, 0.38)
    parts = [placed(loft(polygon(), _outline(rng)), [1, 1, height])]
    parts += [rod(a, b, width) for a, b in pairwise(arc)]
    spout = rod([0, -0.35, u(-0.2, 0.3) * height], [0, -u(0.55, 0.9), 0.45 * height], u(0.1, 0.25))
    return Assembly(parts + [spout] * (rng.random() < 0.5))


def tool(rng: Rng) -> Assembly:
    """A grip with a head across it, like a hammer or a drill."""
    u, kinds = rng.uniform, (BOX, CYLINDER, CUSHION, BALL)
    front, back = np.array([0, -u(0.3, 0.9), u(0.9, 1.1)]), np.array([0, u(0.05, 0.3), 1])
    head, grip = u(0.12, 0.45), u(0.08, 0.28)
    parts = [rod([0, u(-0.1, 0.3), 0], [0, 0, 1], grip, pick(rng, *kinds[:3]))]
    parts += [rod(back, front, head, pick(rng, *kinds))]
    parts += [rod(front, front + u(0.1, 0.5) * (front - back), head * u(0.3, 0.7))]
    foot = placed(pick(rng, BOX, CUSHION), u([0.2, 0.3, 0.1], [0.5, 0.7, 0.3]), [0, u(-0.2, 0), 0])
    return Assembly(parts + [foot] * (rng.random() < 0.6))


def nut(rng: Rng) -> Assembly:
    """A prism or a pyramid of up to 8 sides, or a gear of up to 10 teeth."""
    order, height = int(rng.integers(3, 11)), rng.uniform(0.2, 0.7)
    if order > 8 or rng.random() < 0.3:
        star = polygon(2 * order) * np.tile([1, rng.uniform(0.4, 0.7)], order)[:, None]
        return Assembly([loft(star, [(1, -height), (1, height)])], order, level=True)
    top, height = pick(rng, 1, rng.uniform(0, 0.6)), height * pick(rng, 0.8, 3)
    return Assembly([loft(polygon(order), [(1, -height), (top, height)])], order, level=top == 1)


def fan(rng: Rng) -> Assembly:
    """Pitched blades round a hub: turns, but no mirror."""
    u, order = rng.uniform, int(rng.integers(2, 8))
    size = [u(0.6, 1.6) / max(order, 3) + 0.1, 1, 0.04]
    blade = placed(BOX, size, [u(0.1, 0.2), 0.6, 0], [0, u(0.5, 0.9), 0])
    hub = placed(CYLINDER, [0.5, 0.5, u(0.4, 0.9)], [0, 0, -0.2])
    return Assembly([hub, *around([blade], order)], order, upright=False)
