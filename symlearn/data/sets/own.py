"""This project's own format: one ``labels.json`` for the folder."""

import math
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ..labels import Labelled, as_axis, as_center, as_ellipse, as_points
from .entries import Entry, locate, read_json, reported_at


def read_own(folder: Path, split: str) -> Iterator[Entry]:
    """Every entry: the format has no splits."""
    path = folder / "labels.json"
    with reported_at(path):
        images = list(read_json(path)["images"])
    for number, image in enumerate(images, start=1):
        yield f"{path}, entry {number}", partial(_photo, folder, image)


def _photo(folder: Path, image: dict[str, Any]) -> Labelled:
    axes, centers = image.get("axes"), image.get("centers")
    ellipses = [
        as_ellipse(e["x"], e["y"], e["rx"], e["ry"], math.radians(e.get("angle", 0)))
        for e in image.get("ellipses") or []
    ]
    if ellipses and axes is None:
        raise ValueError('with ellipses, "axes" must be a list, if an empty one')
    return Labelled(
        locate(folder, image["file"]),
        None if axes is None else [as_axis(axis) for axis in axes],
        None if centers is None else [as_center(c["x"], c["y"], c.get("fold")) for c in centers],
        ellipses,
        [as_points(outline, 3) for outline in image.get("outlines") or []],
        (image.get("width"), image.get("height")),
    )
