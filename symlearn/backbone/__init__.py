"""Group convolution written out by hand, and the e2cnn ResNet that the detector uses.

``Fields`` are regular fields, of shape (batch, field, group, h, w): an element moves the pixels and
permutes the group dimension. The layers that stand on e2cnn use its layout instead, which is the
same memory flattened to (batch, field * group, h, w).

e2cnn itself needs a patch on today's NumPy and torch, so import it with
``from symlearn.backbone.steerable import enn, gspaces``.
"""

from .by_hand import GroupConv, GroupPool, LiftingConv, group_conv, group_pool, lift
from .deformable import DeformableConv
from .layers import FieldNorm, Fields, SteerableConv, conv_norm, field_type
from .resnet import ResNet

__all__ = [
    "DeformableConv",
    "FieldNorm",
    "GroupConv",
    "GroupPool",
    "LiftingConv",
    "ResNet",
    "SteerableConv",
    "conv_norm",
    "field_type",
    "group_conv",
    "group_pool",
    "lift",
]
