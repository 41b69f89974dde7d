"""Representations: a matrix for each element, with ``rho(g * h) == rho(g) @ rho(h)``.

A representation is a plain function from an element to a float64 matrix.
"""

import math
from collections.abc import Callable
from functools import partial

import torch
from jaxtyping import Float
from torch import Tensor

from .elements import Element, Group

Representation = Callable[[Element], Float[Tensor, "size size"]]


def trivial(g: Element) -> Float[Tensor, "1 1"]:
    """How a scalar, such as brightness, transforms: not at all."""
    return torch.ones(1, 1, dtype=torch.float64)


def rotation_matrix(angle: Float[Tensor, "*shape"]) -> Float[Tensor, "*shape 2 2"]:
    """The anticlockwise turn of a displayed picture, in pixel coordinates (x right, y down)."""
    cos, sin = angle.cos(), angle.sin()
    return torch.stack([cos, sin, -sin, cos], dim=-1).unflatten(-1, (2, 2))


def standard(g: Element) -> Float[Tensor, "2 2"]:
    """How a vector in pixel coordinates transforms.

    As y points down, an anticlockwise quarter turn takes (1, 0) to (0, -1).
    """
    turn = rotation_matrix(torch.tensor(g.angle, dtype=torch.float64))
    return turn * torch.tensor([-1 if g.flip else 1, 1])


def permutation(group: Group, g: Element) -> list[int]:
    """The regular representation as an index: ``rho(g) @ f == f[permutation(group, g)]``."""
    if g not in group:
        raise ValueError(f"{g} (with N={g.n}) is not an element of {group}")
    return [(g.inverse() * h).index for h in group]


def regular(group: Group) -> Representation:
    """One channel for each element; ``g`` moves the value in channel ``h`` to channel ``g h``.

    >>> from symlearn.groups import cyclic
    >>> regular(cyclic(3))(cyclic(3).r).int().tolist()
    [[0, 0, 1], [1, 0, 0], [0, 1, 0]]
    """
    return lambda g: torch.eye(len(group), dtype=torch.float64)[permutation(group, g)]


def irreps(group: Group) -> dict[tuple[int, int], Representation]:
    """The real irreducible representations, keyed as in e2cnn by (sees flips, frequency).

    Like e2cnn's, the two-dimensional ones have y pointing up and give ``b`` as diag(1, -1).
    """

    def irrep(sees_flips: int, frequency: int, size: int, g: Element) -> Tensor:
        sign = -1 if sees_flips and g.flip else 1
        cos, sin = math.cos(frequency * g.angle), math.sin(frequency * g.angle)
        matrix = [[sign * cos]] if size == 1 else [[cos, -sign * sin], [sin, sign * cos]]
        return torch.tensor(matrix, dtype=torch.float64)

    found: dict[tuple[int, int], Representation] = {}
    for frequency in range(group.n // 2 + 1):
        size = 1 if 2 * frequency % group.n == 0 else 2
        kinds = [0] if not group.flips else [0, 1] if size == 1 else [1]
        for sees_flips in kinds:
            found[sees_flips, frequency] = partial(irrep, sees_flips, frequency, size)
    return found


def steering(group: Group, angle: Float[Tensor, "*shape"]) -> Float[Tensor, "*shape group group"]:
    """The regular representation of a turn by any angle, by Fourier interpolation.

    At the group's own angles it is the cyclic shift of :func:`regular`.
    """
    own = torch.arange(group.n).to(angle) * math.tau / group.n
    gap = own[:, None] - own[None, :] - angle[..., None, None]
    frequencies = torch.fft.fftfreq(group.n, 1 / group.n, dtype=angle.dtype).to(angle)
    shift = (gap[..., None] * frequencies).cos().mean(-1)
    halves = torch.eye(len(group) // group.n).to(angle)  # turns and mirrors shift alike
    blocks = torch.einsum("ab,...ij->...aibj", halves, shift)
    return blocks.reshape(*angle.shape, len(group), len(group))
