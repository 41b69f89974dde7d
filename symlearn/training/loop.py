"""The training loop."""

import math
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset
from tqdm.auto import tqdm

from ..data.material import Material
from ..data.scenes import Scene, make_scene
from ..detector import PRESETS, Config, Detector, load_detector
from .objective import batch_losses, total
from .optimizer import Optimizer, rate_factor
from .run import Run

ASPECTS = (1.0, 1.2, 1.33, 1.5, 1.8)


class Batches(Dataset[list[Scene]]):
    """The scenes of each step. They depend on the seed and the step alone, so a run can resume."""

    def __init__(self, material: Material, size: int, batch: int, seed: int):
        self.material, self.size, self.batch, self.seed = material, size, batch, seed

    def __getitem__(self, step: int) -> list[Scene]:
        rng = np.random.default_rng(
            [self.seed, step, 1]
        )  # the 1 keeps them apart from scene_stream
        stretch = math.sqrt(rng.choice(ASPECTS))
        size = 2 * round(self.size * stretch / 2), 2 * round(self.size / stretch / 2)
        return [make_scene(rng, self.material, size) for _ in range(self.batch)]


def train(
    out: str | Path,
    config: Config | None = None,
    *,
    material: str | Path | None = None,
    init: str | Path | None = None,
    steps: int = 1000,
    batch: int = 8,
    rate: float = 5e-3,
    seed: int = 0,
    device: str | None = None,
    bfloat16: bool = False,
    workers: int = 0,
    save_every: int = 50,
) -> Detector:
    """Train a detector on synthetic scenes, and keep it in ``out/weights.safetensors``.

    The same call again resumes the run. Scenes are cut from the pictures under ``material``, or
    from procedural textures. With ``init``, training starts from that weights file and takes its
    configuration. The device is by default CUDA or MPS if there is one, or else the CPU.
    """
    if min(steps, batch, save_every) < 1 or min(seed, workers) < 0 or not rate > 0:
        raise ValueError(
            "steps, batch and rate must be positive, and seed and workers not negative"
        )
    torch.manual_seed(seed)
    detector = load_detector(init) if init else Detector(config or PRESETS["default"])
    if config not in (None, detector.config):
        raise ValueError(f"{init} has another configuration than the one asked for")
    detector.to(_device(device)).train()
    batches = Batches(Material(material), detector.config.size, batch, seed)
    settings = {"steps": steps, "batch": batch, "rate": rate, "seed": seed}
    paths = {"material": material, "init": init}
    resolved = {name: path and str(Path(path).resolve()) for name, path in paths.items()}
    run = Run(out, {"config": asdict(detector.config), **settings, **resolved})
    optimizer = Optimizer(detector)
    start = run.resume(detector, optimizer)

    loader = DataLoader(batches, batch_size=None, sampler=range(start, steps), num_workers=workers)
    progress = tqdm(loader, "training", initial=start, total=steps, unit="step", mininterval=1)
    recent = defaultdict(list)
    for step, scenes in enumerate(progress, start):
        torch.manual_seed(hash((seed, step)))
        losses = batch_losses(detector, scenes, bfloat16)
        loss = total(losses)
        loss.backward()
        optimizer.step(rate * rate_factor(step, steps))
        for name, value in {"loss": loss, **losses}.items():
            recent[name].append(value.item())
        progress.set_postfix(loss=f"{np.mean(recent['loss']):.2f}", refresh=False)
        if (step + 1) % save_every == 0 or step + 1 == steps:
            means = {name: round(float(np.mean(values)), 4) for name, values in recent.items()}
            run.save(detector, optimizer, {"step": step + 1, **means})
            recent.clear()
    return detector.eval()


def _device(name: str | None) -> torch.device:
    """The device of this name, or the best there is."""
    best = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    if name and name.partition(":")[0] not in ("cpu", best.type):
        raise ValueError(f"there is no device {name!r} here: try {best.type!r}")
    return torch.device(name) if name else best
