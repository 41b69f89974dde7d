import math

import pytest
import torch
from torch import nn

from symlearn import assert_equivariant, equivariance_error
from symlearn.backbone import GroupConv, field_type
from symlearn.backbone.steerable import enn
from symlearn.groups import cyclic, dihedral, unchanged

D4 = dihedral(4)


def test_error_of_a_case_worked_by_hand():
    def keep_left(x):  # f(b x) = [4, 0], but b f(x) = [0, 3]
        return x * torch.tensor([1.0, 0])

    error = equivariance_error(keep_left, torch.tensor([[3.0, 4]]), [D4.b])
    assert error == pytest.approx(5 / 3)


def test_a_plain_convolution_fails():
    with pytest.raises(AssertionError, match="not equivariant under r"):
        assert_equivariant(nn.Conv2d(3, 3, 3, padding=1), torch.randn(1, 3, 9, 9), D4)


def test_a_bias_for_each_channel_breaks_a_group_convolution():
    layer, x = GroupConv(D4, 2, 2), torch.randn(1, 2, 8, 9, 9)
    assert_equivariant(layer, x, D4)
    layer.bias = nn.Parameter(0.1 * torch.randn(2, 8, 1, 1))
    with pytest.raises(AssertionError, match="not equivariant"):
        assert_equivariant(layer, x, D4)


@pytest.mark.parametrize("f", [torch.zeros_like, lambda x: x * math.nan, lambda x: x[..., :4]])
def test_zeros_nans_and_wrong_shapes_fail(f):
    with pytest.raises(AssertionError):
        assert_equivariant(f, torch.randn(1, 1, 6, 6), D4)


def test_invariant_outputs():
    x = torch.randn(2, 3, 5, 7)
    assert_equivariant(lambda x: x.mean(dim=(2, 3)), x, D4, on_output=unchanged)
    assert equivariance_error(lambda x: x[..., 0, 0], x, D4, on_output=unchanged) > 0.5


@pytest.mark.parametrize("group", [cyclic(4), dihedral(8)], ids=str)
def test_an_e2cnn_module_is_checked_by_its_own_types(group):
    scalars = field_type(group, 3, scalar=True)
    x = enn.GeometricTensor(torch.randn(1, 3, 12, 12), scalars)
    assert_equivariant(enn.R2Conv(scalars, field_type(group, 2), 3), x, group)
    off_centre = enn.R2Conv(scalars, field_type(group, 2), 3, stride=2)
    assert equivariance_error(off_centre, x, group) > 0.5
