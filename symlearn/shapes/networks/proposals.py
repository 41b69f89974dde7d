"""The raw answers of the two networks for whole shapes, and PRS-Net's validation."""

from dataclasses import replace

import numpy as np
import torch

from ..data import Surface, voxelize
from ..geometric import distinct
from ..measures import sde
from ..motions import Array
from ..symmetries import Plane, RotationAxis, Symmetry
from .ji_liu import JiLiu, fit_planes
from .prs_net import PRSNet, samples_for

CLOUDS = 4
"""Ji and Liu's network marks this many samplings of a shape, and RANSAC takes them together."""
WORST_SDE, LEAST_ANGLE = 4e-4, 30
"""PRS-Net's validation drops an answer with more error, or this few degrees from a better one."""


@torch.no_grad()
def mark_points(network: JiLiu, surface: Surface) -> tuple[Array, Array]:
    """Points of the surface, and the chance that each is on a mirror plane."""
    some = np.arange(CLOUDS * network.config.points).reshape(CLOUDS, -1) % len(surface.points)
    clouds = torch.tensor(np.hstack([surface.points, surface.normals])[some], dtype=torch.float32)
    chances = network(clouds.to(next(network.parameters()).device)).sigmoid()
    return surface.points[some.ravel()], chances.flatten().cpu().double().numpy()


@torch.no_grad()
def propose(network: JiLiu | PRSNet, surface: Surface) -> list[Symmetry]:
    """What a network makes of a surface in the pose that it has, with no refinement or score."""
    if isinstance(network, JiLiu):
        return [*fit_planes(*mark_points(network, surface))]
    side = network.config.voxels
    voxels = torch.from_numpy(voxelize(surface.points[: samples_for(side)], side))[None]
    planes, turns = (x[0].tolist() for x in network(voxels.to(next(network.parameters()).device)))
    found: list[Symmetry] = [Plane.through(-d * np.array(n), n) for *n, d in planes]
    return found + [RotationAxis.through([0, 0, 0], direction, 2) for _, *direction in turns]


def validated(symmetries: list[Symmetry], surface: Surface) -> list[Symmetry]:
    """PRS-Net's validation: drop poor answers and repeats. An axis must allow every angle."""
    tried = [replace(s, order=0) if isinstance(s, RotationAxis) else s for s in symmetries]
    ranked = sorted(((sde(s, surface), s) for s in tried), key=lambda pair: pair[0])
    return distinct([s for error, s in ranked if error <= WORST_SDE], LEAST_ANGLE, 1)
