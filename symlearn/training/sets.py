"""The labelled photos of a run: those that it trains on, and those that choose its weights."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..data import Labelled, read_labels
from ..data.sets import has_validation_split
from ..detector import Detector
from ..evaluation.report import TAUS, compare
from ..runs.files import fingerprint
from ..runs.folder import Row

Folder = str | Path
VALIDATION_TAU = 10


def read_sets(data: Sequence[Folder], val: Folder | None) -> tuple[list[Labelled], list[Labelled]]:
    """The photos to train on, and those to validate on. Test splits are never read."""
    listed = [photo for folder in data for photo in read_labels(folder, "train")]
    training = [photo for photo in listed if photo.axes is not None or photo.centers is not None]
    if data and not training:
        raise ValueError("no training photo is labelled for axes or for centres")

    folders = [val] if val else [folder for folder in data if has_validation_split(folder)]
    validation = [photo for folder in folders for photo in read_labels(folder, "val")]
    if folders and not any(photo.axes or photo.centers or photo.ellipses for photo in validation):
        raise ValueError("the validation photos have no axis or centre to score")
    return training, validation


def fingerprint_labels(labels: list[Labelled]) -> str | None:
    """Tells one set of labels from another, wherever its folder has been moved.

    Saved runs hold this, so the ``repr`` of the labels must stay as it is. It differs between
    Windows and the other systems.
    """
    without_folders = [replace(photo, file=Path(photo.file.name)) for photo in labels]
    return fingerprint(ascii(without_folders), len(labels), "photos")


def validate(detector: Detector, labels: list[Labelled]) -> Row:
    """The F and each sAP at tau 10, and their mean as ``val``."""
    if not labels:
        return {}
    report = compare(labels, detector).report()
    tau = TAUS.index(VALIDATION_TAU)
    row = {f"val_{name}": report[name][tau] for name in report if name.endswith("_sap")}
    if "axis_f" in report:
        row["val_axis_f"] = report["axis_f"]
    mean = float(np.mean(list(row.values())))
    return {"val": round(mean, 2), **row}
