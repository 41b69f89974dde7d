"""What a detector is made of. Presets are configurations of one network, not copies of it."""

from dataclasses import dataclass
from typing import Literal

LIMITS = {
    "n": (2, 16), "size": (32, 1024), "zoom": (1, 4), "fields": (1, 64), "blocks": (1, 8),
    "radii": (0, 4), "anchors": (4, 64), "distances": (0, 128), "rings": (0, 128),
}  # fmt: skip
"""The range of each setting, so that a damaged file cannot ask for an endless network."""


@dataclass(frozen=True)
class Config:
    """The shape of a :class:`Detector`. A weights file carries its own."""

    n: int = 8
    """The network is equivariant to D_N."""
    size: int = 256
    """Pictures are resized to the area of a square with this side."""
    zoom: float = 1.6
    """The backbone sees them smaller by this factor; the second look sees them as they are."""
    fields: tuple[int, ...] = (3, 8, 12)
    """The regular fields in each stage of the ResNet."""
    blocks: tuple[int, ...] = (1, 1, 1)
    """The residual blocks in each stage."""
    shrink: bool = True
    """Whether each stage works at half the size of the one before."""
    matching: Literal["wide", "local"] = "wide"
    """Wide and ring matching, or the paper's matching near by with its N/2 anchors."""
    radii: tuple[int, ...] = (0, 1, 2)
    """Local matching: the k of Eq. 21 and 23. With none, there is no matching."""
    anchors: int = 16
    """Wide matching: the number of angles."""
    distances: tuple[int, ...] = (1, 2, 3, 4, 6, 8, 11, 15)
    """Wide matching: how many cells from the axis it compares."""
    rings: tuple[float, ...] = (2, 4, 7, 11, 16)
    """Ring matching: the radii, in cells."""
    second_look: bool = True
    """Whether each candidate is verified and refined on a crop of its own."""

    def __post_init__(self) -> None:
        if len(self.fields) != len(self.blocks) or not 1 <= len(self.fields) <= 5:
            raise ValueError("fields and blocks must describe the same 1 to 5 stages")
        if self.matching not in ("wide", "local"):
            raise ValueError(f"matching must be 'wide' or 'local', not {self.matching!r}")
        for name, (low, high) in LIMITS.items():
            setting = getattr(self, name)
            values = setting if isinstance(setting, tuple) else (setting,)
            if len(values) > 32 or not all(low <= value <= high for value in values):
                raise ValueError(f"{name} must lie between {low} and {high}, not {setting}")


PRESETS = {
    "default": Config(),
    "tiny": Config(
        size=96,
        zoom=1,
        fields=(2,),
        blocks=(1,),
        distances=(1, 2, 4, 7),
        rings=(1.5, 3, 6),
        second_look=False,
    ),
    "local": Config(size=128, zoom=1, matching="local", second_look=False),
}
