"""Explorers: each is one call that gives controls, a picture and a caption, in any notebook."""

from .base import Explorer
from .detection import anchors, browse, crossing, dial, scenes, thresholds
from .groups import elements, field_action, filter_orbit, kernel_basis
from .layers import stabilized_view
from .matching import matchings
from .monitor import Monitor
from .upload import uploader
