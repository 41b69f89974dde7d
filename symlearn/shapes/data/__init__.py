"""Shapes: reading them, sampling them, and generating them with known symmetries."""

from .files import ShapeError, read_shape, sample_shapes, shape_files
from .grids import closest_grid, voxelize
from .kinds import KINDS, damage, generate
from .shape import Shape
from .surface import Surface, centered
