"""All the measures for a labelled set."""

import math
from collections.abc import Sequence
from pathlib import Path

from tqdm.auto import tqdm

from ..data.labels import Labelled, read_labels
from ..detector import MIN_SCORE, Detector, detect
from ..symmetries import Symmetries
from . import measures
from .measures import FRAME, Case, Cost, best_f, precision_recall, top1

TAUS = (5, 10, 15)
Report = dict[str, float | list[float]]


def evaluate(folder: str | Path, detector: Detector | None = None) -> Report:
    """Run a detector, by default the shipped one, on a labelled folder, and :func:`score` it."""
    labels = read_labels(folder)
    photos = tqdm(labels, unit="picture", leave=False, disable=None, delay=1)
    return score([detect(photo.file, 0, detector) for photo in photos], labels)


def score(results: Sequence[Symmetries], labels: Sequence[Labelled]) -> Report:
    """In percent, each measure that the labels allow. An sAP is a list, for tau 5, 10 and 15."""
    axes: list[Case] = []
    centers: list[Case] = []
    alarms = []
    for found, truth in zip(results, labels, strict=True):
        scale = FRAME / max(found.width, found.height)
        if truth.axes is not None:
            axes.append((found.axes, truth.axes, scale))
        if truth.centers is not None:
            centers.append((found.centers, truth.centers, scale))
        if truth.axes == [] and truth.centers == []:
            scores = [a.score for a in found.axes] + [c.score for c in found.centers]
            alarms.append(max(scores, default=0) >= MIN_SCORE)

    report: Report = {"images": len(labels)}
    if any(truths for _, truths, _ in axes):
        curve = precision_recall(axes, measures.line_cost, math.inf, forgive_repeats=True)
        report["axis_f"] = _percent(best_f(curve))
        report["axis_top1"] = _percent(top1(axes, measures.line_cost, math.inf))
        report["axis_sap"] = _sap(axes, measures.end_cost)
    if any(truths for _, truths, _ in centers):
        report["center_top1"] = _percent(top1(centers, measures.center_cost, 2 * 4**2))
        report["center_sap"] = _sap(centers, measures.center_cost)
        report["fold_sap"] = _sap(centers, measures.fold_cost)
    if alarms:
        report["false_alarms"] = _percent(sum(alarms) / len(alarms))
    return report


def _sap(cases: Sequence[Case], cost: Cost) -> list[float]:
    return [_percent(measures.average_precision(precision_recall(cases, cost, t))) for t in TAUS]


def _percent(share: float) -> float:
    return round(100 * share, 1)
