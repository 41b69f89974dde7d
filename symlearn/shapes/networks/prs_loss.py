"""PRS-Net's loss: how far a shape's images fall from it, and how alike the three answers are."""

from dataclasses import dataclass

import torch
from jaxtyping import Float, Int
from torch import Tensor

from .layers import take
from .prs_net import Planes, Quaternions

Points = Float[Tensor, "batch point 3"]
Images = Float[Tensor, "batch answer point 3"]
SAMPLES = 200
"""The points of each shape whose images are measured."""
REGULARITY = 0.1
"""The weight of the regulariser, beside distances that are means over the points."""


def reflect(points: Points, planes: Planes) -> Images:
    """``q - 2 (q . n + d) n`` for each point q, and each plane of unit normal n and offset d."""
    heights = planes[..., :3] @ points.mT + planes[..., 3:]
    return points[:, None] - 2 * heights[..., None] * planes[:, :, None, :3]


def rotate_by(points: Points, quaternions: Quaternions) -> Images:
    """``p q p^-1`` for each point q and each unit quaternion p, written with cross products."""
    w, v, q = quaternions[:, :, None, :1], quaternions[:, :, None, 1:], points[:, None]
    twice = 2 * torch.linalg.cross(v, q)
    return q + w * twice + torch.linalg.cross(v, twice)


@dataclass(frozen=True)
class ClosestPoints:
    """Samples of shapes, with each shape's ``closest_grid``.

    A grid is made once, and serves in every pose: ``poses`` have turned the points since.
    """

    points: Points
    grids: Int[Tensor, "batch cell"]
    poses: Float[Tensor, "batch 3 3"]

    def __call__(self, images: Images) -> Images:
        """The sample that is stored for the cell of each image."""
        side = round(self.grids.shape[1] ** (1 / 3))
        places = (images.detach() @ self.poses[:, None] + 0.5) * side
        x, y, z = places.long().clamp(0, side - 1).unbind(-1)
        index = self.grids.gather(1, ((x * side + y) * side + z).flatten(1))
        return take(self.points, index.long().view_as(x))


def symmetry_distance(images: Images, closest: ClosestPoints) -> Float[Tensor, "batch answer"]:
    """The mean distance from each answer's images to the shape. It needs no label."""
    return (images - closest(images)).norm(dim=-1).mean(dim=-1)


def regularizer(vectors: Float[Tensor, "batch 3 3"]) -> Float[Tensor, " batch"]:
    """``|M M^T - I|^2``, which is zero for three unit vectors at right angles."""
    return (vectors @ vectors.mT - torch.eye(3, device=vectors.device)).square().sum(dim=(1, 2))


def prs_losses(
    planes: Planes, quaternions: Quaternions, closest: ClosestPoints
) -> dict[str, Tensor]:
    """Each term of the loss, as a mean over the batch.

    The quaternions' vector parts are not normalised, so the regulariser also pulls each angle to
    a half turn. Otherwise they would all shrink to no turn at all, which suits every shape.
    """
    points = closest.points[:, :SAMPLES]
    alike = regularizer(planes[..., :3]) + regularizer(quaternions[..., 1:])
    return {
        "planes": symmetry_distance(reflect(points, planes), closest).sum(dim=1).mean(),
        "turns": symmetry_distance(rotate_by(points, quaternions), closest).sum(dim=1).mean(),
        "regularizer": REGULARITY * alike.mean(),
    }


def supervised_loss(planes: Planes, truth: Float[Tensor, "batch plane 4"]) -> Float[Tensor, ""]:
    """The mean distance from each true plane to the nearest answer. NaN planes are padding."""
    both = torch.cat([planes, -planes], dim=1)
    gaps = (truth.nan_to_num()[:, :, None] - both[:, None]).norm(dim=-1).amin(dim=-1)
    known = truth[..., 0].isfinite()
    return ((gaps * known).sum(dim=1) / known.sum(dim=1).clamp(min=1)).mean()
