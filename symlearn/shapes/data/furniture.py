"""Larger things: furniture, vehicles, and creatures of no known kind."""

import numpy as np

from .assembly import Assembly, Rng, pick
from .parts import BALL, BOX, CUSHION, CYLINDER, around, loft, mirrored, placed, polygon, rod
from .shape import Shape


def _legs(rng: Rng, width: float, depth: float, height: float) -> list[Shape]:
    """What holds up a top at z = 0, with two mirrors: legs, perhaps braced, or panels."""
    u = rng.uniform
    x, y, thick = width / 2 * u(0.7, 0.95), depth / 2 * u(0.7, 0.95), u(0.03, 0.12)
    if rng.random() < 0.25:
        return mirrored([placed(BOX, [thick, 2 * y, height], [x, 0, -height / 2])])
    splay, level = pick(rng, 1, u(1, 1.3)), -height * u(0.4, 1)
    leg = rod([x, y, 0], [x * splay, y * splay, -height], thick, pick(rng, BOX, CYLINDER))
    brace = [rod([x, 0, level], [x, y, level], thick, BOX)] * (rng.random() < 0.4)
    return mirrored(mirrored([leg, *brace]), (0, 1, 0))


def table(rng: Rng) -> Assembly:
    """An oblong table, perhaps with a shelf."""
    width, depth, height, thick = rng.uniform([1.15, 0.5, 0.3, 0.02], [2.4, 1, 1.2, 0.2])
    top = placed(pick(rng, BOX, BOX, CYLINDER), [width, depth, thick])
    shelf = [placed(BOX, [0.8 * width, 0.8 * depth, 0.03], [0, 0, -0.7 * height])]
    return Assembly([top, *_legs(rng, width, depth, height), *shelf * (rng.random() < 0.3)], 2)


def chair(rng: Rng) -> Assembly:
    """A chair, a bench or a sofa."""
    u, part = rng.uniform, pick(rng, BOX, CUSHION)
    soft = rng.random() < 0.35
    width, thick = pick(rng, u(0.85, 1.3), u(0.85, 1.3), u(1.5, 3)), u(0.04, 0.12) + 0.2 * soft
    height, lean = u(0.5, 1.5) / max(1, width**0.5), u(0, 0.35)
    legs = _legs(rng, width, 1, u(0.1, 0.4) if soft else u(0.5, 1.1))
    parts = [placed(part, [width, 1, thick * u(1, 1.6)]), *legs]
    top = np.array([0, 0.5 + height * np.sin(lean), height * np.cos(lean)])
    share = 1 if soft else pick(rng, 1, u(0.2, 0.7))
    middle = top + share / 2 * ([0, 0.5, 0] - top)
    parts += [placed(part, [width, thick, share * height], middle, [-lean, 0, 0])]
    for x in np.linspace(width / 2, 0, rng.integers(1, 4), endpoint=False) if share < 1 else ():
        parts += mirrored([rod([x, 0.5, 0], top + np.array([x, 0, 0]), 0.06, BOX)])
    if rng.random() < 0.5:
        rest, deep = u(0.25, 0.45), pick(rng, 0.06, 0.45)
        parts += mirrored([placed(part, [thick, 1, deep], [width / 2, 0, rest - deep / 2])])
        parts += mirrored([rod([width / 2, -0.4, 0], [width / 2, -0.4, rest], 0.05)])
    return Assembly(parts)


def cabinet(rng: Rng) -> Assembly:
    """Open shelves, or a screen on a foot."""
    width, depth, height = rng.uniform([0.5, 0.25, 0.5], [2, 0.7, 2])
    back = placed(BOX, [width, rng.uniform(0.02, 0.15), height], [0, depth / 2, 0])
    if rng.random() < 0.4:
        foot = np.array([0, depth * rng.uniform(0.7, 1), -height * rng.uniform(0.55, 0.8)])
        stand = placed(pick(rng, BOX, CYLINDER), [width / 2, depth, 0.04], foot)
        return Assembly([back, stand, rod([0, depth / 2, 0], foot, 0.12, BOX)])
    levels = [-0.5, 0.5, *rng.uniform(0.1, 0.3) - 0.35 * np.arange(rng.integers(1, 3))]
    shelves = [placed(BOX, [width, depth, 0.03], [0, 0, z * height]) for z in levels]
    side = placed(BOX, [0.03, depth, 1.2 * height], [width / 2, 0, -0.1 * height])
    return Assembly([back, *shelves, *mirrored([side])])


