"""Time and score symlearn beside the classical detectors, each as one whole process."""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path

from symlearn import Axis, Symmetries
from symlearn.data import read_labels
from symlearn.evaluation import Comparison


def main() -> None:
    """Print a row for each detector."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="a labelled set")
    parser.add_argument("--peers", nargs="*", default=["xfeatures", "nxc"])
    parser.add_argument("--python", default=sys.executable, help="an interpreter that has imgsym")
    options = parser.parse_args()
    labels = read_labels(options.folder)
    commands = {
        "symlearn": [sys.executable, "-m", "symlearn", "detect", "--jsonl", "--min-score=0"]
    }
    for name in options.peers:
        commands[name] = [options.python, str(Path(__file__).with_name("peers.py")), name]

    for name, command in commands.items():
        start = time.perf_counter()
        output = subprocess.check_output([*command, *(photo.file for photo in labels)])
        seconds = (time.perf_counter() - start) / len(labels)
        results = []
        for line in map(json.loads, output.splitlines()):
            axes = sorted((Axis(**axis) for axis in line["axes"]), key=lambda axis: -axis.score)
            results.append(Symmetries(line["width"], line["height"], axes))
        print(
            f"{name:10}{seconds:6.3f} s a photo  {Comparison(results, labels).report()}", flush=True
        )


if __name__ == "__main__":
    main()
