"""The training loop."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.utils.data import DataLoader
from tqdm import tqdm

from ..data import Material
from ..data.augment import load_photo
from ..detector import PRESETS, Config, Detector, load_detector
from .batches import Batches
from .optimizer import Optimizer
from .processes import joined
from .recipe import FINE_TUNING, PAPER, Recipe
from .run import Row, Run
from .sets import Folder, fingerprint, read_sets, validate
from .step import backward, check_finite


def train(
    out: Folder,
    config: Config | None = None,
    *,
    data: Folder | Sequence[Folder] = (),
    val: Folder | None = None,
    material: Folder | Material | None = None,
    init: str | Path | None = None,
    seed: int = 0,
    device: str | None = None,
    bfloat16: bool = False,
    accumulate: int | None = None,
    workers: int = 0,
    save_every: int | None = None,
    watch: Callable[[Detector, list[Row]], None] | None = None,
    **changes: Any,
) -> Detector:
    """Train a detector, keep it in ``out/weights.safetensors``, and return what is kept there.

    The same call again resumes the run. It trains on the labelled folders ``data``, or else on
    synthetic scenes cut from ``material``. With ``val``, or a validation split in ``data``, it
    keeps the best weights and not the last. ``init`` is a weights file to start from.
    ``changes`` override the :class:`Recipe`: ``steps``, ``batch``, ``rate`` and so on.
    ``watch`` takes the place of the progress bar, and is called whenever the run saves.
    """
    if min(seed, workers) < 0 or any(n is not None and n < 1 for n in (accumulate, save_every)):
        raise ValueError(
            "seed and workers cannot be negative, nor accumulate or save_every under 1"
        )
    folders = [data] if isinstance(data, str | Path) else list(data)
    labels, validation = read_sets(folders, val)
    torch.manual_seed(seed)
    detector = load_detector(init) if init else Detector(config or PRESETS["default"])
    if config not in (None, detector.config):
        raise ValueError(f"{init} has another configuration than the one asked for")
    usual = PAPER if config == PRESETS["paper"] else FINE_TUNING if init and labels else Recipe()
    recipe = replace(usual, **changes)
    material = material if isinstance(material, Material) else Material(material)
    long_side = detector.config.size * 3 // (3 if detector.config.long_side else 2)
    reading = tqdm(labels, "reading photos", leave=False, disable=None, delay=1)
    photos = [load_photo(photo, long_side) for photo in reading]
    save_every = save_every or max(50, recipe.steps // 10_000 * 100)
    run = Run(out)
    settings = {
        "config": asdict(detector.config), **asdict(recipe), "seed": seed,
        "data": fingerprint(labels), "val": fingerprint(validation),
        "material": material.folder and str(material.folder),
        "init": init and hashlib.sha256(Path(init).read_bytes()).hexdigest(),
    }  # fmt: skip

    with joined(device) as process:
        if recipe.batch < process.count:
            raise ValueError(
                f"a batch of {recipe.batch} is too small for {process.count} processes"
            )
        if leader := process.rank == 0:
            run.claim(settings)
        process.wait_for_all()
        detector.to(process.device).train(not recipe.freeze_norm)
        optimizer = Optimizer(detector, recipe.paper)
        start = run.resume(detector, optimizer)
        process.wait_for_all()

        def save(step: int, recent: list[Row]) -> None:
            means = {
                name: np.mean([row[name] for row in recent]) for name in next(iter(recent), ())
            }
            row = {name: round(float(mean), 4) for name, mean in means.items() if mean}
            run.save(detector, optimizer, {"step": step, **row, **validate(detector, validation)})
            if watch:
                watch(detector, run.metrics)

        if leader and not run.metrics:
            save(0, [])
        batches = Batches(
            material, detector.config, recipe.batch, seed, photos, recipe.synthetic,
            recipe.simple, process.rank, process.count,
        )  # fmt: skip
        steps, recent = range(start, recipe.steps), []
        loader = DataLoader(batches, batch_size=None, sampler=steps, num_workers=workers)
        quiet = bool(watch) or not leader
        with tqdm(
            loader, "training", recipe.steps, initial=start, mininterval=1, disable=quiet
        ) as bar:
            for step, scenes in enumerate(bar, start):
                torch.manual_seed(hash((seed, step, process.rank)))
                seeds = [hash((seed, number)) for number in batches.numbers(step)]
                parts = accumulate or (max(1, len(scenes) // 2) if recipe.paper else 1)
                try:
                    recent.append(
                        backward(detector, scenes, seeds, recipe, process, parts, bfloat16)
                    )
                    optimizer.step(recipe.rate_at(step))
                    if (step + 1) % save_every == 0 or step + 1 == recipe.steps:
                        check_finite(detector, scenes[0])
                        bar.set_postfix(loss=f"{np.mean([row['loss'] for row in recent]):.2f}")
                        if leader:
                            save(step + 1, recent)
                        recent = []
                except FloatingPointError as error:
                    raise FloatingPointError(
                        f"step {step + 1}: {error}. {run.weights} holds the last good weights; "
                        "try a lower rate in another folder"
                    ) from error
        process.wait_for_all()
    return load_detector(run.weights).to(process.device)
