"""Score a detector: sAP, F, pixel F1, their curves, and robustness to turns."""

from .report import Comparison, compare, evaluate
from .robustness import axis_heat, turning_error
from .scenes import compare_scenes
