"""From features to axes and centres: a first look at every cell, and a second at each candidate."""

from .anchors import AnchorExpansion
from .axis_look import AxisLook
from .center_look import CenterLook
from .duplicates import merge_axes, merge_centers
from .maps import AxisMaps, CenterMaps
from .reflection import AnchorHead, WideHead
from .rotation import RingHead, TurnHead
from .segments import from_segments, to_segments
