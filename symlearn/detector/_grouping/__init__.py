"""Assign the detections to objects, and give each object the group that its pixels support.

``search`` says where to look, ``fitting`` holds the one rule by which a region gets its group,
and ``members`` relates that group to the network's detections.
"""

import numpy as np
import torch

from .._crops import Pyramid
from .._found import Elements, Found
from .._pairs import compare_pairs
from .._stages import Stages
from .._suppress import suppress
from .fitting import Fit, largest_group
from .members import elements, passing_through
from .page import find_page
from .search import confirmed_groups, discs, groups_on_page

POOR, GOOD = 0.25, 0.75
"""Agreements that are little better than chance, and far better."""
CLEAN = 0.6
"""An image has no noise if this share of its neighbouring pixels are equal."""
CONTRADICTED = 0.3
"""What is left of the score of a detection that the pixels plainly contradict."""


def group(found: Found, proposals: Found, levels: Pyramid, pixel: float, stages: Stages) -> Found:
    """Replace the detections on each object by the elements of its group.

    Args:
        found: the axes and centres so far.
        proposals: those of the proposal network, which may also vouch for a confirmed group.
        levels: the image.
        pixel: the side of one of the original image's pixels in those of this one.
        stages: the tuned numbers.
    """
    proposals = Found.cat([found, proposals])
    page, objects = find_page(levels, pixel), []
    for figure in groups_on_page(page, page.marks, proposals, stages) if page else []:
        if members := elements(figure, proposals, stages):
            objects.append((figure, members))
        if members or figure.size == 1:  # its group is all that can be said of a figure
            distances = (found.positions - figure.region.center).abs()
            found = found.select((distances > figure.region.radius) & (not figure.region.is_all))

    colors = levels[:3, 0].numpy()
    is_clean = all(
        np.mean(np.abs(np.diff(colors, axis=axis)).max(axis=0) < 0.005) > CLEAN for axis in (1, 2)
    )
    for disc in discs(found, colors, pixel, is_clean, stages):
        if all(abs(disc.center - known.center) > disc.radius / 4 for known, _ in objects):
            whole = largest_group(disc, stages, needs_center=True)
            for each in confirmed_groups(disc, whole, stages) or [whole]:
                # Unless the pixels confirm the group, a weaker axis may be that of a mere part.
                voters = proposals if each.is_confirmed else suppress(found, stages)
                if members := elements(each, voters, stages):
                    objects.append((each, members))
                    found = found.select(passing_through(each, found) == 0)
    return _measured(objects, found, levels, is_clean)


def _measured(
    objects: list[tuple[Fit, Found]], lone: Found, levels: Pyramid, is_clean: bool
) -> Found:
    """Number the groups' objects and then the lone detections, and measure every agreement."""
    found = Found.cat([*(members for _, members in objects), lone])
    lone_axes = [1] * len(lone.axes)
    orders = [each.order for each, _ in objects] + lone_axes + lone.centers.items.fold.tolist()
    axis_counts = torch.tensor([len(each.axes) for each, _ in objects] + lone_axes).long()
    axis_owners = torch.repeat_interleave(axis_counts)
    center_owners = torch.nonzero(torch.tensor(orders) != 1)[:, 0]
    axes = found.axes
    centers = found.centers
    owners = torch.cat([axis_owners, center_owners])
    pairs = compare_pairs(levels, axes.items, centers.items, torch.tensor(orders)[center_owners])
    agreement = torch.from_numpy(pairs.agreement)
    for number, (each, _) in enumerate(objects):
        if each.region.hole:  # what lies within a band is another object
            agreement[owners == number] = 1 - each.unexplained

    # A poor agreement proves nothing amid clutter. It does if the image has no noise, or if a
    # stronger symmetry of the same object agrees well.
    is_near = (found.positions[:, None] - found.positions).abs() < found.sizes / 8
    is_better = (found.scores[:, None] > found.scores) & (agreement[:, None] > GOOD)
    is_poor = (owners >= len(objects)) & (agreement < POOR)
    is_contradicted = is_poor & (is_clean | (is_near & is_better).any(dim=0))

    axes = Elements(axes.items, axes.scores, axis_owners, agreement[: len(axes)])
    centers = Elements(centers.items, centers.scores, center_owners, agreement[len(axes) :])
    return Found(axes, centers, orders).rescored(torch.where(is_contradicted, CONTRADICTED, 1))
