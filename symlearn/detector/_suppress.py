"""Tell an object from its parts, such as its legs and windows."""

import torch

from ._found import Elements, Found
from ._pairs import reach_of
from ._stages import Stages


def suppress(found: Found, stages: Stages) -> Found:
    """Lower the score of each object that lies within a stronger one.

    A score is a probability. If the stronger object is real, then what lies within it is one of its
    parts, or a rival reading of it, with the probability ``stages.part_share``. So the weaker
    keeps ``1 - part_share * stronger score`` of its own. All the elements of a group fall together.
    """
    scores, axes, centers = found.scores, found.axes.items, found.centers.items
    if len(scores) == 0 or not stages.suppress:
        return found
    owners = torch.arange(len(scores))
    if isinstance(found.axes, Elements) and isinstance(found.centers, Elements):
        owners = torch.cat([found.axes.owner, found.centers.owner])
    same_object = owners[:, None] == owners

    # How far each column's middle is from each row's, where 1 is the edge of the row's object.
    across, along = axes[:, None].locate(axes.midpoint)
    of_axes = (across.abs() / reach_of(axes)[:, None]).maximum(
        2 * along.abs() / axes.length[:, None]
    )
    of_centers = (centers.position[:, None] - centers.position).norm(dim=-1) / centers.radius[
        :, None
    ]
    covers = torch.block_diag(*(((1.15 - d) / 0.3).clamp(0, 1) for d in (of_axes, of_centers)))

    strength = (same_object * scores).amax(dim=1)
    lead = strength[:, None] / strength.clamp(min=1e-9) - 1
    clearly_stronger = (lead / max(stages.clear_lead, 1e-6)).clamp(0, 1)
    cover = (covers * clearly_stronger * scores[:, None]).amax(dim=0)
    surest_element = same_object & (scores >= 0.999 * strength)
    return found.rescored(1 - stages.part_share * (surest_element * cover).amax(dim=1))
