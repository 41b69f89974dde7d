"""Read a folder of labelled photos from its ``labels.json``."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..symmetries import FOLDS, Axis


@dataclass(frozen=True)
class TrueCenter:
    """A labelled centre. Its fold may be unknown."""

    x: float
    y: float
    fold: int | None


@dataclass(frozen=True)
class Labelled:
    """A photo's labels. ``None`` means not labelled, which is not the same as an empty list."""

    file: Path
    axes: list[Axis] | None
    centers: list[TrueCenter] | None


def read_labels(folder: str | Path) -> list[Labelled]:
    """The entries of ``folder/labels.json``. A fault is reported with its file and entry."""
    path = Path(folder) / "labels.json"
    try:
        entries = list(json.loads(path.read_bytes())["images"])
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f'{path}: not JSON with a list of "images" ({error})') from error
    labelled = []
    for number, entry in enumerate(entries, start=1):
        try:
            labelled.append(_entry(path.parent, entry))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else error
            raise ValueError(f"{path}, entry {number}: {cause}") from error
    return labelled


def _entry(folder: Path, entry: dict[str, Any]) -> Labelled:
    file = folder / entry["file"].replace("\\", "/")
    if not file.is_file():
        raise ValueError(f"there is no picture {file}")
    axes, centers = entry.get("axes"), entry.get("centers")
    return Labelled(
        file,
        None if axes is None else [_axis(axis) for axis in axes],
        None if centers is None else [_center(center) for center in centers],
    )


def _axis(values: list[float]) -> Axis:
    if len(values) != 4 or not all(map(math.isfinite, values)) or values[:2] == values[2:]:
        raise ValueError(f"an axis is [x1, y1, x2, y2] with two different ends, not {values}")
    return Axis(*values)


def _center(values: dict[str, Any]) -> TrueCenter:
    x, y, fold = values["x"], values["y"], values.get("fold")
    if isinstance(fold, int) and fold > max(FOLDS):
        fold = 0
    if not math.isfinite(x + y) or fold not in (None, *FOLDS):
        raise ValueError(f"a centre has finite x and y, and a fold of 0, 2 or more, not {values}")
    return TrueCenter(x, y, fold)
