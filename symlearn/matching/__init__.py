"""Compare features with their mirrored and turned selves: near by, as in the paper, and far off."""

from .local import (
    ReflectionalMatching,
    RotationalMatching,
    disc,
    normalize,
    reflectional_matching,
    rotational_matching,
    self_similarity,
)
from .rings import harmonic_energy, ring_matching, ring_points
from .wide import frame_points, in_frames, wide_matching
