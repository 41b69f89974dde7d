"""Score a detector on labelled photos."""

from .report import evaluate, score
