"""Make a trained detector fast: an equivariant layer is, in the end, an ordinary convolution."""

from itertools import pairwise

import torch
from torch import nn

from ..backbone import SteerableConv
from .network import Detector


@torch.no_grad()
def export(detector: Detector) -> Detector:
    """Replace, in place, each convolution and its normalisation by one plain convolution.

    The detector gives the same answers, but can no longer be trained or saved.
    """
    for module in list(detector.eval().modules()):
        for (first, conv), (second, norm) in list(pairwise(module.named_children())):
            if isinstance(conv, SteerableConv | nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                module.add_module(first, _fuse(conv, norm))
                module.add_module(second, nn.Identity())
    detector.exported = True
    return detector.eval().requires_grad_(False)


def _fuse(conv: SteerableConv | nn.Conv2d, norm: nn.BatchNorm2d) -> nn.Conv2d:
    assert norm.running_mean is not None and norm.running_var is not None
    filters = conv.expand_parameters()[0] if isinstance(conv, SteerableConv) else conv.weight
    gain = norm.weight / (norm.running_var + norm.eps).sqrt()
    bias = norm.bias - gain * norm.running_mean
    per_field = len(filters) // len(gain)
    filters = filters * gain.repeat_interleave(per_field)[:, None, None, None]

    geometry = {name: getattr(conv, name) for name in ("kernel_size", "stride", "padding")}
    plain = nn.Conv2d(filters.shape[1], len(filters), **geometry, device="meta")
    plain.weight = nn.Parameter(filters.contiguous(memory_format=torch.channels_last))
    plain.bias = nn.Parameter(bias.repeat_interleave(per_field))
    return plain
