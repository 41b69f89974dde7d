"""Ring matching: the Fourier form of Eq. 23, which sees folds that the group does not have.

Walk round a ring and look at the features from the ray's own direction. Round a k-fold centre the
view repeats k times, so its Fourier transform has energy only at multiples of k.
"""

import math
from collections.abc import Sequence

import torch
from einops import rearrange
from jaxtyping import Float
from torch import Tensor

from ..backbone import Fields
from ..groups import Group, centered_grid, sample, steering


def ring_points(
    radii: Float[Tensor, "*batch ring"], rays: int
) -> Float[Tensor, "*batch ray ring 2"]:
    """Offsets on rings. Ray 0 points down, and the others follow anticlockwise."""
    angles = torch.arange(rays).to(radii) * math.tau / rays
    directions = torch.stack([angles.sin(), angles.cos()], dim=-1)
    return directions[:, None] * radii[..., None, :, None]


def harmonic_energy(signal: Float[Tensor, "batch ray ..."]) -> Float[Tensor, "batch harmonic ..."]:
    """The squared Fourier coefficients round a ring: the same from any start, in either sense.

    >>> three_fold = torch.tensor([[2.0, -1, -1] * 3])
    >>> harmonic_energy(three_fold).round().tolist()
    [[0.0, 0.0, 0.0, 1.0, 0.0]]
    """
    rays = signal.shape[1]
    phase = torch.outer(torch.arange(rays // 2 + 1), torch.arange(rays)) % rays
    angles = phase.to(signal.device, torch.promote_types(signal.dtype, torch.float32))
    angles = angles * math.tau / rays
    waves = torch.cat([angles.cos(), angles.sin()]).to(signal) / rays
    real, imaginary = (waves @ signal.reshape(len(signal), rays, -1)).square().chunk(2, dim=1)
    return (real + imaginary).view(len(signal), -1, *signal.shape[2:])


def ring_matching(
    fields: Fields, group: Group, radii: Sequence[float], rays: int = 24, step: int = 1
) -> Float[Tensor, "batch harmonic field ring h2 w2"]:
    """The energy of each harmonic round every ``step``-th cell. Each channel is a scalar field.

    Of each fibre, steered to its ray, it reads the channels e and b: the response along the ray,
    and its mirror image. A flip swaps the two, so their sum is invariant.
    """
    batch, _, _, height, width = fields.shape
    if rays % math.lcm(group.n, 4) or height % step or width % step:
        raise ValueError(
            f"{rays} rays and a step of {step} on {width} x {height} cells would break "
            f"equivariance: {math.lcm(group.n, 4)} must divide the rays, and the step the sizes"
        )
    angles = torch.arange(rays).to(fields) * math.tau / rays
    along_ray = steering(group, -angles)[:, :: group.n]
    steered = torch.einsum("rsg,bfghw->brfshw", along_ray, fields)

    cells = centered_grid(height // step, width // step, fields) * step
    points = ring_points(fields.new_tensor(radii), rays)[:, :, None, None] + cells
    seen = sample(
        rearrange(steered, "b r f s h w -> r (b f s) h w").to(fields), points.flatten(1, 2)
    ).view(rays, batch, fields.shape[1], -1, *points.shape[1:4])
    return harmonic_energy(seen[None])[0].sum(dim=3).transpose(0, 1)
