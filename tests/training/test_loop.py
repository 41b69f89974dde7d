import json
from dataclasses import replace

import pytest
import torch
from PIL import Image
from torch.testing import assert_close

from symlearn import detect, load_detector, sample_photos
from symlearn.cli import main
from symlearn.data import Material
from symlearn.detector import PRESETS, Detector
from symlearn.detector.weights import learned_state
from symlearn.training import batch_losses, loop, total, train
from symlearn.training.optimizer import Optimizer

TINY = PRESETS["tiny"]


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("device", ["cpu", "cuda", "mps"])
def test_every_preset_learns_a_batch_with_all_its_weights(preset, device):
    if not getattr(torch, device).is_available():
        pytest.skip(f"no {device} device")
    detector = Detector(replace(PRESETS[preset], size=64)).to(device)
    optimizer, batch, history = Optimizer(detector), loop.Batches(Material(), 64, 4, 0)[1], []
    for _ in range(12):
        torch.manual_seed(0)
        loss = total(batch_losses(detector, batch))
        loss.backward()
        assert all(p.grad is not None for p in detector.parameters())
        optimizer.step(5e-3)
        history.append(loss.item())
    assert history[-1] < 0.85 * history[0]


def test_a_stopped_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    settings = {"config": TINY, "steps": 6, "batch": 2, "save_every": 2, "device": "cpu"}
    unbroken = train(tmp_path / "a", **settings)

    def stop_at_step_three(step, steps, rate_factor=loop.rate_factor):
        if step == 3:
            raise KeyboardInterrupt
        return rate_factor(step, steps)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, "rate_factor", stop_at_step_three)
        train(tmp_path / "b", **settings)
    train(tmp_path / "b", **settings)
    resumed = load_detector(tmp_path / "b/weights.safetensors")
    assert_close(learned_state(resumed), learned_state(unbroken), rtol=0, atol=0)
    assert (tmp_path / "a/metrics.jsonl").read_text() == (tmp_path / "b/metrics.jsonl").read_text()


def test_a_folder_that_holds_something_else_is_refused(tmp_path):
    train(tmp_path / "run", TINY, steps=1, batch=2)
    with pytest.raises(ValueError, match="differs in seed"):
        train(tmp_path / "run", TINY, steps=1, batch=2, seed=1)
    with pytest.raises(ValueError, match="not empty"):
        train(tmp_path, TINY, steps=1)


def test_a_loss_that_is_not_finite_stops_the_run_and_keeps_the_last_weights(tmp_path, monkeypatch):
    factors = iter([1, torch.nan])
    monkeypatch.setattr(loop, "total", lambda losses: total(losses) * next(factors))
    with pytest.raises(FloatingPointError, match="not finite"):
        train(tmp_path, TINY, steps=3, batch=2, save_every=1)
    assert load_detector(tmp_path / "weights.safetensors").config == TINY


def test_the_command_trains_on_a_folder_and_then_from_its_weights(tmp_path, capsys):
    (tmp_path / "material").mkdir()
    Image.effect_noise((50, 30), 60).save(tmp_path / "material/a.png")
    common = ["train", "--steps", "2", "--batch", "2", "--material", str(tmp_path / "material")]
    assert main([*common, "--preset", "tiny", "--out", str(tmp_path / "first")]) == 0
    out, err = capsys.readouterr()
    assert "2/2" in err
    assert main([*common, "--init", out.strip(), "--out", str(tmp_path / "second")]) == 0
    assert json.loads((tmp_path / "second/metrics.jsonl").read_text())["step"] == 2
    assert detect(sample_photos()["crab"], 0, tmp_path / "second/weights.safetensors").axes
