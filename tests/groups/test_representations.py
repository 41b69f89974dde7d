import math
from itertools import product

import pytest
import torch
from torch.testing import assert_close

from symlearn.backbone import field_type
from symlearn.groups import cyclic, dihedral, irreps, regular, standard, steering, trivial

GROUPS = [make(n) for make in (cyclic, dihedral) for n in (2, 3, 4, 5, 8)]


@pytest.mark.parametrize("group", [cyclic(1), dihedral(1), *GROUPS], ids=str)
def test_products_of_elements_are_products_of_matrices(group):
    for rho in (trivial, standard, regular(group), *irreps(group).values()):
        for g, h in product(group, repeat=2):
            assert torch.allclose(rho(g * h), rho(g) @ rho(h), atol=1e-12)


@pytest.mark.parametrize("group", GROUPS, ids=str)
def test_regular_and_irreducible_matrices_are_those_of_e2cnn(group):
    theirs = field_type(group, 1).fibergroup
    assert len(irreps(group)) == len(theirs.irreps)
    for g, name in zip(group, theirs.elements, strict=True):
        assert_close(regular(group)(g), torch.tensor(theirs.regular_representation(name)))
        for key, rho in irreps(group).items():
            irrep = theirs.irrep(*key) if group.flips else theirs.irrep(key[1])
            assert_close(rho(g), torch.tensor(irrep(name)).double())


def test_standard_turns_right_into_up_and_b_swaps_left_and_right():
    group, right = dihedral(4), torch.tensor([1.0, 0]).double()
    assert (standard(group.r) @ right).tolist() == pytest.approx([0, -1])
    assert (standard(group.b) @ right).tolist() == pytest.approx([-1, 0])


@pytest.mark.parametrize("group", GROUPS, ids=str)
def test_steering_is_the_regular_representation_at_the_groups_angles(group):
    for g in cyclic(group.n):
        assert_close(steering(group, torch.tensor(g.angle, dtype=torch.float64)), regular(group)(g))


def test_steering_shifts_a_wave_by_any_angle():
    angles = torch.arange(8) * math.tau / 8
    steered = steering(cyclic(8), torch.tensor(0.3)) @ (3 * angles).cos()
    assert_close(steered, (3 * (angles - 0.3)).cos())
