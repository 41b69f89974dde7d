"""Draw an explorer for every setting of its main controls, for the web edition to show.

This runs in a notebook's kernel, after its last cell. A recording is a zip file. It holds the
pictures, each once, and ``explorers.json``, which gives for each cell's explorer:

- ``controls``: the name, the labels and the first position of each main control;
- ``fixed``: the names of the others;
- ``frames``: the caption and pictures of each setting, with the last control changing fastest.
"""

import hashlib
import io
import itertools
import json
import zipfile
from pathlib import Path
from typing import Any

import ipywidgets as widgets
from PIL import Image

from symlearn.viz import Explorer

QUALITY = 72
Setting = tuple[str, Any]
"""One value of a control, under its label."""


def record(cells: dict[str, tuple[str, dict[str, int]]], path: str) -> None:
    """Write the recording of a notebook.

    Args:
        cells: For each cell's id, the id of its explorer's widget and its main controls. Each of
            those has a stride: 1 records all of its values, and 3 every third.
        path: The zip file.
    """
    pictures: dict[str, bytes] = {}
    explorers = {}
    for cell, (widget_id, strides) in cells.items():
        explorer = widgets.widget_serialization["from_json"](f"IPY_MODEL_{widget_id}", None)
        explorers[cell] = recording_of(explorer, strides, pictures)
    with zipfile.ZipFile(Path(path), "w") as archive:
        # A bare ZipInfo has a fixed date, so that the same pictures give the same file.
        archive.writestr(zipfile.ZipInfo("explorers.json"), json.dumps(explorers))
        for name, contents in pictures.items():
            archive.writestr(zipfile.ZipInfo(name), contents)


def recording_of(
    explorer: Explorer, strides: dict[str, int], pictures: dict[str, bytes]
) -> dict[str, Any]:
    """One explorer's entry in ``explorers.json``. Its pictures are added to ``pictures``."""
    first_values = {name: control.value for name, control in explorer.controls.items()}
    controls, value_lists = [], []
    for name, stride in strides.items():
        control = explorer.controls[name]
        settings, first = settings_of(control)
        labels, values = zip(*settings[first % stride :: stride], strict=True)
        controls.append({"name": control.description, "labels": labels, "first": first // stride})
        value_lists.append(values)

    frames = []
    for values in itertools.product(*value_lists):
        drawn, caption = explorer.draw(**first_values | dict(zip(strides, values, strict=True)))
        images = [drawn] if isinstance(drawn, Image.Image) else drawn
        frames.append({"caption": caption, "pictures": [_keep(each, pictures) for each in images]})
    fixed = [each.description for name, each in explorer.controls.items() if name not in strides]
    return {"controls": controls, "fixed": fixed, "frames": frames}


def settings_of(control: widgets.Widget) -> tuple[list[Setting], int]:
    """All the settings of a control, and the place among them of the one that it has now."""
    if isinstance(control, widgets.Checkbox):
        return [("no", False), ("yes", True)], int(control.value)
    if isinstance(control, widgets.SelectionSlider):
        return list(control.options), control.index
    count = round((control.max - control.min) / control.step) + 1
    values = [round(control.min + i * control.step, 6) for i in range(count)]
    place = round((control.value - control.min) / control.step)
    values[place] = control.value  # which may lie between two steps
    return [(f"{value:g}", value) for value in values], place


def _keep(image: Image.Image, pictures: dict[str, bytes]) -> dict[str, Any]:
    """Add an image to the pictures, unless it is there, and return its name and size."""
    name = hashlib.sha256(image.tobytes()).hexdigest()[:12] + ".webp"
    if name not in pictures:
        buffer = io.BytesIO()
        image.save(buffer, "WEBP", quality=QUALITY)
        pictures[name] = buffer.getvalue()
    return {"name": name, "width": image.width, "height": image.height}
