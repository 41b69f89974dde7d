"""The geometric method: search, refine, verify. It learns nothing, and needs no weights."""

from collections.abc import Sequence

import numpy as np

from ..data.surface import Surface
from ..motions import Array, motion
from ..symmetries import Plane, RotationAxis, S, ShapeSymmetries, Symmetry
from .cuts import CUTS
from .families import belongs, copies, crossings, one_of_each
from .refine import COARSE, refine
from .search import Search
from .verify import MIN_SCORE, TOLERANCE, distinct, errors, scored, with_order

PLANE_STARTS, AXIS_STARTS, MOST = 48, {2: 12, 3: 4, 5: 2}, 16


def find_symmetries(surface: Surface) -> list[Symmetry]:
    """Every plane and axis that may hold, with its score, in the surface's own frame."""
    if sphere := _sphere(surface):
        return sphere
    search = Search(surface)
    planes = _likely(search.planes(PLANE_STARTS), surface)
    starts = [with_order(a, surface, rough=True) for a in distinct(crossings(planes[:8]), 8)]
    starts += [axis for order, count in AXIS_STARTS.items() for axis in search.axes(order, count)]
    axes = distinct(_likely(starts, surface), 8, 1)
    found = [*planes, *axes, *_plausible(_principal(surface), surface)]
    found = [with_order(s, surface) for s in distinct(refine(found, surface), 1, 0.002)]
    return one_of_each(_completed(scored(found, surface), surface), lead=0.1)


def find_planes(surface: Surface) -> list[Plane]:
    """The search's planes alone, strongest first, in half the time. A round shape gives many."""
    planes = refine(_likely(Search(surface).planes(PLANE_STARTS), surface), surface)
    return distinct(scored(planes, surface), 12, 1)


def pca_symmetries(surface: Surface) -> list[Symmetry]:
    """The baseline: a plane and a half turn for each principal axis, scored but not refined."""
    return scored(_principal(surface), surface)


def _frame(center: Array, directions: Array, order: int) -> list[Symmetry]:
    """An axis along each direction, and the plane across it."""
    planes: list[Symmetry] = [Plane.through(center, direction) for direction in directions]
    return planes + [RotationAxis.through(center, direction, order) for direction in directions]


def _principal(surface: Surface) -> list[Symmetry]:
    return _frame(np.zeros(3), np.linalg.eigh(surface.points.T @ surface.points)[1].T, 2)


def _sphere(surface: Surface) -> list[Symmetry]:
    """Three planes and three continuous axes, if the shape is round about every axis."""
    points = surface.points[:2000]
    fit = np.linalg.lstsq(np.c_[2 * points, np.ones(len(points))], (points**2).sum(1), rcond=None)
    found = _frame(fit[0][:3], np.eye(3), 0)
    worst = errors(found, surface, 300, cuts=CUTS[:0]).max()
    return scored(found, surface) if worst < surface.roughness + TOLERANCE / 3 else []


def _likely(starts: Sequence[S], surface: Surface) -> list[S]:
    """Refine starting points coarsely, and keep those that come near to holding, best first."""
    found = refine(starts, surface, COARSE, 200, rough=True)
    error = errors(found, surface, 400, True, CUTS[::4]).min(axis=1) - surface.roughness
    limit = max(1.5 * TOLERANCE, np.sort(error)[2])
    return distinct([found[i] for i in error.argsort() if error[i] <= limit])[:MOST]


def _plausible(guesses: Sequence[Symmetry], surface: Surface) -> list[Symmetry]:
    """Those guesses that nearly hold as they stand, each axis with its order."""
    guesses = [with_order(guess, surface, rough=True) for guess in guesses]
    return [s for s in guesses if errors([s], surface, 200, cuts=CUTS[:0]).min() < 4 * TOLERANCE]


def _completed(found: list[Symmetry], surface: Surface) -> list[Symmetry]:
    """Try what the symmetries found imply and the search has missed, and drop repeats.

    A bounded shape cannot have two parallel mirrors, or two parallel axes.
    """
    good = [s for s in found if s.score >= MIN_SCORE]
    axes = ShapeSymmetries.of(distinct(good, 8, 1)).axes
    degrees = min([12, *(120 / axis.order for axis in axes if axis.order)])
    good = distinct(good, degrees, 1)
    implied: list[Symmetry] = [*crossings(ShapeSymmetries.of(good).planes)]
    implied += [copy for axis in axes for s in good if belongs(s, axis) for copy in copies(s, axis)]
    new = distinct(good + implied, degrees, 1)[len(good) :]
    new = [s for s in new if not any(axis.order == 0 and belongs(s, axis) for axis in axes)]
    # Along a rod or a sheet the search can slide, but a whole shape's centre stays where it is.
    feet = [s.nearest(np.zeros(3)) for s in good]
    new += [
        s.moved(motion(shift=-foot))
        for s, foot in zip(good, feet, strict=True)
        if foot @ foot > 2e-5
    ]
    if new := refine(_plausible(new, surface), surface, count=300):
        found = scored(found + [with_order(s, surface) for s in new], surface)
    return distinct(found, degrees, 1)
