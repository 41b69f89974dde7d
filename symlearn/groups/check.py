"""Measure whether a function commutes with a group: ``f(g x) == g f(x)`` (Eq. 2)."""

from collections.abc import Callable, Iterable
from typing import Any

import torch

from .comparison import Comparison
from .elements import Group
from .nested import bare
from .trials import Action, act


@torch.no_grad()
def equivariance_error(
    f: Callable[[Any], Any],
    x: Any,
    elements: Group | Iterable[Any],
    on_input: Action = act,
    on_output: Action = act,
) -> float:
    """The largest ``|f(g x) - g f(x)| / |g f(x)|`` over the elements, and over the outputs.

    Args:
        f: Any function or module of one argument.
        x: Its input: a tensor, a ``GeometricTensor`` of e2cnn or escnn, or a tuple, list or dict.
        elements: A group, a gspace, or a list of elements. Of a group, those that are exact on
            pixels are tried. If only the identity is, as in C3, the others are tried on a
            smoothed input. On points (..., 2) with an action of their own, all are exact. A list
            is tried as it is, and with actions of their own its elements may be of any group:
            permutations, or 3D rotations. Where a turn loses the corners, only the central half
            of an output map is compared.
        on_input: How an element moves the input, as ``on_input(g, x)``. By default this is
            :func:`act`, unless the first layer of ``f`` declares a type.
        on_output: How it moves the output. By default a typed tensor follows its type. A plain
            one may be unchanged, or move as :func:`act` says, or have its channels permuted or
            turned in any fixed way.

    Returns:
        A float. Its ``untried`` lists the group's elements that were left out. Printed, it says
        so, and says how the output transforms if that had to be worked out.

    Examples:
        >>> from symlearn.groups import dihedral
        >>> equivariance_error(torch.relu, torch.randn(1, 3, 8, 8), dihedral(4))
        0.0
    """
    return Comparison(f, x, elements, on_input, on_output).largest_error()


@torch.no_grad()
def assert_equivariant(
    f: Callable[[Any], Any],
    x: Any,
    elements: Group | Iterable[Any],
    on_input: Action = act,
    on_output: Action = act,
    tolerance: float | None = None,
) -> float:
    """Raise ``AssertionError``, naming the element, unless ``f`` is equivariant on ``x``.

    An output of all zeros is rejected: it is perfectly equivariant and shows nothing.

    Args:
        f: Any function or module of one argument.
        x: Its input, as for :func:`equivariance_error`.
        elements: A group, a gspace, or a list of elements, as for :func:`equivariance_error`.
        on_input: How an element moves the input.
        on_output: How it moves the output.
        tolerance: The largest error that passes. By default it is 1e-3, or 1e-9 for float64, or
            for a group with no exact turn 0.45 (0.15 without pixels). It shrinks, down to a
            hundredth, for an output that hardly depends on the input, so that neither pooling
            nor a large bias hides a fault.

    Returns:
        The error of :func:`equivariance_error`, which says what was not tried.
    """
    comparison = Comparison(f, x, elements, on_input, on_output)
    if not any(bare(output).any() for output in comparison.outputs.values()):
        raise AssertionError("the output is all zeros, which any group leaves unchanged")

    for path in comparison.outputs:
        allowed = comparison.default_tolerance(path) if tolerance is None else tolerance
        errors, _ = comparison.errors(path, allowed)
        for g, error in zip(comparison.elements, errors, strict=True):
            if not error <= allowed:
                subject = f"output{path} is " if path else ""
                raise AssertionError(
                    f"{subject}not equivariant under {g}: error {error:.2g} > {allowed:.2g}. "
                    + comparison.advice(g, error)
                )
    return comparison.largest_error()
