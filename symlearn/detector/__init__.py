"""The one network and its presets, weights in and out, and :func:`detect`."""

from .config import ABLATIONS, PRESETS, Config
from .export import export
from .inference import MIN_SCORE, detect
from .many import detect_files
from .network import Detector
from .weights import SHIPPED, WeightsError, load_detector, save_detector
