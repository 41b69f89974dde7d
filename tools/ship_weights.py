"""Make a run's weights the shipped ones, with quick stages and a threshold of their own.

Those of the paper's architecture become the weights named "local".

The threshold is the lowest at which an axis is found in no more than a fifth of the validation
photos that are labelled as having none. Many of those photos do hold a slight symmetry. The local
weights, whose false alarms are chance similarities, are allowed a tenth.
"""

import argparse
import copy
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from symlearn import detect_many
from symlearn.data import read_labels
from symlearn.detector import Detector, Stages, export, load_detector, save_detector
from symlearn.detector._weights import LOCAL, SHIPPED

QUICK_STAGES = Stages(all_ways=False, axis_rounds=(12, 6), center_rounds=(6, 4), unlikely=0.02)
FALSE_ALARMS = {"wide": 0.2, "local": 0.1}
EARLIER_SHARE = 0.2


@torch.no_grad()
def average(tuned: Detector, earlier: Detector) -> None:
    """Move fine-tuned weights part of the way back, which restores much of what they forgot.

    The refiner of centres goes all the way, since on these photos it forgets more than it learns.
    """
    for weight, earlier_weight in zip(tuned.parameters(), earlier.parameters(), strict=True):
        weight.lerp_(earlier_weight, EARLIER_SHARE)
    if tuned.config.second_look:
        tuned.center_refiner = earlier.center_refiner


def choose_threshold(detector: Detector, validation: Path) -> float:
    """The threshold, rounded up to a hundredth."""
    files = [photo.file for photo in read_labels(validation, "val") if photo.axes == []]
    results = detect_many(files, 0, detector).values()
    highest_scores = [max((axis.score for axis in found.axes), default=0) for found in results]
    allowed = FALSE_ALARMS[detector.config.matching]
    return math.ceil(100 * np.quantile(highest_scores, 1 - allowed)) / 100


def main() -> None:
    """Write the weights, and print their stages."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weights", type=Path)
    parser.add_argument("--val", type=Path, required=True, help="a set labelled for axes")
    parser.add_argument("--average", type=Path, help="the weights that fine-tuning began with")
    parser.add_argument("--out", type=Path, help="(the file in the package)")
    options = parser.parse_args()

    detector = load_detector(options.weights)
    if options.average:
        average(detector, load_detector(options.average))
    exported = export(copy.deepcopy(detector))
    is_local = detector.config.matching == "local"
    if not is_local:
        exported.stages = QUICK_STAGES
    threshold = choose_threshold(exported, options.val)
    detector.stages = replace(exported.stages, threshold=threshold)
    save_detector(detector, options.out or (LOCAL if is_local else SHIPPED))
    print(detector.stages)


if __name__ == "__main__":
    main()
