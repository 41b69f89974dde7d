"""Captioned tiles, put together with Pillow: many times as fast as a figure, for explorers."""

from collections.abc import Mapping, Sequence
from typing import Any

from PIL import Image, ImageDraw, ImageOps

from .figures import Showable, as_image
from .style import PALETTE

Tiles = Mapping[str, Showable]
TITLE, GAP = 22, 6


def sheet(*rows: Tiles, side: int = 190) -> Image.Image:
    """Rows of square tiles under their titles."""
    width, height = max(map(len, rows)) * (side + GAP), len(rows) * (side + TITLE + GAP)
    page = Image.new("RGB", (width, height), "white")
    draw = ImageDraw.Draw(page)
    for i, row in enumerate(rows):
        for j, (title, item) in enumerate(row.items()):
            left, top, image = j * (side + GAP), i * (side + TITLE + GAP), as_image(item)
            blocky = Image.Resampling.NEAREST if max(image.size) < 80 else Image.Resampling.BILINEAR
            page.paste(ImageOps.pad(image, (side, side), blocky, "white"), (left, top + TITLE))
            draw.text((left + side / 2, top + TITLE / 2), title, "black", anchor="mm", font_size=13)
    return page


def bar_tile(names: Sequence[Any], values: Sequence[float], side: int = 190) -> Image.Image:
    """Bars from 0 to 1, under a line at 1. Negative values show as 0."""
    tile = Image.new("RGB", (side, side), "white")
    draw, step, floor = ImageDraw.Draw(tile), (side - 12) / len(names), side - 16
    for y, text in ((6, "1"), (floor, "0")):
        draw.line([10, y, side, y], "lightgray")
        draw.text((0, y), text, "black", anchor="lm", font_size=11)
    for i, (name, value) in enumerate(zip(names, values, strict=True)):
        left, top = 12 + i * step, floor - (floor - 6) * min(max(value, 0), 1)
        draw.rectangle([left + 2, top, left + step - 2, floor], PALETTE[0])
        draw.text((left + step / 2, side - 7), str(name), "black", anchor="mm", font_size=11)
    return tile
