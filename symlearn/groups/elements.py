"""The cyclic and dihedral groups and their elements.

These conventions hold in the whole library, and are those of e2cnn:

- ``r`` turns a picture anticlockwise, as displayed, by 1/N of a full turn.
- ``b`` swaps left and right.
- Every element is ``r^k`` or ``r^k b``. In a product, the right factor acts first.
- Elements are listed as ``e, r, ..., r^(N-1), b, r b, ..., r^(N-1) b``.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True, repr=False)
class Element:
    """The element ``r^turns b^flip``, where ``r`` has order ``n``.

    >>> r, b = Element(4, 1), Element(4, 0, flip=True)
    >>> r * b, b * r, r.inverse()
    (r b, r^3 b, r^3)
    """

    n: int
    turns: int
    flip: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "turns", self.turns % self.n)

    def __mul__(self, other: "Element") -> "Element":
        if self.n != other.n:
            raise ValueError(f"cannot compose elements of groups with N={self.n} and N={other.n}")
        turns = -other.turns if self.flip else other.turns  # b r^k = r^-k b
        return Element(self.n, self.turns + turns, self.flip != other.flip)

    def __pow__(self, power: int) -> "Element":
        if self.flip and power % 2:
            return self
        return Element(self.n, 0 if self.flip else self.turns * power)

    def inverse(self) -> "Element":
        """The element that undoes this one."""
        return self**-1

    @property
    def angle(self) -> float:
        """The anticlockwise turn that follows the flip, in radians."""
        return math.tau * self.turns / self.n

    @property
    def index(self) -> int:
        """The place of the element in its group's list, and so its channel in a regular field."""
        return self.flip * self.n + self.turns

    @property
    def keeps_grid(self) -> bool:
        """Whether the element maps pixels exactly onto pixels: a quarter turn, flipped or not."""
        return 4 * self.turns % self.n == 0

    def __repr__(self) -> str:
        turn = {0: "", 1: "r"}.get(self.turns, f"r^{self.turns}")
        return f"{turn} {'b' * self.flip}".strip() or "e"


@dataclass(frozen=True, repr=False)
class Group:
    """The ``n`` turns of a regular polygon and, with ``flips``, its ``n`` mirrors too.

    >>> list(dihedral(3))
    [e, r, r^2, b, r b, r^2 b]
    """

    n: int
    flips: bool

    def __post_init__(self) -> None:
        if self.n < 1:
            raise ValueError(f"a group needs N >= 1, not {self.n}")

    def __len__(self) -> int:
        return self.n * (1 + self.flips)

    def __iter__(self) -> Iterator[Element]:
        return (Element(self.n, i, i >= self.n) for i in range(len(self)))

    def __contains__(self, g: object) -> bool:
        return isinstance(g, Element) and g.n == self.n and (self.flips or not g.flip)

    def __repr__(self) -> str:
        return f"{'D' if self.flips else 'C'}{self.n}"

    @property
    def identity(self) -> Element:
        """The element that changes nothing."""
        return Element(self.n, 0)

    @property
    def r(self) -> Element:
        """The smallest anticlockwise turn."""
        return Element(self.n, 1)

    @property
    def b(self) -> Element:
        """The mirror that swaps left and right."""
        if not self.flips:
            raise ValueError(f"{self} has no mirrors: use dihedral({self.n})")
        return Element(self.n, 0, flip=True)

    @property
    def grid_elements(self) -> list[Element]:
        """The elements that act exactly on a grid of pixels."""
        return [g for g in self if g.keeps_grid]

    def cayley_table(self) -> list[list[Element]]:
        """The table whose row ``g`` and column ``h`` hold ``g * h``."""
        return [[g * h for h in self] for g in self]

    def subgroups(self) -> list[tuple[Element, ...]]:
        """Every subgroup, smallest first: every ``step``-th turn, alone or with mirrors.

        >>> cyclic(4).subgroups()
        [(e,), (e, r^2), (e, r, r^2, r^3)]
        """
        found = []
        for step in (step for step in range(1, self.n + 1) if self.n % step == 0):
            turns = tuple(self.r**k for k in range(0, self.n, step))
            found.append(turns)
            for first in range(step if self.flips else 0):
                found.append(turns + tuple(g * self.r**first * self.b for g in turns))
        return sorted(found, key=len)


def cyclic(n: int) -> Group:
    """C_N: the turns by multiples of 1/N of a circle."""
    return Group(n, flips=False)


def dihedral(n: int) -> Group:
    """D_N: the turns of C_N, and N mirrors (Eq. 1)."""
    return Group(n, flips=True)
