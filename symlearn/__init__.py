"""Learn group equivariance, and find the symmetries of photos with it."""

from .data import PictureError, sample_photos
from .detector import WeightsError, detect, load_detector
from .groups import assert_equivariant, equivariance_error
from .symmetries import Axis, Center, Symmetries

__version__ = "0.1.0"
