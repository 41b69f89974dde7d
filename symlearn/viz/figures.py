"""Still figures for the notebooks. Each function returns its figure, for a notebook to show."""

import math
from collections.abc import Callable, Mapping, Sequence

import matplotlib.pyplot as plt
import seaborn as sns
import torch
from jaxtyping import Float
from matplotlib.figure import Figure
from PIL import Image
from torch import Tensor

from ..data import read_picture, to_image
from ..data.pictures import Source
from ..groups import centered_grid, rotate
from ..symmetries import Symmetries

Layer = Callable[[Float[Tensor, "1 1 h w"]], Float[Tensor, "1 1 h w"]]


def turned(photo: Source, degrees: float) -> Image.Image:
    """A photo turned anticlockwise, and cut to the largest square that it fills at every angle."""
    image = to_image(read_picture(photo, long_side=800).pixels)
    half = int(min(image.size) / math.sqrt(8))
    x, y = image.width // 2, image.height // 2
    rotated = image.rotate(degrees, Image.Resampling.BICUBIC, center=(x, y))
    return rotated.crop((x - half, y - half, x + half, y + half))


def gallery(results: Mapping[str, Symmetries], columns: int = 4) -> Figure:
    """Results drawn on their pictures, under their titles."""
    columns = min(columns, len(results))
    rows = math.ceil(len(results) / columns)
    figure, panels = plt.subplots(
        rows, columns, figsize=(9, 2.5 * rows), layout="constrained", squeeze=False
    )
    for panel in panels.flat:
        panel.set_axis_off()
    for panel, (title, found) in zip(panels.flat, results.items(), strict=False):
        panel.imshow(found.draw())
        panel.set_title(title, parse_math=False)
    plt.close(figure)
    return figure


@torch.no_grad()
def stabilized(
    layers: Mapping[str, Layer],
    image: Float[Tensor, "1 1 h w"],
    degrees: Sequence[float] = (0, 45, 90, 135),
) -> Figure:
    """Turn an image, apply each layer, and turn the output back. Equivariant ones stand still."""
    figure, panels = plt.subplots(
        1 + len(layers),
        len(degrees),
        figsize=(8, 2.1 * (1 + len(layers))),
        layout="constrained",
        squeeze=False,
    )
    height, width = image.shape[-2:]
    inside = centered_grid(height, width, image).norm(dim=-1) < 0.46 * min(height, width)
    colors = sns.color_palette("mako", as_cmap=True)
    for column, angle in zip(panels.T, degrees, strict=True):
        moved = rotate(image, math.radians(angle))
        column[0].imshow(moved[0, 0].where(inside, math.nan).numpy(), cmap="gray")
        column[0].set_title(f"turned by {angle}°")
        for panel, layer in zip(column[1:], layers.values(), strict=True):
            back = rotate(layer(moved), -math.radians(angle))[0, 0].where(inside, math.nan)
            brightest = float(layer(image)[0, 0][inside].quantile(0.99))
            panel.imshow(back.numpy(), cmap=colors, vmin=0, vmax=brightest)
    for panel, name in zip(
        panels[:, 0], ["input", *(f"{n},\nturned back" for n in layers)], strict=True
    ):
        panel.set_ylabel(name, parse_math=False)
    plt.setp(panels, xticks=[], yticks=[], frame_on=False)
    plt.close(figure)
    return figure
