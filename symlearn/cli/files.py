"""What both detecting commands do with files: find the inputs, and report on each."""

import glob
import json
import os
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..data.files import OnFault
from ..drawing import jpeg_bytes
from ..runs.files import write_whole
from .text import complain

OVERLAY_SUFFIX = ".symmetries.jpg"
LONGEST_STEM = 200
"""In bytes. With the suffix, it stays under the 255 that file systems allow."""


def find_files(
    paths: list[Path], files_in: Callable[[Path, OnFault], list[Path]], kind: str
) -> tuple[list[Path], bool]:
    """The files named or found in folders, without overlays; and whether any folder had a fault."""
    files: list[Path] = []
    failed = False
    for path in (match for given in paths for match in expanded(given)):
        if not os.path.isdir(path):  # whatever is wrong with it will show when it is read
            files.append(path)
            continue
        faults: list[str] = []
        inside = files_in(path, faults.append)
        inputs = [file for file in inside if not file.name.endswith(OVERLAY_SUFFIX)]
        if not inputs and not faults:
            faults.append(f"{path}: no {kind} in this folder")
        for fault in faults:
            complain(fault)
            failed = True
        files += inputs
    return files, failed


def expanded(path: Path) -> list[Path]:
    """The paths that a name with ``*`` or ``?`` stands for. Windows' shells leave that to us."""
    if os.path.lexists(path):
        return [path]
    pattern = str(path).replace("[", "[[]")  # brackets are common in names, and are no wildcards
    return [Path(match) for match in sorted(glob.glob(pattern))] or [path]


def overlay_paths(files: list[Path], folder: Path | None) -> dict[Path, Path]:
    """Make the folder, and give each overlay a name that no input or other has, ignoring case."""
    if folder is None:
        return {}
    folder.mkdir(parents=True, exist_ok=True)
    link_targets = [Path(os.path.realpath(file)) for file in files]
    taken = {file.name.casefold() for file in files + link_targets}
    repeats: Counter[str] = Counter()
    paths = {}
    for file in dict.fromkeys(files):
        stem = file.stem.encode(errors="replace")[:LONGEST_STEM].decode(errors="ignore")
        name = stem + OVERLAY_SUFFIX
        while name.casefold() in taken:
            repeats[stem] += 1
            name = f"{stem}-{repeats[stem] + 1}{OVERLAY_SUFFIX}"
        taken.add(name.casefold())
        paths[file] = folder / name
    return paths


def report(file: Path, found: Any, table: str | None, overlay: Path | None) -> None:
    """Print a result's table, or else its JSON line, and draw it if there is a place for that."""
    tqdm.write(table or json.dumps({"file": str(file), **found.to_dict()}))
    sys.stdout.flush()
    if overlay:
        write_whole(overlay, jpeg_bytes(found.draw()))
