"""The paper's reflectional and rotational matching (Eq. 17-23), with its misprints corrected.

Both ask one question: is the neighbourhood of x unchanged by the element g? If so,
``F(x + q) == rho(g) F(x + g^-1 q)`` for every offset q.
"""

import math
from collections.abc import Sequence

import torch
from jaxtyping import Float
from torch import Tensor, nn

from ..backbone import Fields
from ..groups import Element, Group, centered_grid, permutation, sample, standard


def normalize(fields: Tensor, dim: int, floor: float = 1e-12) -> Tensor:
    """Scale fibres to unit length, so that dot products are the cosines of Eq. 18.

    Fibres whose squared length is well below ``floor`` stay short, and so match nothing.
    """
    return fields * (fields.square().sum(dim, keepdim=True) + floor).rsqrt()


def disc(group: Group, radius: int) -> Float[Tensor, "offsets 2"]:
    """Offsets on rings of radius 0, 1, ... that the group maps onto each other.

    They stand in for the square of Eq. 20, which a turn by 45 degrees does not keep.
    """
    offsets = [torch.zeros(1, 2, dtype=torch.float64)]
    for ring in range(1, radius + 1):
        count = group.n * math.ceil(8 * ring / group.n)
        angles = torch.arange(count, dtype=torch.float64) * math.tau / count
        offsets.append(ring * torch.stack([angles.sin(), angles.cos()], dim=-1))
    return torch.cat(offsets)


def self_similarity(
    fields: Fields, group: Group, elements: Sequence[Element], radius: int
) -> Float[Tensor, "batch field element h w"]:
    """For each g, the mean cosine between ``F(x + q)`` and ``rho(g) F(x + g^-1 q)`` over a disc."""
    batch, _, _, height, width = fields.shape
    offsets = disc(group, radius)
    points = centered_grid(height, width, fields) + offsets.to(fields)[:, None, None]
    around = sample(
        normalize(fields, dim=2).flatten(1, 2), points.flatten(0, 1).expand(batch, -1, -1, -1)
    )
    around = around.reshape(*fields.shape[:3], len(offsets), height, width)
    around = normalize(around, dim=2, floor=1e-6)  # just off the edge, a sample is rounding error
    around = around.flatten(2, 3)  # each channel at each offset
    scores = []
    for g in elements:
        partners = torch.cdist(offsets @ standard(g), offsets).argmin(dim=1)
        order = torch.tensor(permutation(group, g))[:, None] * len(offsets) + partners
        moved = around.index_select(2, order.flatten().to(around.device))
        scores.append((around * moved).sum(dim=2) / len(offsets))
    return torch.stack(scores, dim=2)


def reflectional_matching(
    fields: Fields, group: Group, radius: int
) -> Float[Tensor, "batch field mirror h w"]:
    """Eq. 21 for each of the N mirrors ``r^n b``; radius 0 is Eq. 19.

    Channel n is 1 on an axis that lies ``n * 180 / N`` degrees anticlockwise from the vertical.
    Under g, the channel of the mirror m moves to that of ``g m g^-1``.
    As printed, Eq. 21 tests only the mirror b.
    """
    return self_similarity(fields, group, [group.r**n * group.b for n in range(group.n)], radius)


def rotational_matching(
    fields: Fields, group: Group, radius: int
) -> Float[Tensor, "batch field turn h w"]:
    """Eq. 23 for the turns ``r^1`` to ``r^(N/2)``; radius 0 is Eq. 22. Each channel is a scalar.

    As printed, Eq. 23 turns the offsets the wrong way.
    """
    return self_similarity(fields, group, [group.r**m for m in range(1, group.n // 2 + 1)], radius)


class ReflectionalMatching(nn.Module):
    """:func:`reflectional_matching` at several radii, as regular fields for the next layer.

    Channel h holds the score of the mirror ``h b h^-1``, so for an even N it has every other
    mirror, each four times: one for each orientational anchor.
    """

    def __init__(self, group: Group, radii: Sequence[int] = (0, 1, 2)):
        super().__init__()
        self.group, self.radii = group, radii

    def forward(self, fields: Fields) -> Fields:
        mirrors = [h * self.group.b * h.inverse() for h in self.group]
        distinct = list(dict.fromkeys(mirrors))
        scores = [self_similarity(fields, self.group, distinct, radius) for radius in self.radii]
        return torch.cat(scores, dim=1)[:, :, [distinct.index(m) for m in mirrors]]


class RotationalMatching(nn.Module):
    """:func:`rotational_matching` at several radii, as scalar fields."""

    def __init__(self, group: Group, radii: Sequence[int] = (0, 1, 2)):
        super().__init__()
        self.group, self.radii = group, radii

    def forward(self, fields: Fields) -> Float[Tensor, "batch channel h w"]:
        scores = [rotational_matching(fields, self.group, radius) for radius in self.radii]
        return torch.cat(scores, dim=1).flatten(1, 2)
