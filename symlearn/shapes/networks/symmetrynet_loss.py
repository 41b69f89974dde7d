"""SymmetryNet's multi-task loss. Slots are paired with true symmetries by Hungarian matching."""

import math

import torch
import torch.nn.functional as F
from jaxtyping import Float
from scipy.optimize import linear_sum_assignment
from torch import Tensor

from .symmetrynet import SLOTS, SymmetryNet, Votes

Truth = Float[Tensor, "batch symmetry 7"]
"""Each row is a direction, a point and an order. A plane's order is 1; NaN rows are padding."""
WEIGHTS = {"type": 2, "direction": 2, "place": 4, "order": 0.2, "counterpart": 1, "heat": 0.1}
HEAT_POINTS, HEAT_RADIUS = 16, 0.06


@torch.no_grad()
def match(votes: Votes, truth: Truth) -> tuple[Tensor, Tensor, Tensor]:
    """The best one-to-one pairs of a slot and a symmetry of its kind: (batch, slot, symmetry).

    A pair's benefit is the mean cosine of its directions, with a little for the slot's confidence.
    """
    cosines = (votes.directions[:, :, :16] @ truth[:, None, :, :3].mT).abs().mean(dim=2)
    benefits = (cosines + 0.1 * votes.logits.sigmoid().mean(dim=2, keepdim=True)).cpu().numpy()
    pairs = []
    for i, orders in enumerate(truth[..., 6].cpu().numpy()):
        for start, wanted in ((0, orders == 1), (SLOTS, (orders == 0) | (orders > 1))):
            rows = wanted.nonzero()[0]
            slots, chosen = linear_sum_assignment(benefits[i, start : start + SLOTS][:, rows], True)
            pairs += [(i, start + slot, row) for slot, row in zip(slots, rows[chosen], strict=True)]
    batch, slot, row = torch.tensor(pairs, dtype=torch.long, device=truth.device).view(-1, 3).T
    return batch, slot, row


def true_counterparts(
    points: Float[Tensor, "pair point 3"], truth: Float[Tensor, "pair 7"]
) -> Float[Tensor, "2 pair point 3"]:
    """Mirror images, or images a step of the axis either way. A continuous step is a half turn."""
    direction, place, order = truth[:, None].split([3, 3, 1], dim=-1)
    along = ((points - place) * direction).sum(dim=-1, keepdim=True) * direction
    spoke, angle = points - place - along, math.tau / order.where(order > 0, 2)
    straight = place + along.where(order != 1, -along) + angle.cos() * spoke
    sideways = angle.sin() * torch.linalg.cross(direction, spoke)
    return torch.stack([straight + sideways, straight - sideways])


def symmetrynet_losses(
    network: SymmetryNet, votes: Votes, points: Float[Tensor, "batch point 3"], truth: Truth
) -> dict[str, Tensor]:
    """Each weighted term, as a mean over the batch. Only the type counts for an unpaired slot."""
    if not (votes.logits.isfinite().all() and votes.directions.isfinite().all()):
        raise FloatingPointError("the network's output, and so its loss, is not finite")
    batch, slot, row = match(votes, truth)
    wanted, present = truth[batch, row], torch.zeros_like(votes.logits)
    present[batch, slot] = 1
    direction, place, order = wanted[:, None].split([3, 3, 1], dim=-1)
    said, is_axis = votes.directions[batch, slot], slot >= SLOTS
    miss = votes.places[batch, slot] - place
    along = (miss * direction).sum(dim=-1, keepdim=True) * direction
    classes = (order[is_axis, 0].long() - 1).clamp(min=0).expand(-1, points.shape[1])
    orders = votes.orders[batch[is_axis], slot[is_axis] - SLOTS]
    losses = {
        "type": F.binary_cross_entropy_with_logits(votes.logits, present, reduction="none") / 2,
        "direction": (said - direction * (said * direction).sum(-1, True).sign()).norm(dim=-1),
        "place": along.where(order == 1, miss - along).norm(dim=-1) + 0.3 * miss.norm(dim=-1),
        "order": F.cross_entropy(orders.mT, classes, reduction="none"),
    }
    if network.config.counterparts:
        images = true_counterparts(points[batch], wanted)
        losses["counterpart"] = (votes.counterparts[batch, slot] - images).norm(dim=-1).amin(dim=0)
        near = (torch.cdist(images[:, :, :HEAT_POINTS], points[batch]) < HEAT_RADIUS).any(dim=0)
        near = torch.cat([near, ~near.any(dim=-1, keepdim=True)], dim=-1)
        heat = network.heat_maps(votes, HEAT_POINTS)[batch, slot].log_softmax(dim=-1)
        losses["heat"] = -(heat * near).sum(dim=-1) / near.sum(dim=-1)
    return {name: WEIGHTS[name] * x.mean(dim=-1).sum() / len(points) for name, x in losses.items()}
