"""PointNet (Qi et al., 2017): a shared MLP, then a maximum over the points."""

import torch
from jaxtyping import Float
from torch import Tensor, nn

from .layers import mlp

Cloud = Float[Tensor, "batch point 3"]


class TNet(nn.Module):
    """A small PointNet that predicts a matrix, and multiplies every point by it.

    It starts as the identity. It may learn to undo a pose, but nothing makes it do so exactly.
    """

    def __init__(self, channels: int = 3, width: int = 32):
        super().__init__()
        self.shared, self.hidden = mlp(channels, width, 2 * width), mlp(2 * width, width)
        self.change = nn.Linear(width, channels**2)
        for parameter in self.change.parameters():
            nn.init.zeros_(parameter)

    def forward(self, x: Float[Tensor, "batch point c"]) -> Float[Tensor, "batch point c"]:
        change = self.change(self.hidden(self.shared(x).amax(dim=1)))
        return x + x @ change.unflatten(1, (x.shape[-1], -1))


class PointNet(nn.Module):
    """Class scores of a cloud, which are permutation invariant: ``head(max(shared(x)))``.

    With ``segment``, it gives scores for each point, which are permutation equivariant.

    >>> PointNet(classes=5, segment=True)(torch.randn(2, 100, 3)).shape
    torch.Size([2, 100, 5])
    """

    def __init__(self, classes: int, segment: bool = False, t_net: bool = True, width: int = 32):
        super().__init__()
        self.segment = segment
        self.local = nn.Sequential(*[TNet(3, width)] * t_net, mlp(3, width, width))
        self.shared = mlp(width, 2 * width, 4 * width)
        self.head = mlp((4 + segment) * width, 2 * width, classes, last=False)

    def forward(self, cloud: Cloud) -> Float[Tensor, "batch *point classes"]:
        local = self.local(cloud)
        summary = self.shared(local).amax(dim=1)
        if not self.segment:
            return self.head(summary)
        return self.head(torch.cat([local, summary[:, None].expand(-1, cloud.shape[1], -1)], -1))
