"""The loss of a detector on a batch of scenes (Eq. 12), with that of its second look."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from ..data.scenes import Scene
from ..detector import Detector
from ..detector.network import standardize
from ..heads import (
    AxisMaps,
    CenterMaps,
    WideHead,
    from_segments,
    merge_axes,
    merge_centers,
    to_segments,
)
from ..heads.axis_look import axis_losses, cut_halves, nearest_axes, refine_axes
from ..heads.center_look import center_losses, nearest_centers, unroll
from ..heads.crops import pyramid
from ..heads.segments import angle_gap, directions

WEIGHTS = {
    "midpoint": 1.0, "length": 2.0, "angle": 10.0, "shift": 1.0, "fold": 0.6, "radius": 0.5,
    "axis_score": 4.0, "axis_ends": 0.5, "axis_shift": 30.0,
    "center_score": 3.0, "center_fold": 1.0, "center_move": 14.0,
}  # fmt: skip
ANGLES_PER_SCENE = 3
Losses = dict[str, Tensor]


def total(losses: Losses) -> Tensor:
    """The weighted sum of Eq. 12."""
    return torch.stack([WEIGHTS[name] * loss for name, loss in losses.items()]).sum()


def batch_losses(detector: Detector, batch: Sequence[Scene], half: bool = False) -> Losses:
    """Each term of the loss. With ``half``, the layers run in bfloat16; geometry never does."""
    device = next(detector.parameters()).device
    pictures = torch.stack([scene.picture for scene in batch]).to(device)
    axes = [scene.axes.to(device) for scene in batch]
    centers = [scene.centers.to(device) for scene in batch]
    fast = torch.autocast(device.type, torch.bfloat16, enabled=half)
    with fast:
        fields = detector.features(pictures)
        center_maps = detector.center_head(fields)
        if isinstance(head := detector.axis_head, WideHead):
            angles = torch.stack([some_angles(scene.axes, head.anchors) for scene in batch])
            axis_maps = head(fields, angles.to(device))
        else:
            axis_maps = head(fields)
    losses = axis_maps.losses(axes) | center_maps.losses(centers)
    if detector.config.second_look:
        levels = pyramid(standardize(pictures))
        losses |= _axis_look_losses(detector, levels, axis_maps, axes, fast)
        losses |= _center_look_losses(detector, levels, center_maps, centers, fast)
    return losses


def some_angles(axes: Tensor, anchors: int) -> Tensor:
    """A few anchors, likelier those near a true axis. One head serves all, so a few will do."""
    angles = torch.arange(anchors) * math.pi / anchors
    near = (angle_gap(angles[:, None], from_segments(axes)[2]).abs() < 0.6 * math.pi / anchors).any(
        1
    )
    return angles[torch.multinomial(1 + 12.0 * near, ANGLES_PER_SCENE)]


def _axis_look_losses(
    detector: Detector, levels: Tensor, maps: AxisMaps, truths: list[Tensor], fast: torch.autocast
) -> Losses:
    """Train on the first look's best guesses, right or wrong, and then on their refinements."""
    candidates = [
        torch.cat([merge_axes(*maps.decode(i, limit=12))[0][:3], _jostle_axis(truth)])
        for i, truth in enumerate(truths)
    ]
    rounds = []
    for _ in range(2):
        crops = torch.cat([cut_halves(*pair) for pair in zip(levels, candidates, strict=True)])
        truth = torch.cat([nearest_axes(*pair) for pair in zip(candidates, truths, strict=True)])
        flat = torch.cat(candidates)
        with fast:
            answer = detector.axis_look.read(crops, from_segments(flat)[1] / detector.config.size)
        rounds.append(axis_losses(flat, answer, truth))
        candidates = [c[:3] for c in refine_axes(flat, answer).split([len(c) for c in candidates])]
    return {name: (rounds[0][name] + rounds[1][name]) / 2 for name in rounds[0]}


def _center_look_losses(
    detector: Detector, levels: Tensor, maps: CenterMaps, truths: list[Tensor], fast: torch.autocast
) -> Losses:
    """Train on the first look's best guesses, and on true centres moved a little."""
    candidates = [
        torch.cat(
            [
                merge_centers(*maps.decode(i, limit=4))[0][:3],
                _jostle_centers(truth[:2].repeat(2, 1)),
            ]
        )
        for i, truth in enumerate(truths)
    ]
    crops = torch.cat([unroll(*pair) for pair in zip(levels, candidates, strict=True)])
    truth = torch.cat([nearest_centers(*pair) for pair in zip(candidates, truths, strict=True)])
    flat = torch.cat(candidates)
    with fast:
        answer = detector.center_look.read(crops, flat[:, 3] / detector.config.size)
    return center_losses(flat, answer, truth)


def _jostle_axis(truth: Tensor) -> Tensor:
    """One of the true axes, if there are any, moved about as far as a guess might be."""
    midpoint, length, angle = from_segments(truth[torch.randperm(len(truth))[:1]])
    across, along, stretch, tilt = torch.randn(4, len(length)).to(truth)
    right, down = directions(angle)
    shift = length[:, None] * (0.03 * across[:, None] * right + 0.1 * along[:, None] * down)
    return to_segments(midpoint + shift, length * (0.2 * stretch).exp(), angle + 0.05 * tilt)


def _jostle_centers(truth: Tensor) -> Tensor:
    """The true centres, moved about as far as a guess might be."""
    noise = torch.randn_like(truth)
    place = truth[:, :2] + 0.12 * truth[:, 3:] * noise[:, :2] * torch.rand_like(noise[:, :1])
    return torch.cat([place, truth[:, 2:3], truth[:, 3:] * (0.2 * noise[:, 3:]).exp()], dim=1)
