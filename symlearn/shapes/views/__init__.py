"""One colour and depth view of an object: reading, rendering, and the space that it shows."""

from .render import Camera, Render, render
from .sight import Sight, mirrored
from .space import FREE, HIDDEN, OCCUPIED, Space
from .view import View, read_view
