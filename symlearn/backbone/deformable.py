"""A deformable convolution that stays equivariant."""

import torch
from einops import rearrange
from torch import nn

from ..groups import Group, centered_grid, permutation, sample, standard
from .layers import Fields


class DeformableConv(nn.Module):
    """A 3 x 3 group convolution whose nine taps each move by an offset that the input predicts.

    Output channel ``g`` works in its own frame: it reads the fibre permuted by ``g^-1``, and its
    taps and their offsets are moved by ``g``. So regular fields come out, and no map is rotated.
    """

    def __init__(self, group: Group, inputs: int, outputs: int):
        super().__init__()
        self.group = group
        self.per_tap = nn.Conv2d(inputs * len(group), 9 * outputs, 1, bias=False)
        self.offsets = nn.Conv2d(inputs * len(group), 9 * 2, 1, bias=False)
        nn.init.zeros_(self.offsets.weight)  # it starts as an ordinary group convolution

    def forward(self, fields: Fields) -> Fields:
        cells = centered_grid(fields.shape[3], fields.shape[4], fields)
        taps = centered_grid(3, 3, fields).view(9, 1, 1, 2)
        channels = []
        for g in self.group:
            seen = fields[:, :, permutation(self.group, g.inverse())].flatten(1, 2)
            offsets = rearrange(self.offsets(seen), "b (tap xy) h w -> b tap h w xy", xy=2)
            moved = ((taps + offsets)[..., None, :] * standard(g).to(fields)).sum(-1)
            # Weighting before sampling gives the same sum, with far fewer channels to sample.
            weighted = rearrange(self.per_tap(seen), "b (tap c) h w -> (b tap) c h w", tap=9)
            read = sample(weighted.to(fields), (cells + moved).flatten(0, 1))
            channels.append(read.unflatten(0, (-1, 9)).sum(dim=1))
        return torch.stack(channels, dim=2)
