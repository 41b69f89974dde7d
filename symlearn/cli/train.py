"""Train a detector on synthetic scenes. The same command again resumes."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..detector import PRESETS
from ..training import train
from .text import printable


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's options."""
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="RUN", help="the run's folder")
    add("--preset", choices=PRESETS, help="the network (default, or that of --init)")
    add(
        "--material", type=Path, metavar="DIR", help="pictures to cut scenes from (procedural ones)"
    )
    add("--init", type=Path, metavar="WEIGHTS", help="start from this weights file")
    add("--steps", type=int, default=1000, metavar="N", help="(%(default)s)")
    add("--batch", type=int, default=8, metavar="N", help="scenes in each step (%(default)s)")
    add("--rate", type=float, default=5e-3, help="the highest learning rate (%(default)s)")
    add("--seed", type=int, default=0, metavar="N", help="(%(default)s)")
    add("--device", help="cpu, cuda or mps (the best there is)")
    add("--bfloat16", action="store_true", help="about twice as fast, where the hardware has it")
    add("--workers", type=int, default=0, metavar="N", help="processes that make scenes (0)")


def run(options: Namespace) -> int:
    """Train, and print where the weights are."""
    settings = {k: v for k, v in vars(options).items() if k not in ("preset", "run")}
    train(config=PRESETS.get(options.preset), **settings)
    print(printable(options.out / "weights.safetensors"))
    return 0
