import pytest
import torch
from torch.torch_version import TorchVersion

from symlearn.runs.processes import joined


@pytest.fixture
def a_mac(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: torch.device("mps"))


def test_apples_gpu_is_not_taken_unasked(a_mac):
    with joined(None) as process:
        assert process.device.type == "cpu"


def test_apples_gpu_needs_a_torch_that_can_train_on_it(a_mac, monkeypatch):
    monkeypatch.setattr(torch, "__version__", TorchVersion("2.9.1"))
    with pytest.raises(ValueError, match=r"torch 2\.12 or later"), joined("mps"):
        pass
    monkeypatch.setattr(torch, "__version__", TorchVersion("2.13.0"))
    with joined("mps") as process:
        assert process.device.type == "mps"
