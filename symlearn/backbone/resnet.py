"""The equivariant ResNet that turns a picture into regular fields."""

from collections.abc import Sequence
from itertools import pairwise

import torch.nn.functional as F
from jaxtyping import Float
from torch import Tensor, nn

from ..groups import Group
from .layers import Fields, check_size, conv_norm


class Block(nn.Module):
    """A residual block. ReLU is safe on regular fields, as it commutes with permutations."""

    def __init__(self, group: Group, inputs: int, outputs: int):
        super().__init__()
        self.first = conv_norm(group, inputs, outputs, 3)
        self.second = conv_norm(group, outputs, outputs, 3)
        self.skip = nn.Identity() if inputs == outputs else conv_norm(group, inputs, outputs, 1)

    def forward(self, x: Float[Tensor, "batch in h w"]) -> Float[Tensor, "batch out h w"]:
        return F.relu(self.skip(x) + self.second(F.relu(self.first(x))))


class ResNet(nn.Module):
    """A ResNet from a colour picture to regular fields, with one cell for every 4 pixels.

    Stage ``i`` has ``blocks[i]`` blocks of ``fields[i]`` fields. With ``shrink``, each stage after
    the first works at half the size of the one before. A decoder then adds the stages up, deepest
    first, and returns ``fields[0]`` fields. The paper's ResNet-34 is
    ``ResNet(dihedral(8), (4, 8, 16, 32), (3, 4, 6, 3), shrink=False)``.

    Height and width must be multiples of ``multiple``.

    >>> import torch
    >>> from symlearn.groups import dihedral
    >>> ResNet(dihedral(4), fields=(2, 4), blocks=(1, 1))(torch.randn(1, 3, 16, 24)).shape
    torch.Size([1, 2, 8, 4, 6])
    """

    stride = 4

    def __init__(
        self, group: Group, fields: Sequence[int], blocks: Sequence[int], shrink: bool = True
    ):
        super().__init__()
        self.group, self.shrink = group, shrink
        self.multiple = self.stride * (2 ** (len(fields) - 1) if shrink else 1)
        self.stem = conv_norm(group, 3, fields[0], 6, lift=True)
        self.stages = nn.ModuleList(
            nn.Sequential(*(Block(group, width if i else before, width) for i in range(depth)))
            for before, width, depth in zip([fields[0], *fields[:-1]], fields, blocks, strict=True)
        )
        self.narrow = nn.ModuleList(conv_norm(group, deep, up, 1) for up, deep in pairwise(fields))

    def forward(self, picture: Float[Tensor, "batch 3 height width"]) -> Fields:
        check_size(picture, self.multiple)
        x = F.relu(self.stem(picture))
        levels = []
        for i, stage in enumerate(self.stages):
            x = stage(F.avg_pool2d(x, 2) if self.shrink or i == 0 else x)
            levels.append(x)
        for level, narrow in zip(levels[-2::-1], reversed(self.narrow), strict=True):
            x = level + F.interpolate(narrow(x), level.shape[-2:], mode="bilinear")
        return x.unflatten(1, (-1, len(self.group)))
