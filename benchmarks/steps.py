"""The CPU time, on one thread, of local matching and of a training step of each preset."""

import argparse
import time
from collections.abc import Callable
from itertools import islice

import torch

from symlearn.data import scene_stream
from symlearn.detector import PRESETS, Detector
from symlearn.groups import dihedral
from symlearn.matching import ReflectionalMatching, RotationalMatching
from symlearn.runs import Optimizer
from symlearn.training import batch_losses, total

BATCH = 8
PATIENCE = 5
"""A job is repeated until it has used this many seconds."""


def cpu_seconds(job: Callable[[], object]) -> float:
    """The shortest of a job's runs."""
    times: list[float] = []
    while sum(times) < PATIENCE:
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def time_matching() -> None:
    """Both modules, on three fields of 32 by 32 cells, as pictures of 128 px give."""
    group = dihedral(8)
    modules = [ReflectionalMatching(group), RotationalMatching(group)]
    fields = torch.randn(BATCH, 3, len(group), 32, 32, requires_grad=True)

    def forward() -> torch.Tensor:
        return sum(module(fields).square().sum() for module in modules)

    alone, both = cpu_seconds(forward), cpu_seconds(lambda: forward().backward())
    print(f"local matching: forward {alone:.3f} s, forward and backward {both:.3f} s")


def time_step(name: str) -> None:
    """One step in float32, and apart from it the making of its scenes."""
    config = PRESETS[name]
    batch = 1 if name == "paper" else BATCH  # eight would not fit a laptop's memory
    stream = scene_stream(size=(config.size, config.size), simple=name == "tiny")
    start = time.process_time()
    scenes = list(islice(stream, 5 * batch))[:batch]
    making = (time.process_time() - start) / 5

    detector = Detector(config)
    optimizer = Optimizer(detector)

    def step() -> None:
        total(batch_losses(detector, scenes)).backward()
        optimizer.step(1e-3)

    seconds = cpu_seconds(step)
    print(f"{name:8} {batch} of {config.size} px: step {seconds:.3f} s, scenes {making:.3f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("presets", nargs="*", default=list(PRESETS), help="by default, all")
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    time_matching()
    for preset in options.presets:
        time_step(preset)
