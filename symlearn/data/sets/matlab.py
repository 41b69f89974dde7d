"""SDRW and NYU, as downloaded: axes in MATLAB files. Their coordinates are taken as they stand."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..files import visible_files
from ..labels import Labelled, as_axis
from .entries import Entry, locate, reported_at


def read_sdrw(folder: Path, split: str) -> Iterator[Entry]:
    """The training or the test pictures, with one axis or several. There is no validation split."""
    for kind in ("single", "multiple") if split != "val" else ():
        if split == "train":
            pictures = folder / f"reflection_training/{kind}_training"
            path = folder / f"reflection_training/{kind}GT_training/{kind}GT_training.mat"
        else:
            pictures = folder / f"reflection_testing/{kind}_testing"
            path = folder / "reflectionTestGt2013.mat"
        rows: dict[str, list[Any]] = defaultdict(list)
        with reported_at(path):
            for record in _variable(
                path, "gt" if split == "train" else f"gt{kind[0].upper()}"
            ).flat:
                if split == "train":
                    rows[_text(record["name"])] += np.reshape(record["ax"], (-1, 4)).tolist()
                else:  # a row for each axis, so a name repeats
                    for name, row in zip(record[0].flat, record[1].tolist(), strict=True):
                        rows[_text(name)].append(row)
        for name, axes in rows.items():
            yield f"{path}, entry {name!r}", partial(_photo, pictures, name, axes)


def read_nyu(folder: Path, split: str) -> Iterator[Entry]:
    """Every picture: the set has no splits."""

    def photo(path: Path) -> Labelled:
        axes = [np.ravel(ends).tolist() for ends in _variable(path, "segments").flat]
        return _photo(path.parent, path.stem + ".png", axes)

    return ((str(path), partial(photo, path)) for path in visible_files(folder, ".mat"))


def _photo(folder: Path, name: str, axes: list[Any]) -> Labelled:
    # Three of SDRW's names have the wrong suffix.
    return Labelled(locate(folder, name, any_suffix=True), [as_axis(a) for a in axes], None)


def _variable(path: Path, name: str) -> Any:
    from scipy.io import loadmat  # slow to import, and seldom needed

    with path.open("rb") as file:
        return loadmat(file)[name]


def _text(value: Any) -> str:
    return str(np.asarray(value).item()).strip()
