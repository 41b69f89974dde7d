"""Score a detector on a folder of labelled photos."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..detector import export, load_detector
from ..evaluation import evaluate


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's options."""
    add = parser.add_argument
    add("folder", type=Path, metavar="SET", help="a folder with a labels.json")
    add("--weights", type=Path, metavar="F", help="a weights file to use, not the shipped one")
    add("--json", action="store_true", help="print JSON, not a table")


def run(options: Namespace) -> int:
    """Print the measures."""
    report = evaluate(options.folder, export(load_detector(options.weights)))
    rows = (f"{name:14}{value}" for name, value in report.items())
    print(json.dumps(report) if options.json else "\n".join(rows))
    return 0
