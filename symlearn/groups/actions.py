"""How an element moves points, axes, images and feature fields.

Everything turns about the centre of the picture, and a field follows
``(g F)(x) = rho(g) F(g^-1 x)``.
"""

from dataclasses import replace

import torch
import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor

from ..symmetries import Axis, Symmetries
from .elements import Element, Group
from .representations import Representation, regular, rotation_matrix, standard

Size = tuple[int, int]


def centered_grid(height: int, width: int, like: Tensor) -> Float[Tensor, "h w 2"]:
    """The (x, y) of every pixel, measured from the centre, with the dtype and device of `like`."""
    y = torch.arange(height).to(like) - (height - 1) / 2
    x = torch.arange(width).to(like) - (width - 1) / 2
    return torch.stack(torch.meshgrid(x, y, indexing="xy"), dim=-1)


def sample(
    images: Float[Tensor, "batch channel h w"], points: Float[Tensor, "batch rows columns 2"]
) -> Float[Tensor, "batch channel rows columns"]:
    """Read images bilinearly at points measured from their centre. Outside, they are zero."""
    half = points.new_tensor([images.shape[-1], images.shape[-2]]) / 2
    return F.grid_sample(images, points / half, align_corners=False)


def rotate(image: Float[Tensor, "... h w"], angle: float) -> Float[Tensor, "... h w"]:
    """Turn an image anticlockwise by any angle in radians, keeping its size."""
    height, width = image.shape[-2:]
    sources = centered_grid(height, width, image) @ rotation_matrix(image.new_tensor(angle))
    return sample(image.reshape(1, -1, height, width), sources[None]).reshape(image.shape)


def act_on_image(g: Element, image: Float[Tensor, "... h w"]) -> Float[Tensor, "... h2 w2"]:
    """Move the pixels and leave their values alone.

    Quarter turns and flips are exact, and may swap height and width. Other turns interpolate,
    keep the size and lose the corners.

    >>> act_on_image(Element(4, 1), torch.tensor([[1, 2], [3, 4]])).tolist()
    [[2, 4], [1, 3]]
    """
    if g.flip:
        image = image.flip(-1)
    if g.keeps_grid:
        return image.rot90(4 * g.turns // g.n, dims=(-2, -1))
    return rotate(image, g.angle)


def act_on_field(
    g: Element, field: Float[Tensor, "... fibre h w"], rho: Representation | None = None
) -> Float[Tensor, "... fibre h2 w2"]:
    """Move the pixels, and transform each fibre by ``rho``: by default, as a regular field."""
    if rho is None:
        size = field.shape[-3]
        if size not in (g.n, 2 * g.n):
            raise ValueError(f"a regular field has {g.n} or {2 * g.n} channels here, not {size}")
        rho = regular(Group(g.n, flips=size > g.n))
    return torch.einsum("ij,...jhw->...ihw", rho(g).to(field), act_on_image(g, field))


def turned_size(g: Element, size: Size) -> Size:
    """The (width, height) that :func:`act_on_image` gives a picture of this (width, height)."""
    sideways = g.keeps_grid and 4 * g.turns // g.n % 2
    return size[::-1] if sideways else size


def act_on_points(
    g: Element, points: Float[Tensor, "... 2"], size: Size = (1, 1)
) -> Float[Tensor, "... 2"]:
    """Move (x, y) with a picture of this (width, height); with no size, about the origin."""
    before, after = (points.new_tensor([size, turned_size(g, size)]).double() - 1) / 2
    return (points.double() - before) @ standard(g).T.to(points.device) + after


def act_on_axis(g: Element, axis: Axis, size: Size = (1, 1)) -> Axis:
    """Move an axis with a picture of this (width, height)."""
    ends = torch.tensor(axis.ends, dtype=torch.float64)
    x1, y1, x2, y2 = act_on_points(g, ends, size).flatten().tolist()
    return Axis(x1, y1, x2, y2, axis.score)


def act_on_symmetries(g: Element, found: Symmetries) -> Symmetries:
    """What an equivariant detector must find after ``g`` has moved the picture."""
    size = (found.width, found.height)
    centers = []
    for center in found.centers:
        point = torch.tensor([center.x, center.y], dtype=torch.float64)
        x, y = act_on_points(g, point, size).tolist()
        centers.append(replace(center, x=x, y=y))
    axes = [act_on_axis(g, axis, size) for axis in found.axes]
    return Symmetries(*turned_size(g, size), axes, centers)
