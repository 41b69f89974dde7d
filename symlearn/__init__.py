"""Learn group equivariance, and find the symmetries of photos and 3D shapes with it."""

from importlib import import_module
from types import ModuleType

from .data import PictureError, sample_photos
from .detector import WeightsError, detect, load_detector
from .groups import assert_equivariant, equivariance_error
from .symmetries import Axis, Center, Symmetries

__version__ = "0.2.0"


def __getattr__(name: str) -> ModuleType:
    if name == "shapes":  # imported when first used, as it needs the 3d extra
        return import_module(".shapes", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
