"""PointNet++ (Qi et al., 2017): PointNets on neighbourhoods, from fine to coarse and back."""

from collections.abc import Sequence

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from .layers import mlp, take
from .pointnet import Cloud

Features = Float[Tensor, "batch point channel"]


@torch.no_grad()
def farthest_points(cloud: Cloud, count: int) -> Int[Tensor, "batch count"]:
    """Choose, again and again, the point that is farthest from those already chosen.

    The first is the farthest from the mean. A random start would depend on the points' order.

    >>> farthest_points(torch.tensor([[[0.0, 0, 0], [1, 0, 0], [4, 0, 0], [9, 0, 0]]]), 3)
    tensor([[3, 0, 2]])
    """
    columns = cloud.mT.contiguous()

    def squares(to: Tensor) -> Tensor:
        return (columns - to).square_().sum(dim=1)

    chosen = [squares(columns.mean(dim=2, keepdim=True)).argmax(dim=1)]
    gaps = torch.full_like(cloud[..., 0], torch.inf)
    for _ in range(count - 1):
        gaps = gaps.minimum(squares(columns.gather(2, chosen[-1].view(-1, 1, 1).expand(-1, 3, 1))))
        chosen.append(gaps.argmax(dim=1))
    return torch.stack(chosen, dim=1)


@torch.no_grad()
def neighbours(centers: Cloud, cloud: Cloud, count: int) -> Int[Tensor, "batch center count"]:
    """For each centre, its nearest points of the cloud."""
    squares = torch.baddbmm(cloud.square().sum(dim=2)[:, None], centers, cloud.mT, alpha=-2)
    return squares.topk(min(count, cloud.shape[1]), largest=False, sorted=False).indices


def interpolate(features: Features, coarse: Cloud, fine: Cloud) -> Features:
    """Features of coarse points at fine ones: from the 3 nearest, by inverse square distance."""
    near = neighbours(fine, coarse, 3)
    weights = 1 / ((take(coarse, near) - fine[:, :, None]).square().sum(dim=-1) + 1e-8)
    spread = fine.new_zeros(*fine.shape[:2], coarse.shape[1]).scatter_(2, near, weights)
    return spread @ features / weights.sum(dim=2, keepdim=True)


class SetAbstraction(nn.Module):
    """Keep one point in four, group each with its neighbours, and run a PointNet on each group."""

    def __init__(self, before: int, after: int, group: int):
        super().__init__()
        self.group = group
        self.features, self.offsets = nn.Linear(before, after // 2), nn.Linear(3, after // 2)
        self.shared = nn.Sequential(nn.ReLU(), mlp(after // 2, after, last=False))

    def forward(self, cloud: Cloud, features: Features) -> tuple[Cloud, Features]:
        centers = take(cloud, farthest_points(cloud, max(1, cloud.shape[1] // 4)))
        near = neighbours(centers, cloud, self.group)
        # The first layer is linear, so it can come before the grouping, where points are fewer.
        first = take(self.features(features) + self.offsets(cloud), near)
        grouped = self.shared(first - self.offsets(centers)[:, :, None])
        return centers, grouped.max(dim=2).values.relu()


class PointNet2(nn.Module):
    """Features for each point, which are permutation equivariant, and an invariant summary.

    The cloud's first three channels are positions; any others, such as normals, go along.
    """

    def __init__(self, channels: int, widths: Sequence[int] = (64, 128, 256), group: int = 16):
        super().__init__()
        sizes = [channels, *widths]
        outputs = [widths[0], *widths]
        self.down = nn.ModuleList(
            SetAbstraction(sizes[i] + 3 * (i > 0), sizes[i + 1], group) for i in range(len(widths))
        )
        self.whole = mlp(widths[-1] + 3, widths[-1])
        self.summary = nn.Sequential(nn.LayerNorm(widths[-1]), mlp(widths[-1], widths[-1]))
        self.up = nn.ModuleList(
            mlp(outputs[min(i + 1, len(widths))] + sizes[i] + 3 * (i > 0), outputs[i])
            for i in range(len(sizes))
        )

    def forward(self, cloud: Features) -> tuple[Features, Float[Tensor, "batch channel"]]:
        levels = [(cloud[..., :3], cloud)]
        for layer in self.down:
            centers, features = layer(*levels[-1])
            levels.append((centers, torch.cat([centers, features], dim=-1)))
        summary = self.summary(self.whole(levels[-1][1]).amax(dim=1))
        coarse, carried = cloud.new_zeros(len(cloud), 1, 3), summary[:, None]
        for layer, (fine, features) in zip(reversed(self.up), reversed(levels), strict=True):
            carried = layer(torch.cat([interpolate(carried, coarse, fine), features], dim=-1))
            coarse = fine
        return carried, summary
