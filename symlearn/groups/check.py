"""Measure whether a function commutes with a group: ``f(g x) == g f(x)`` (Eq. 2)."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor

from .actions import act_on_field, act_on_image, centered_grid
from .elements import Element, Group

Action = Callable[[Any, Any], Any]
TOLERANCES = {torch.float32: 1e-3, torch.float64: 1e-9}


def act(g: Element, x: Any) -> Any:
    """The action that goes with the layout of ``x``.

    A tensor of shape (batch, field, group, h, w) holds regular fields, any other tensor holds
    images, and e2cnn's ``GeometricTensor`` brings its own type.
    """
    if isinstance(x, Tensor):
        return act_on_field(g, x) if x.ndim == 5 else act_on_image(g, x)
    group = x.type.fibergroup
    turns, rest = divmod(g.turns * getattr(group, "rotation_order", group.order()), g.n)
    has_flips = isinstance(group.identity, tuple)
    if rest or (g.flip and not has_flips):
        raise ValueError(f"{g} (with N={g.n}) is not an element of the tensor's group {group.name}")
    rho = torch.tensor(x.type.representation((int(g.flip), turns) if has_flips else turns))
    return type(x)(act_on_field(g, x.tensor, lambda _: rho), x.type)


def unchanged(g: Any, x: Any) -> Any:
    """The action on an invariant output, such as a class score."""
    return x


@torch.no_grad()
def equivariance_error(
    f: Callable[[Any], Any],
    x: Any,
    elements: Group | Iterable[Any],
    on_input: Action = act,
    on_output: Action = act,
) -> float:
    """The largest ``|f(g x) - g f(x)| / |g f(x)|`` over the elements.

    Given a group, it tries the elements that are exact on pixels. Given a list, it tries them
    all; where a turn loses the corners, it compares only the central half of an output map.
    With actions of their own, the elements may be of any group: permutations, or 3D rotations.

    >>> from symlearn.groups import dihedral
    >>> equivariance_error(torch.relu, torch.randn(1, 3, 8, 8), dihedral(4))
    0.0
    """
    elements = elements.grid_elements if isinstance(elements, Group) else list(elements)
    output = f(x)
    errors = []
    for g in elements:
        got, wanted = _values(f(on_input(g, x))), _values(on_output(g, output))
        if got.shape != wanted.shape:
            return float("inf")
        loses_corners = isinstance(g, Element) and not g.keeps_grid
        if loses_corners and on_output is not unchanged and got.ndim > 3:
            height, width = got.shape[-2:]
            middle = centered_grid(height, width, got).norm(dim=-1) <= min(height, width) / 4
            got, wanted = got[..., middle], wanted[..., middle]
        errors.append((got - wanted).norm() / wanted.norm().clamp(min=1e-30))
    return float(torch.stack(errors).max())


def assert_equivariant(
    f: Callable[[Any], Any],
    x: Any,
    elements: Group | Iterable[Any],
    on_input: Action = act,
    on_output: Action = act,
    tolerance: float | None = None,
) -> None:
    """Raise ``AssertionError``, naming the element, unless ``f`` is equivariant on ``x``.

    The default tolerance is 1e-3, or 1e-9 for float64. An output of all zeros is rejected:
    it is perfectly equivariant and shows nothing.
    """
    with torch.no_grad():
        output = _values(f(x))
    if not output.any():
        raise AssertionError("the output is all zeros, which any group leaves unchanged")
    if tolerance is None:
        tolerance = TOLERANCES.get(output.dtype, 1e-3)
    for g in elements.grid_elements if isinstance(elements, Group) else elements:
        error = equivariance_error(f, x, [g], on_input, on_output)
        if not error <= tolerance:
            raise AssertionError(f"not equivariant under {g}: error {error:.2g} > {tolerance:.2g}")


def _values(x: Any) -> Tensor:
    return x if isinstance(x, Tensor) else x.tensor
