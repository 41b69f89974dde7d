"""All the measures for a labelled set."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from ..data import Labelled, read_labels
from ..detector import MIN_SCORE, Detector, detect
from ..symmetries import FOLDS, Symmetries
from .measures import (
    FRAME,
    Case,
    Cost,
    Curve,
    average_precision,
    best_f,
    center_cost,
    end_cost,
    fold_cost,
    line_cost,
    match,
    precision_recall,
    top1,
)
from .pixels import Page, pixel_f1

TAUS = (5, 10, 15)
MOST = 100
"""Only this many of a picture's strongest axes, and as many centres, are scored."""
Kind = Literal["axis", "center"]
Report = dict[str, Any]


@dataclass
class Comparison:
    """What a detector found in some pictures, at any score, beside their labels."""

    results: Sequence[Symmetries]
    labels: Sequence[Labelled]

    def pages(self, kind: Kind) -> list[Page]:
        """The pictures that are labelled for this kind; none, if they have no label at all."""
        pages: list[Page] = []
        for found, truth in zip(self.results, self.labels, strict=True):
            size = found.width, found.height
            if kind == "axis" and truth.axes is not None:
                pages.append((found.axes[:MOST], [*truth.axes, *truth.ellipses], size))
            if kind == "center" and truth.centers is not None:
                pages.append((found.centers[:MOST], truth.centers, size))
        return pages if any(truths for _, truths, _ in pages) else []

    def cases(self, kind: Kind) -> list[Case]:
        """The same, each with its scale into the frame of 128."""
        return [(found, truths, FRAME / max(size)) for found, truths, size in self.pages(kind)]

    def curves(self, tau: float) -> dict[str, Curve]:
        """Precision and recall, for each sAP that the labels allow."""
        axes, centers = self.cases("axis"), self.cases("center")
        rules: dict[str, tuple[list[Case], Cost]] = {
            "axis": (axes, end_cost),
            "center": (centers, center_cost),
            "fold": (centers, fold_cost),
        }
        return {name: precision_recall(*rule, tau) for name, rule in rules.items() if rule[0]}

    def report(self) -> Report:
        """In percent, each measure that the labels allow. An sAP is a list, for each tau."""
        shares: dict[str, object] = {}
        if axes := self.cases("axis"):
            shares["axis_f"] = best_f(precision_recall(axes, line_cost, math.inf, True))
            shares["axis_top1"] = top1(axes, line_cost, math.inf)
            shares["axis_pixel_f1"] = pixel_f1(self.pages("axis"))
        if centers := self.cases("center"):
            shares["center_top1"] = top1(centers, center_cost, 2 * 4**2)
            shares["center_pixel_f1"] = pixel_f1(self.pages("center"))
        curves = [self.curves(tau) for tau in TAUS]
        shares |= {
            f"{name}_sap": [average_precision(c[name]) for c in curves] for name in curves[0]
        }
        alarms = [
            any(item.score >= MIN_SCORE for item in found.axes[:1] + found.centers[:1])
            for found, truth in zip(self.results, self.labels, strict=True)
            if truth.axes == truth.centers == truth.ellipses == []
        ]
        if alarms:
            shares["false_alarms"] = np.mean(alarms)
        percent = {
            name: (100 * np.array(v)).round(1).tolist() for name, v in sorted(shares.items())
        }
        return {"images": len(self.labels), **percent}

    def fold_confusion(self, tau: float = 10) -> NDArray[np.int64]:
        """For the centres that were found, counts by true fold (rows) and found fold (columns)."""
        counts = np.zeros((len(FOLDS), len(FOLDS)), np.int64)
        for case in self.cases("center"):
            for center, truth, _ in match(case, center_cost, tau):
                if truth and truth.fold is not None:
                    counts[FOLDS.index(truth.fold), FOLDS.index(center.fold)] += 1
        return counts

    def qualities(self) -> list[float]:
        """For ranking pictures: the scores of right detections less those of wrong ones."""
        qualities = []
        for found, truth in zip(self.results, self.labels, strict=True):
            scale, gain, count = FRAME / max(found.width, found.height), 0.0, 0
            axes = None if truth.axes is None else [*truth.axes, *truth.ellipses]
            for items, truths, cost, limit in (
                (found.axes, axes, line_cost, math.inf),
                (found.centers, truth.centers, center_cost, 2 * 4**2),
            ):
                for item, claimed, near in match((items, truths or [], scale), cost, limit):
                    wrong = truths is not None and not near and item.score >= MIN_SCORE
                    gain += item.score if claimed else -item.score * wrong
                count += len(truths or [])
            qualities.append(gain / count if count else 0.5 + gain)
        return qualities


def compare(labels: Sequence[Labelled], detector: Detector | None = None) -> Comparison:
    """Run a detector, by default the shipped one, on labelled photos."""
    photos = tqdm(labels, "evaluating", unit="picture", leave=False, disable=None, delay=1)
    return Comparison([replace(detect(p.file, 0, detector), picture=None) for p in photos], labels)


def evaluate(folder: str | Path, detector: Detector | None = None, split: str = "test") -> Report:
    """The measures of a detector, by default the shipped one, on a labelled folder."""
    return compare(read_labels(folder, split), detector).report()
