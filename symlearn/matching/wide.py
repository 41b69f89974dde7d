"""Wide reflectional matching: Eq. 21 at any angle, and with a long reach.

For each angle, look at the features in the frame in which an axis of that angle is vertical.
There every candidate axis is a column, and its mirror is plain ``b``.
"""

import math
from collections.abc import Sequence

import torch
from einops import rearrange
from jaxtyping import Float
from torch import Tensor

from ..backbone import Fields
from ..groups import Group, centered_grid, permutation, rotation_matrix, sample, steering
from .local import normalize

Angles = Float[Tensor, "batch angle"]
Frames = Float[Tensor, "batch angle rows columns 2"]


def frame_points(angles: Angles, size: Sequence[int], steps: tuple[int, int] = (1, 1)) -> Frames:
    """For each angle, a turned square grid over a map of this size, measured from its centre.

    ``steps`` is the distance between columns and between rows, in cells.
    """
    side = 2 * math.ceil(math.hypot(*size) / 2)
    grid = centered_grid(side // steps[1], side // steps[0], angles) * angles.new_tensor(steps)
    turns = rotation_matrix(angles)[:, :, None, None]
    return (turns * grid[..., None, :]).sum(dim=-1)  # autocast would round a matrix product


def in_frames(
    maps: Float[Tensor, "batch channel h w"], points: Frames
) -> Float[Tensor, "batch angle channel rows columns"]:
    """Resample maps into each frame."""
    seen = sample(maps, points.flatten(1, 2))
    return rearrange(seen, "b c (a r) x -> b a c r x", a=points.shape[1])


def wide_matching(
    fields: Fields,
    group: Group,
    angles: Angles,
    distances: Sequence[int],
    row_step: int = 1,
    floor: float = 1e-12,
) -> Float[Tensor, "batch angle field distance rows columns"]:
    """The cosine between the fibre ``d`` cells left of a column and the mirrored one on its right.

    Angles are anticlockwise from the vertical. The output lies on the grids of
    :func:`frame_points`. Turning the picture moves each map, unchanged, to another angle;
    a flip or a half turn also mirrors the map.
    """
    points = frame_points(angles, fields.shape[-2:], steps=(1, row_step))
    seen = in_frames(fields.flatten(1, 2), points).unflatten(2, fields.shape[1:3])
    steered = steering(group, -angles)[:, :, None] @ seen.flatten(-2)
    left = normalize(steered.view(seen.shape), dim=3, floor=floor)
    right = left[:, :, :, permutation(group, group.b)]

    # One matrix product per row compares every fibre with every mirrored one.
    pairs = torch.einsum("bafgrx,bafgry->bafrxy", left, right)
    side = pairs.shape[-1]
    column = torch.arange(side, device=pairs.device)
    distance = torch.tensor(distances, device=pairs.device)[:, None]
    inside = (column >= distance) & (column + distance < side)
    index = ((column - distance) * side + column + distance) * inside
    scores = pairs.flatten(-2).gather(-1, index.flatten().expand(*pairs.shape[:-2], -1))
    return (scores.unflatten(-1, index.shape) * inside).transpose(3, 4)
