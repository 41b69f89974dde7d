"""Overlays, and in ``figures`` and ``widgets``, which are slower to import, the course's views."""

from .overlay import AXIS_COLOR, CENTER_COLOR, jpeg_bytes
