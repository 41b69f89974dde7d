"""Find mirror axes and rotation centres in pictures."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from tqdm import tqdm

from ..data import PictureError, picture_files
from ..detector import MIN_SCORE, detect_files, export, load_detector
from ..symmetries import Symmetries
from ..viz.overlay import jpeg_bytes
from .text import complain, printable

OVERLAY_SUFFIX = ".symmetries.jpg"


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's options."""
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="pictures, or folders of them")
    add("--min-score", type=float, default=MIN_SCORE, metavar="S", help="from 0 to 1 (%(default)s)")
    add("--out", type=Path, metavar="DIR", help=f"draw each result in DIR/NAME{OVERLAY_SUFFIX}")
    add(
        "--weights", type=Path, metavar="F", help="a weights file to use instead of the shipped one"
    )
    add("--jsonl", action="store_true", help="print a line of JSON for each picture, not a table")


def run(options: Namespace) -> int:
    """Go through every picture, and return 1 if any could not be done."""
    detector = export(load_detector(options.weights))
    files: list[Path] = []
    failed = False
    for path in options.paths:
        inside = picture_files(path) if path.is_dir() else [path]
        inside = [f for f in inside if f == path or not f.name.endswith(OVERLAY_SUFFIX)]
        if not inside:
            complain(f"{path}: no pictures in this folder")
            failed = True
        files += inside
    if options.out:
        options.out.mkdir(parents=True, exist_ok=True)
    overlays = dict(overlay_paths(files, options.out)) if options.out else {}

    progress = tqdm(files, unit="picture", leave=False, disable=None, delay=1)
    for file, found in zip(progress, detect_files(files, options.min_score, detector), strict=True):
        if isinstance(found, PictureError):
            complain(found)
            failed = True
            continue
        line = json.dumps({"file": str(file), **found.to_dict()})
        tqdm.write(line if options.jsonl else table(file, found))
        sys.stdout.flush()
        if options.out:
            overlays[file].unlink(missing_ok=True)  # never write through a link
            overlays[file].write_bytes(jpeg_bytes(found.draw()))
    return int(failed)


def overlay_paths(files: list[Path], folder: Path) -> Iterator[tuple[Path, Path]]:
    """A name for each overlay that no input or other overlay has, ignoring case."""
    taken = {name.casefold() for file in files for name in (file.name, file.resolve().name)}
    numbers: dict[str, Iterator[int]] = {}
    for file in dict.fromkeys(files):
        stem = file.stem.encode(errors="replace")[:200].decode(errors="ignore")
        name = stem + OVERLAY_SUFFIX
        while name.casefold() in taken:
            name = f"{stem}-{next(numbers.setdefault(stem, count(2)))}{OVERLAY_SUFFIX}"
        taken.add(name.casefold())
        yield file, folder / name


def table(file: Path, found: Symmetries) -> str:
    """One picture's result, for reading."""
    rows = [
        f"  axis    score {a.score:.2f}  "
        f"from ({a.x1:z.0f}, {a.y1:z.0f}) to ({a.x2:z.0f}, {a.y2:z.0f})"
        for a in found.axes
    ]
    rows += [
        f"  centre  score {c.score:.2f}  at ({c.x:z.0f}, {c.y:z.0f}), "
        + (f"{c.fold}-fold" if c.fold else "circular or more than 8-fold")
        for c in found.centers
    ]
    title = f"{printable(file)}  ({found.width} x {found.height})"
    return "\n".join([title, *(rows or ["  no symmetry found"])])
