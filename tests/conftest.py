import math

import pytest
import torch
from hypothesis import settings

from symlearn.groups import centered_grid, rotation_matrix, standard

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture
def waves():
    """Make a smooth random pattern, as a function of points, that some matrices leave unchanged."""

    def make(matrices=(((1, 0), (0, 1)),), channels=3, wavelength=12):
        turns = rotation_matrix(torch.rand(channels, 24).double() * math.tau)[..., 0]
        frequencies = turns * (0.3 + torch.rand(channels, 24, 1)) * math.tau / wavelength
        phases = torch.rand(channels, 24) * math.tau

        def pattern(points):
            moved = torch.stack([points.double() @ torch.as_tensor(m).double() for m in matrices])
            angles = torch.einsum("m...i,cki->m...ck", moved, frequencies) + phases
            return (angles.cos().sum(dim=(0, -1)) / math.sqrt(12 * len(matrices))).movedim(-1, 0)

        return pattern

    return make


@pytest.fixture
def oriented():
    """Make exact regular fields from a pattern: channel g reads it at x + g q, for a fixed q."""

    def make(pattern, group, size):
        grid = centered_grid(size, size, torch.zeros(0).double())
        offset = torch.tensor([1.0, 2.5]).double()
        values = torch.stack([pattern(grid + standard(g) @ offset) for g in group], dim=1)
        return (values - values.mean(dim=1, keepdim=True))[None].float()

    return make


@pytest.fixture
def through_training():
    """Yield a module in train mode and in eval mode, before and after an optimiser step."""

    def states(module, loss):
        optimizer = torch.optim.SGD(module.parameters(), lr=0.05)
        yield module.train()
        yield module.eval()
        before = [p.clone() for p in module.parameters()]
        loss(module.train()).backward()
        torch.nn.utils.clip_grad_norm_(module.parameters(), 5)
        optimizer.step()
        assert any(not torch.equal(a, b) for a, b in zip(before, module.parameters(), strict=True))
        yield module
        yield module.eval()

    return states
