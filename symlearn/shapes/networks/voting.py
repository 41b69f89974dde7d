"""From SymmetryNet's votes to symmetries: cluster them, and check each against the view."""

from dataclasses import replace

import numpy as np
import torch

from ..geometric import refine
from ..motions import Array
from ..symmetries import Plane, RotationAxis, Symmetry
from ..views import HIDDEN, Sight, Space, mirrored
from .symmetrynet import ORDERS, SLOTS, SymmetryNet

VOTERS, EPS, LEAST = 100, 0.1, 0.04
"""The points that vote, DBSCAN's radius, and the least share of their weight in a cluster."""
REACHES = tuple(np.geomspace(0.06, 0.02, 8))
DAMPING = 3e-3
CONFLICT = 0.06
"""The share of images in free space that halves a score."""


@torch.no_grad()
def cast_votes(network: SymmetryNet, sight: Sight) -> dict[str, Array]:
    """Arrays of (slot, voter, ...): ``weights``, ``directions``, ``places`` and ``orders``.

    Half of the voters see the view's mirror image, so the votes favour neither side.
    """
    some = np.random.default_rng(0).choice(len(sight.points), 600)
    picture, pixels = sight.picture / np.float32(255), sight.pixels[some].astype(int)
    flip = np.array([[1, 1, 1], [-1, 1, 1]], np.float32)[:, None]
    clouds = np.hstack([sight.points, sight.normals])[some] * np.tile(flip, 2)
    other_picture, other_pixels = mirrored(picture, pixels)
    inputs = np.stack([picture, other_picture]), clouds, np.stack([pixels, other_pixels])
    votes = network(*(torch.from_numpy(x).to(network.anchors.device) for x in inputs))
    both = {
        "weights": votes.logits.sigmoid().cpu().numpy() / VOTERS,
        "directions": votes.directions.cpu().numpy() * flip[:, None],
        "places": votes.places.cpu().numpy() * flip[:, None],
        "orders": votes.orders.softmax(dim=-1).cpu().numpy(),
    }
    return {name: np.hstack(x[:, :, : VOTERS // 2], dtype=float) for name, x in both.items()}


def cluster(weights: Array, directions: Array, places: Array) -> list[tuple[Array, Array, Array]]:
    """DBSCAN over weighted votes: for each cluster, its weights, mean direction and mean place.

    A direction d and its opposite are one answer, so votes are compared by the matrix ``d d^T``.
    """
    from sklearn.cluster import DBSCAN  # slow to import, and only views need it

    squares = directions[:, :, None] * directions[:, None]
    features = np.hstack([squares.reshape(-1, 9) / 2**0.5, places / 2])
    labels = DBSCAN(EPS, min_samples=1000).fit_predict(features, None, weights * 1000 / LEAST)
    shares = [weights * (labels == label) for label in range(labels.max() + 1)]
    return [
        (w, np.linalg.eigh(np.tensordot(w, squares, 1))[1][:, -1], w @ places / w.sum())
        for w in shares
    ]


def tally(votes: dict[str, Array]) -> list[Symmetry]:
    """A symmetry for each cluster. Its score is its weight: 1 for a full vote from each point."""
    names, found = ("weights", "directions", "places"), list[Symmetry]()
    for weights, direction, place in cluster(*(np.concatenate(votes[n][:SLOTS]) for n in names)):
        found.append(Plane.through(place, direction, min(1.0, float(weights.sum()))))
    for weights, direction, place in cluster(*(np.concatenate(votes[n][SLOTS:]) for n in names)):
        order = ORDERS[(weights @ np.concatenate(votes["orders"])).argmax()]
        found.append(RotationAxis.through(place, direction, order, min(1.0, float(weights.sum()))))
    return sorted(found, key=lambda s: -s.score)


def polished(symmetries: list[Symmetry], sight: Sight, space: Space) -> list[Symmetry]:
    """ICP on the images that the camera could have seen: not hidden, and facing it."""

    def visible(images: Array, normals: Array) -> Array:
        return (space.at(images) != HIDDEN) & (normals[..., 2] < -0.2)

    return refine(symmetries, sight.surface(), REACHES, 400, trust=visible, damping=DAMPING)


def verified(symmetries: list[Symmetry], sight: Sight, space: Space) -> list[Symmetry]:
    """Lower the score of a symmetry that would put surface where the camera saw none."""
    return [
        replace(s, score=s.score / (1 + (space.conflict(s, sight.points) / CONFLICT) ** 2))
        for s in symmetries
    ]
