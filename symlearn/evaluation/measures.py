"""Compare detections with labels: structural AP, and the F of the symmetry competitions.

Distances are taken with the picture's long side scaled to 128, as in the paper's code.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.labels import Ellipse, TrueCenter
from ..symmetries import Axis, Center

FRAME = 128
Case = tuple[Sequence[Any], Sequence[Any], float]
"""One picture's detections, strongest first; its labels; and its scale into the frame."""
Cost = Callable[[Any, Any, float], float]
Curve = tuple[NDArray[np.float64], NDArray[np.float64]]


def end_cost(axis: Axis, truth: Axis | Ellipse, scale: float) -> float:
    """The sum of the squared distances between the ends, paired in the better way.

    For an ellipse it is twice the squared distance between the middles, if the axis lies in it.

    >>> end_cost(Axis(0, 0, 0, 10), Axis(1, 10, 0, 2), scale=1)
    5.0
    """
    if isinstance(truth, Ellipse):
        return 2 * (scale * ellipse_gap(axis, truth)) ** 2
    pairings = (zip(axis.ends, ends, strict=True) for ends in (truth.ends, truth.ends[::-1]))
    return scale**2 * min(sum(math.dist(a, b) ** 2 for a, b in pairs) for pairs in pairings)


def line_cost(axis: Axis, truth: Axis | Ellipse, scale: float) -> float:
    """How far the midpoint is from the true segment, or infinity if the competitions' test fails.

    They ask for an angle within 10 degrees, and a distance under a fifth of the shorter length.
    """
    if isinstance(truth, Ellipse):
        gap = ellipse_gap(axis, truth)
        return scale * gap if gap < min(axis.length, 2 * truth.rx, 2 * truth.ry) / 5 else math.inf
    start, end = np.array(truth.ends)
    along = np.clip((axis.midpoint - start) @ (end - start) / truth.length**2, 0, 1)
    gap = math.dist(axis.midpoint, start + along * (end - start))
    aligned = abs(math.cos(axis.angle - truth.angle)) > math.cos(math.radians(10))
    return scale * gap if aligned and gap < min(axis.length, truth.length) / 5 else math.inf


def ellipse_gap(axis: Axis, truth: Ellipse) -> float:
    """From the midpoint to the ellipse's centre, or infinity unless 70% of the axis is inside."""
    inside = truth.contains(np.linspace(*axis.ends, num=200)).mean()
    return math.dist(axis.midpoint, (truth.x, truth.y)) if inside >= 0.7 else math.inf


def center_cost(center: Center, truth: TrueCenter, scale: float) -> float:
    """Twice the squared distance, so that one threshold serves for centres and for two ends."""
    return 2 * (scale * math.hypot(center.x - truth.x, center.y - truth.y)) ** 2


def fold_cost(center: Center, truth: TrueCenter, scale: float) -> float:
    """:func:`center_cost`, or infinity for the wrong fold."""
    return center_cost(center, truth, scale) if truth.fold in (None, center.fold) else math.inf


def match(case: Case, cost: Cost, limit: float) -> Iterator[tuple[Any, Any, list[Any]]]:
    """Each detection, the nearest free label that it claims or ``None``, and all labels in reach.

    Strong detections claim first, and take a line rather than an ellipse.
    """
    detections, truths, scale = case
    free = set(range(len(truths)))
    for detection in detections:
        costs = [cost(detection, truth, scale) for truth in truths]
        near = [i for i in range(len(truths)) if costs[i] < limit]
        near.sort(key=lambda i: (isinstance(truths[i], Ellipse), costs[i]))
        claimed = next((i for i in near if i in free), None)
        free -= {claimed}
        yield detection, None if claimed is None else truths[claimed], [truths[i] for i in near]


def precision_recall(
    cases: Sequence[Case], cost: Cost, limit: float, forgive_repeats: bool = False
) -> Curve:
    """Precision and recall as the threshold falls. Each label can be claimed once, by score.

    A second detection of a label is a false one, or with ``forgive_repeats`` is not counted.
    Further axes of an ellipse are never counted.
    """
    outcomes = [
        (detection.score, claimed is not None)
        for case in cases
        for detection, claimed, near in match(case, cost, limit)
        if claimed or not any(forgive_repeats or isinstance(truth, Ellipse) for truth in near)
    ]
    scores, hits = np.array(outcomes).reshape(-1, 2).T
    _, level = np.unique(-scores, return_inverse=True)  # equal scores pass a threshold together
    right, made = np.bincount(level, hits).cumsum(), np.bincount(level).cumsum()
    return right / made, right / sum(len(truths) for _, truths, _ in cases)


def average_precision(curve: Curve) -> float:
    """The area under the curve, each precision raised to the best at that recall or more."""
    precision, recall = curve
    return float(np.maximum.accumulate(precision[::-1])[::-1] @ np.diff(recall, prepend=0))


def best_f(curve: Curve) -> float:
    """The highest harmonic mean of precision and recall."""
    precision, recall = curve
    return float(np.max(2 * precision * recall / (precision + recall + 1e-12), initial=0))


def top1(cases: Sequence[Case], cost: Cost, limit: float) -> float:
    """Of the pictures that have a label, the share whose strongest detection matches one."""
    hits = [
        any(cost(first, truth, scale) < limit for first in detections[:1] for truth in truths)
        for detections, truths, scale in cases
        if truths
    ]
    return sum(hits) / len(hits)
