"""Find mirror planes and rotation axes of 3D shapes, or of one object in an RGB-D frame."""

import math
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from tqdm import tqdm

from .files import OVERLAY_SUFFIX, find_files, overlay_paths, report
from .text import complain, printable

if TYPE_CHECKING:
    from ..shapes import ShapeSymmetries

VIEW_OPTIONS = ("depth", "color", "mask", "intrinsics", "depth_scale", "mask_value")


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's options."""
    add = parser.add_argument
    add("paths", nargs="*", type=Path, metavar="PATH", help="meshes, clouds, or folders of them")
    add("--method", choices=("geometric", "pointnet", "prs-net"), help="(geometric)")
    add("--min-score", type=float, metavar="S", help="from 0 to 1 (0.5; 0.2 for a frame)")
    add("--weights", type=Path, metavar="F", help="a weights file to use instead of a shipped one")
    add("--out", type=Path, metavar="DIR", help=f"draw each result in DIR/NAME{OVERLAY_SUFFIX}")
    add("--jsonl", action="store_true", help="print a line of JSON for each shape, not a table")
    add = parser.add_argument_group("one object of an RGB-D frame, by SymmetryNet").add_argument
    add("--depth", type=Path, metavar="D", help="a 16-bit PNG, a float TIFF or a .npy array")
    add("--color", type=Path, metavar="C", help="the colour picture, aligned with the depth")
    add("--mask", type=Path, metavar="M", help="a picture that marks the object's pixels")
    add("--mask-value", type=int, metavar="V", help="the object's value, if the mask has several")
    add("--intrinsics", type=float, nargs=4, metavar=("FX", "FY", "CX", "CY"), help="in pixels")
    add("--depth-scale", type=float, metavar="UNITS_PER_METRE", help="1000 for mm (1 for floats)")


def run(options: Namespace) -> int:
    """Go through every shape, and return 1 if any could not be done."""
    from .. import shapes  # only now, so that the other commands start without it
    from ..shapes.data import shape_files
    from ..shapes.inference import network_for

    view = {name: getattr(options, name) for name in VIEW_OPTIONS}
    is_view = any(value is not None for value in view.values())
    if is_view == bool(options.paths) or (is_view and options.method):
        raise ValueError("give either shapes, with a --method if you like, or a --depth frame")
    if is_view and (missing := [f"--{name}" for name in VIEW_OPTIONS[:4] if view[name] is None]):
        raise ValueError(f"a frame also needs {' and '.join(missing)}")
    method = "symmetrynet" if is_view else options.method or "geometric"
    settings = {"weights": network_for(method, options.weights)}
    settings |= {} if options.min_score is None else {"min_score": options.min_score}

    files, failed = find_files(options.paths, shape_files, "shapes")
    files = files or [options.depth] * is_view
    overlays = overlay_paths(files, options.out)
    for file in tqdm(files, unit="shape", leave=False, disable=None, delay=1):
        try:
            if is_view:
                found = shapes.detect_view(**view, **settings)
            else:
                found = shapes.detect(file, method, **settings)
        except shapes.ShapeError as error:
            complain(error)
            failed = True
            continue
        report(file, found, None if options.jsonl else table(file, found), overlays.get(file))
    return int(failed)


def table(file: Path, found: "ShapeSymmetries") -> str:
    """One shape's result, for reading."""

    def numbers(vector: Iterable[float], form: str = "z.3f") -> str:
        return f"({', '.join(format(value, form) for value in vector)})"

    assert found.points is not None
    center, size = found.points.mean(axis=0), np.ptp(found.points, axis=0).max()
    fine = f"z.{max(0, 3 - math.floor(math.log10(size)))}f"  # four digits of the shape's size
    rows = [
        f"  plane  score {p.score:.2f}  normal {numbers(p.normal)} "
        f"through {numbers(p.nearest(center), fine)}"
        for p in found.planes
    ]
    rows += [
        f"  axis   score {a.score:.2f}  along {numbers(a.direction)} "
        f"through {numbers(a.nearest(center), fine)}, "
        f"{f'{a.order}-fold' if a.order else 'continuous'}"
        for a in found.axes
    ]
    if found.spherical:
        rows += ["  a sphere: every plane and axis through its centre"]
    elif any(axis.order == 0 for axis in found.axes):
        rows += ["  and every plane through the continuous axis"]
    return "\n".join([printable(file), *(rows or ["  none: no symmetry found"])])
