"""Read a mesh or a point cloud from a file, a trimesh object or an array."""

import io
import os
import re
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from torch import Tensor

from ...data.files import visible_files
from ...data.samples import FOLDER
from ..motions import Array
from .shape import Shape

SUFFIXES = (".obj", ".ply", ".stl", ".off", ".glb", ".xyz")
MAX_BYTES, MAX_ELEMENTS, MIN_POINTS = 300_000_000, 5_000_000, 4
Source = str | os.PathLike[str] | Shape | trimesh.Geometry | Array | Tensor


class ShapeError(ValueError):
    """A shape or a view that cannot be used. The message gives the cause, and the file if any."""


def shape_files(folder: Path) -> list[Path]:
    """The meshes and clouds in a folder and its subfolders, by suffix, without hidden ones."""
    return visible_files(folder, *SUFFIXES)


def sample_shapes() -> dict[str, Path]:
    """The path of each sample shape that comes with the package, by name. All are generated."""
    return {path.stem: path for path in shape_files(FOLDER)}


def read_shape(source: Source) -> Shape:
    """Read a file, a trimesh mesh, cloud or scene, or an array with a point in each row.

    The parts of a scene are put in their places and joined. Columns after x, y and z are ignored.
    No other file is opened, not even a texture. What cannot be used raises :class:`ShapeError`.
    """
    if isinstance(source, Tensor):
        source = source.detach().cpu().double().numpy()
    if isinstance(source, np.ndarray | list):
        return _checked(_cloud(np.asarray(source)))
    if isinstance(source, Shape):
        return _checked(source)
    if isinstance(source, trimesh.Geometry):
        return _checked(_from_scene(trimesh.Scene(source)))
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"expected a path, a mesh or an array, not {type(source).__name__}")
    try:
        return _checked(_from_file(Path(source)))
    except (ShapeError, OSError) as error:
        cause = getattr(error, "strerror", None) or error
        raise ShapeError(f"{os.fspath(source)}: {cause}") from error
    except Exception as error:  # parsers raise errors of every kind on a damaged file
        raise ShapeError(f"{os.fspath(source)}: damaged or cut short ({error})") from error


def _from_file(path: Path) -> Shape:
    size, suffix = path.stat().st_size, path.suffix.lower()
    if suffix not in SUFFIXES:
        raise ShapeError(f"not one of {', '.join(SUFFIXES)}")
    if not 0 < size <= MAX_BYTES:
        raise ShapeError(f"above the limit of {MAX_BYTES // 10**6} MB" if size else "empty")
    if suffix in (".ply", ".stl", ".glb"):
        contents = path.read_bytes()
    else:
        text = path.read_text("utf-8-sig", "replace")  # only names and comments are not ASCII
        if "\0" in text:
            raise ShapeError("not plain text: save it as UTF-8")
        if suffix == ".xyz":
            return _cloud(_table(text))
        contents = text.encode()
    _check_whole(contents)
    options: dict[str, Any] = {"process": False, "skip_materials": True, "fix_texture": False}
    return _from_scene(trimesh.load_scene(io.BytesIO(contents), suffix[1:], **options))


def _check_whole(contents: bytes) -> None:
    """Refuse a text OFF or PLY with fewer lines than it announces, which trimesh would half read."""
    head = re.sub(rb"#.*", b"", contents[:20_000])
    if counts := re.match(rb"\s*C?N?OFF\s*(\d+)\s+(\d+)", head):
        wanted = int(counts[1]) + int(counts[2]) + 1 + (b"\n" in counts[0].strip())
    elif header := re.match(rb"(?s)ply\s+format ascii.*?end_header", head):
        elements = re.findall(rb"(?m)^element \w+ (\d+)", header[0])
        wanted = sum(map(int, elements)) + len(header[0].splitlines())
    else:
        return
    if contents.rstrip().count(b"\n") + 1 < wanted:
        raise ShapeError("cut short: it has fewer lines than its header announces")


def _table(text: str) -> Array:
    """The numbers of an XYZ file, from the first line that starts with three of them."""
    number = r"[-+]?(?:[\d.][\d.,e+-]*|nan|inf)"
    first = re.search(rf"^[ \t]*{number}[ \t;,]+{number}[ \t;,]+{number}.*", text, re.M | re.I)
    if not first:
        raise ShapeError("no line starts with three numbers")
    rows = text[first.start() :]
    if "," in rows and (line := re.search(r"^(?=.*\d,\d).*\d[ \t;]+[-\d].*", rows, re.M)):
        raise ShapeError(f"{line[0][:60]!r} has decimal commas: save it with decimal points")
    rows = rows.replace(",", " ").replace(";", " ")
    return np.loadtxt(io.StringIO(rows), usecols=(0, 1, 2), ndmin=2)


def _cloud(array: Array) -> Shape:
    if array.ndim != 2 or not 3 <= array.shape[1] <= 12 or array.dtype.kind not in "uif":
        raise ShapeError(
            f"expected numbers of shape (points, 3), not {array.dtype} of shape {array.shape}"
        )
    return Shape(array[:, :3])


def _from_scene(scene: trimesh.Scene) -> Shape:
    """The meshes of a scene or, if it has none, its clouds."""
    nodes = [scene.graph[node] for node in scene.graph.nodes_geometry]
    parts = [(scene.geometry[name], place) for place, name in nodes]
    meshes = [(g, place) for g, place in parts if len(getattr(g, "faces", ()))]
    _check_count(sum(max(len(g.vertices), len(getattr(g, "faces", ()))) for g, _ in parts))
    if meshes:
        return Shape.join([Shape(g.vertices, g.faces).moved(place) for g, place in meshes])
    if not parts:
        raise ShapeError("it holds no points or faces: it is empty, damaged or cut short")
    return Shape.join([Shape(g.vertices).moved(place) for g, place in parts])


def _check_count(count: int) -> None:
    if count > MAX_ELEMENTS:
        raise ShapeError(f"{count:,} points or faces is above the limit of {MAX_ELEMENTS:,}")


def _checked(shape: Shape) -> Shape:
    _check_count(max(len(shape.vertices), len(shape.faces)))
    shape = Shape(np.asarray(shape.vertices, float), np.asarray(shape.faces))
    if not np.isfinite(shape.vertices).all():
        raise ShapeError("some coordinates are NaN or infinite")
    if len(shape.faces):
        if shape.faces.min() < 0 or shape.faces.max() >= len(shape.vertices):
            raise ShapeError("a face names a vertex that does not exist")
        if not shape.face_vectors().any():
            raise ShapeError("its faces have no area")
    elif len(shape.sample(1000)[0] if len(shape.vertices) else ()) < MIN_POINTS:
        raise ShapeError(f"a cloud needs at least {MIN_POINTS} different points")
    return shape
