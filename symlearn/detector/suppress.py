"""The last stage: tell a thing from its parts, such as its legs and windows."""

from dataclasses import replace

import torch
from torch import Tensor

from ..geometry import Centers, Detections, Segments
from .found import Axes, Elements, Found
from .likeness import reach_of
from .stages import Stages


def suppress(found: Found, stages: Stages) -> Found:
    """Lower the score of each thing that lies within a stronger one.

    A score is a probability. If the stronger thing is real, then what lies within it is one of its
    parts, or a rival reading of it, with the probability ``stages.part_share``. So the weaker
    keeps ``1 - part_share * stronger score`` of its own. All the elements of a group fall together.
    """
    axes, centers = found.axes, found.centers
    scores = torch.cat([axes.scores, centers.scores])
    if len(scores) == 0:
        return found
    things = torch.arange(len(scores), device=scores.device)
    if isinstance(axes, Elements) and isinstance(centers, Elements):
        things = torch.cat([axes.thing, centers.thing])
    one_thing = things[:, None] == things

    covers = torch.block_diag(_axes_cover(axes.items), _centers_cover(centers.items))
    strength = (one_thing * scores).amax(dim=1)
    lead = strength[:, None] / strength.clamp(min=1e-9) - 1
    clearly_stronger = (lead / max(stages.clear_lead, 1e-6)).clamp(0, 1)
    cover = (covers * clearly_stronger * scores[:, None]).amax(dim=0)
    surest_element = one_thing & (scores >= 0.999 * strength)
    kept = 1 - stages.part_share * (surest_element * cover).amax(dim=1)

    axis_scores, center_scores = (kept * scores).split([len(axes), len(centers)])
    lowered_axes: Axes = replace(axes, scores=axis_scores)
    lowered_centers: Detections[Centers] = replace(centers, scores=center_scores)
    return replace(found, axes=lowered_axes.sorted(), centers=lowered_centers.sorted())


def _axes_cover(axes: Segments) -> Tensor:
    """How far the midpoint of each column's axis lies within the thing of each row's."""
    whole = axes[:, None]
    across, along = whole.locate(axes.midpoint)
    return _within(torch.maximum(across.abs() / reach_of(whole), 2 * along.abs() / whole.length))


def _centers_cover(centers: Centers) -> Tensor:
    """The same for centres."""
    gaps = (centers.position[:, None] - centers.position).norm(dim=-1)
    return _within(gaps / centers.radius[:, None])


def _within(distance: Tensor) -> Tensor:
    """1 inside a thing and 0 outside, with a soft edge at a distance of 1."""
    return ((1.15 - distance) / 0.3).clamp(0, 1)