def stool(rng: Rng) -> Assembly:
    """A round seat on three to six legs."""
    u, order = rng.uniform, int(rng.integers(3, 7))
    leg = rod([0, u(0, 0.4), 0], [0, u(0.35, 0.65), -u(0.4, 1.4)], u(0.08, 0.16))
    return Assembly(
        [loft(polygon(), [(0.5, 0), (0.5, u(0.03, 0.2))]), *around([leg], order)], order
    )


def lamp(rng: Rng) -> Assembly:
    """A foot, a stem and a shade."""
    foot, stem, rim, top, low = rng.uniform([0.2, 0.02, 0.3, 0.1, 0.4], [0.4, 0.15, 0.6, 0.4, 1.5])
    profile = [(foot, 0), (foot, 0.05), (stem, 0.12), (stem, low), (rim, low), (top, low + 0.5)]
    return Assembly([loft(polygon(), profile)], 0)


def aircraft(rng: Rng) -> Assembly:
    """A body with swept wings, a tail and engines."""
    u = rng.uniform
    girth, span, sweep, root = u(0.15, 0.35), u(0.5, 1.2), u(0, 0.7), u(-0.3, 0.2)
    blade = loft(polygon(4), [(1, -1), (u(0.2, 0.9), 1)])

    def wing(span: float, chord: float, at: list[float], tilt: float) -> Shape:
        part = placed(blade, [0.05, chord, span], [0, 0, span / 2])
        part.vertices[:, 1] += sweep * part.vertices[:, 2]
        return placed(part, 2, at, [0, tilt, 0])

    engine = rod([0.3 * span, root - 0.2, -0.08], [0.3 * span, root + 0.15, -0.08], u(0.05, 0.14))
    half = [wing(span, u(0.25, 0.9), [0, root, 0], u(1.4, 1.6)), engine]
    half += [wing(span * u(0.2, 0.45), 0.25, [0, 0.8, 0.03], 1.5)]
    body = rod([0, -1, 0], [0, 1, 0], girth, pick(rng, BALL, CUSHION))
    return Assembly([body, wing(u(0.25, 0.5), 0.35, [0, 0.75, 0], 0), *mirrored(half)])


def vehicle(rng: Rng) -> Assembly:
    """A body with a cabin, on wheels or without."""
    u = rng.uniform
    width, height, wheel = u(0.5, 1), u(0.2, 0.5), u(0.25, 0.45)
    cabin, place = [0.85 * width, u(0.5, 1.1), u(0.2, 0.5)], [0, u(0.2, 0.45), 0.6 * height]
    parts = [placed(pick(rng, BOX, CUSHION), [width, 2, height]), placed(CUSHION, cabin, place)]
    for y in (-0.65, u(0.45, 0.7)) if rng.random() < 0.7 else ():
        parts += mirrored([rod([width / 3, y, -height / 2], [width / 1.9, y, -height / 2], wheel)])
    return Assembly(parts)


def _limbs(rng: Rng, count: int | np.integer, sideways: float) -> list[Shape]:
    """Parts that grow out of each other. Unless they may go sideways, they keep to x = 0."""
    joints, parts = [np.zeros(3)], []
    for _ in range(count):
        start, part = pick(rng, *joints), pick(rng, BOX, CYLINDER, BALL, CUSHION)
        joints.append(start + rng.normal(size=3) * [0.45 * sideways, 0.45, 0.45])
        parts.append(rod(start, joints[-1], np.exp(rng.uniform(-2.5, -0.6)), part))
    return parts


def creature(rng: Rng) -> Assembly:
    """Random limbs and their mirror images, on a random trunk."""
    limbs = _limbs(rng, rng.integers(1, 5), rng.uniform(0.3, 1.3))
    return Assembly(_limbs(rng, rng.integers(2, 5), 0) + mirrored(limbs))


def jumble(rng: Rng) -> Assembly:
    """Random limbs, with no symmetry."""
    return Assembly(_limbs(rng, rng.integers(7, 12), 1), upright=False)
