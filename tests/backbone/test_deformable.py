import pytest
import torch
from torch.testing import assert_close

from symlearn import assert_equivariant, equivariance_error
from symlearn.backbone import DeformableConv, group_conv
from symlearn.groups import dihedral


def test_without_offsets_it_is_a_group_convolution():
    group, x = dihedral(4), torch.randn(2, 3, 8, 6, 7)
    layer = DeformableConv(group, 3, 2)
    weight = layer.per_tap.weight.view(3, 3, 2, 3, 8).permute(2, 3, 4, 0, 1)
    assert_close(layer(x), group_conv(x, weight, group), atol=1e-5, rtol=0)


@pytest.mark.parametrize("group", [dihedral(4), dihedral(8)], ids=str)
@pytest.mark.parametrize("size", [(5, 5), (6, 6), (4, 7)])
def test_offsets_change_the_output_and_keep_it_equivariant(group, size):
    layer, x = DeformableConv(group, 2, 2), torch.randn(2, 2, len(group), *size)
    rigid = layer(x)
    torch.nn.init.normal_(layer.offsets.weight, std=0.2)
    assert not torch.allclose(layer(x), rigid, atol=0.1)
    assert_equivariant(layer, x, group)


def test_error_at_45_degrees_is_bounded(waves, oriented):
    group, layer = dihedral(8), DeformableConv(dihedral(8), 3, 2)
    torch.nn.init.normal_(layer.offsets.weight, std=0.2)
    assert equivariance_error(layer, oriented(waves(wavelength=20), group, 32), [group.r]) < 0.1
