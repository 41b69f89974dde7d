"""What the point networks are made of."""

from itertools import pairwise

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn


def mlp(*widths: int, last: bool = True) -> nn.Sequential:
    """Linear layers with a ReLU after each, or after each but the last.

    It acts on the last dimension, so on (batch, point, channel) it is PointNet's shared MLP:
    every point goes through the same weights, and the result is permutation equivariant.
    """
    layers: list[nn.Module] = []
    for before, after in pairwise(widths):
        linear = nn.Linear(before, after)
        nn.init.kaiming_normal_(linear.weight, nonlinearity="relu")
        layers += [linear, nn.ReLU(inplace=True)]
    return nn.Sequential(*(layers if last else layers[:-1]))


def take(
    values: Float[Tensor, "batch point channel"], index: Int[Tensor, "batch ..."]
) -> Float[Tensor, "batch ... channel"]:
    """The values of chosen points, for each cloud of a batch."""
    starts = torch.arange(len(values), device=index.device) * values.shape[1]
    rows = (index.flatten(1) + starts[:, None]).flatten()
    return values.flatten(0, 1).index_select(0, rows).unflatten(0, index.shape)
