"""C_N and D_N: elements, representations, actions and the equivariance check."""

from .actions import (
    act_on_axis,
    act_on_field,
    act_on_image,
    act_on_points,
    act_on_symmetries,
    centered_grid,
    rotate,
    sample,
)
from .check import act, assert_equivariant, equivariance_error, unchanged
from .elements import Element, Group, cyclic, dihedral
from .representations import (
    Representation,
    irreps,
    permutation,
    regular,
    rotation_matrix,
    standard,
    steering,
    trivial,
)
