"""Widgets for the notebooks. Each keeps one image and changes its contents, so nothing flickers."""

from collections.abc import Mapping
from functools import cache

import ipywidgets as widgets

from ..data import sample_photos
from ..data.pictures import Source
from ..detector import detect
from .figures import turned
from .overlay import jpeg_bytes


def dial(photos: Mapping[str, Source] | None = None) -> widgets.VBox:
    """Choose a photo, turn it, and see what the detector finds in it at that angle."""
    photos = dict(photos or sample_photos())
    choice = widgets.Dropdown(options=list(photos), description="photo")
    angle = widgets.IntSlider(
        min=-180, max=180, step=5, description="degrees", continuous_update=False
    )
    view = widgets.Image(format="jpeg", width=380)
    caption = widgets.Label()

    @cache
    def look(name: str, degrees: int) -> tuple[bytes, str]:
        found = detect(turned(photos[name], degrees))
        return jpeg_bytes(found.draw()), f"axes: {len(found.axes)}, centres: {len(found.centers)}"

    def update(_: object = None) -> None:
        try:
            view.value, caption.value = look(choice.value, angle.value)
        except ValueError as error:  # raised in a callback, it would go unseen
            view.value, caption.value = b"", str(error)

    choice.observe(update, "value")
    angle.observe(update, "value")
    update()
    return widgets.VBox([choice, angle, view, caption])
