"""The patched e2cnn builds, trains and is equivariant, over its groups, types and layers."""

import itertools
import math
import warnings
from functools import partial

import pytest
import torch

from symlearn import assert_equivariant
from symlearn.backbone import SteerableConv
from symlearn.backbone.steerable import enn, gspaces
from symlearn.groups import cyclic, dihedral

SPACES = {
    "trivial": gspaces.TrivialOnR2(),
    "mirror": gspaces.Flip2dOnR2(),
    "C2": gspaces.Rot2dOnR2(2),
    "C4": gspaces.Rot2dOnR2(4),
    "C6": gspaces.Rot2dOnR2(6),
    "D3": gspaces.FlipRot2dOnR2(3),
    "D4": gspaces.FlipRot2dOnR2(4),
    "SO(2)": gspaces.Rot2dOnR2(-1, maximum_frequency=1),
    "O(2)": gspaces.FlipRot2dOnR2(-1, maximum_frequency=1),
}


def representations(name):
    space = SPACES[name]
    vector = max(space.irreps.values(), key=lambda irrep: (irrep.size, not irrep.is_trivial()))
    found = [space.trivial_repr, vector]
    if space.fibergroup.order() > 0:
        found.append(space.regular_repr)
    if name == "D4":
        found.append(space.quotient_repr((0, 1)))
    if name == "O(2)":
        turns, _, _ = space.restrict((None, -1))
        found.append(space.induced_repr((None, -1), turns.irrep(1)))
    return found


def use(layer, group):
    """Take gradients in training, and check the layer in eval mode."""
    values = torch.randn(2, layer.in_type.size, 9, 9, requires_grad=True)
    layer(enn.GeometricTensor(values, layer.in_type)).tensor.square().sum().backward()
    assert values.grad.isfinite().all() and values.grad.any()
    if group is not SPACES["trivial"]:
        assert_equivariant(layer.eval(), enn.GeometricTensor(values, layer.in_type), group)


def maps_fibres(source, target):
    """Whether a 1 x 1 convolution exists: by Schur's lemma, if the types share an irrep."""
    return bool(set(source.irreps) & set(target.irreps))


@pytest.mark.parametrize("size", [1, 3, 4, 5])
@pytest.mark.parametrize("name", SPACES)
def test_convolutions_between_all_types(name, size):
    space = SPACES[name]
    rings = {"rings": [0.7, 1.6], "sigma": 0.6} if size == 4 else {}
    for source, target in itertools.product(representations(name), repeat=2):
        types = enn.FieldType(space, [source]), enn.FieldType(space, [target])
        if size == 1 and not maps_fibres(source, target):
            with pytest.raises(ValueError, match="is empty"):
                enn.R2Conv(*types, size)
        else:
            use(enn.R2Conv(*types, size, **rings), space)


def layers(space, other):
    regular = enn.FieldType(space, 2 * [space.regular_repr])
    vectors = enn.FieldType(space, 2 * [other])
    gates = enn.FieldType(space, 2 * [space.trivial_repr])
    branches = [(enn.ELU(regular), "a"), (enn.NormPool(vectors), "b")]
    on_regular = ["ReLU", "ELU", "PointwiseNonLinearity", "ConcatenatedNonLinearity"]
    on_regular += ["InnerBatchNorm", "GNormBatchNorm", "GroupPooling", "PointwiseDropout"]
    on_vectors = ["NormNonLinearity", "NormBatchNorm", "GNormBatchNorm", "NormPool"]
    on_vectors += ["FieldDropout", "IdentityModule"]
    yield from (getattr(enn, name)(regular) for name in on_regular)
    yield from (getattr(enn, name)(vectors) for name in on_vectors)
    yield enn.R2ConvTransposed(regular, vectors, 3, stride=2)
    yield enn.R2Diffop(regular, vectors, 3, maximum_order=2)
    yield enn.R2Upsampling(vectors, 2)
    yield enn.GatedNonLinearity1(gates + vectors)
    yield enn.MultipleModule(regular + vectors, list("aabb"), branches)
    yield enn.ReshuffleModule(regular + vectors, [3, 0, 2, 1])
    yield enn.DisentangleModule(regular)
    yield enn.MaskModule(regular, 9, margin=1)
    yield enn.NormMaxPool(vectors, 3)
    yield enn.PointwiseMaxPool(regular, 3)
    yield enn.PointwiseAvgPool(vectors, 3)
    yield enn.PointwiseMaxPoolAntialiased(regular, 3, 2)
    yield enn.PointwiseAvgPoolAntialiased(regular, 0.66, 2)
    yield enn.PointwiseAdaptiveAvgPool(regular, 1)
    yield enn.PointwiseAdaptiveMaxPool(regular, 3)


@pytest.mark.parametrize(("name", "irrep"), [("C4", (1,)), ("D4", (1, 1)), ("mirror", (1,))])
def test_the_other_layers(name, irrep):
    space = SPACES[name]
    for layer in layers(space, space.irrep(*irrep)):
        use(layer, space)


def test_layers_for_one_kind_of_group():
    regular = enn.FieldType(SPACES["C4"], [SPACES["C4"].regular_repr])
    use(enn.VectorFieldNonLinearity(regular), cyclic(4))
    induced = enn.FieldType(SPACES["O(2)"], representations("O(2)")[-1:])
    for layer in (enn.InducedNormBatchNorm, enn.InducedNormNonLinearity, enn.InducedNormPool):
        use(layer(induced), dihedral(4))


@pytest.mark.parametrize("layer", [enn.R2Conv, partial(enn.R2Diffop, maximum_order=2)])
def test_layers_that_differ_only_in_their_mirror_get_their_own_filters(layer):
    for axis in (0.0, math.pi / 4, math.pi / 2):
        space = gspaces.FlipRot2dOnR2(2, axis=axis)
        regular = enn.FieldType(space, [space.regular_repr])
        use(layer(regular, regular, 3), space)


def test_converting_one_model_leaves_the_others_alone():
    first, second = (SteerableConv(dihedral(4), 1, 1, 3) for _ in range(2))
    x = torch.randn(1, 8, 5, 5)
    before = second(x)
    assert first.double()(x.double()).dtype == torch.float64
    assert torch.equal(second(x), before)


def test_layers_that_are_alike_each_list_their_own_modules():
    alike = [SteerableConv(dihedral(4), 1, 1, 3) for _ in range(2)]
    in_one = len(list(alike[0].modules()))
    assert len(list(torch.nn.Sequential(*alike).modules())) == 1 + 2 * in_one


def test_the_patch_stays_inside_e2cnn():
    assert torch.uint8 != torch.bool
    assert not any("uint8" in str(entry[1]) for entry in warnings.filters)
