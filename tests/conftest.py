import gc
import math

import pytest
import torch
from hypothesis import settings

from symlearn.backbone import field_type
from symlearn.backbone.steerable import enn
from symlearn.groups import centered_grid, dihedral, rotation_matrix, standard

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    """Spare the garbage collector from searching all that has been imported, again and again."""
    gc.freeze()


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
def follows_e2cnn():
    """Assert that an e2cnn module's out_type and shape are true, by e2cnn's own transform."""

    def check(module, x, group):
        output = module(x)
        assert output.type == module.out_type and output.tensor.std() > 0
        assert output.shape == module.evaluate_output_shape(x.shape)
        for g in group.grid_elements:
            element = (int(g.flip), g.turns) if group.flips else g.turns
            got, wanted = module(x.transform(element)).tensor, output.transform(element).tensor
            errors = (got - wanted).square().mean(dim=(0, 2, 3)).sqrt()  # of each channel
            assert (errors <= 1e-3 * wanted.square().mean(dim=(0, 2, 3)).sqrt() + 1e-6).all(), g

    return check


@pytest.fixture
def wrong_fields():
    """What might be passed for two regular fields of D4, each with the end of its refusal."""
    right = torch.randn(1, 2, 8, 4, 4)
    return [
        (right.flatten(1, 2), r"not \(1, 16, 4, 4\).*x.unflatten\(1, \(-1, 8\)\)"),
        (right[0], r"not \(2, 8, 4, 4\)"),
        (right.transpose(1, 2), r"not \(1, 8, 2, 4, 4\)"),
        (right.repeat(1, 1, 2, 1, 1), r"not \(1, 2, 16, 4, 4\)"),
        (right.long(), "not one of torch.int64"),
        (right.numpy(), "not ndarray"),
        (enn.GeometricTensor(right.flatten(1, 2), field_type(dihedral(4), 2)), "matching.enn"),
    ]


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
