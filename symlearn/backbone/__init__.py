"""Group convolution written out by hand, and the e2cnn ResNet that the detector uses."""

from .by_hand import GroupConv, GroupPool, LiftingConv, group_conv, group_pool, lift
from .deformable import DeformableConv
from .layers import FieldNorm, Fields, SteerableConv, check_size, conv_norm, field_type, unconstrain
from .resnet import ResNet
