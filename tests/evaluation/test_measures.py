import json
import math
from pathlib import Path

import pytest

from symlearn import Axis, Center, Symmetries
from symlearn.cli import main
from symlearn.data.labels import Labelled, TrueCenter
from symlearn.data.samples import FOLDER
from symlearn.evaluation import score
from symlearn.evaluation.measures import line_cost


def test_axes_worked_by_hand():
    truths = [Axis(20, 0, 20, 100), Axis(200, 0, 200, 100)]
    found = [
        Axis(20, 100, 20, 2, 0.9),  # in the frame of 128, its ends cost 1
        Axis(20, 0, 20, 100, 0.8),  # a repeat
        Axis(90, 0, 90, 100, 0.7),  # false
        Axis(204, 0, 204, 100, 0.6),  # costs 8
    ]
    report = score([Symmetries(256, 200, found)], [Labelled(Path(), truths, None)])
    # sAP: precision 1 up to recall 1/2, then 2/4. F: precision 2/3 at recall 1.
    assert report == {"images": 1, "axis_f": 80, "axis_top1": 100, "axis_sap": [50, 75, 75]}


def test_centres_worked_by_hand():
    truths = [TrueCenter(10, 10, 4), TrueCenter(50, 50, None)]
    found = [Center(10, 11, 5, 0.9), Center(52, 50, 3, 0.8)]  # squared distances 1 and 4
    report = score([Symmetries(128, 90, [], found)], [Labelled(Path(), None, truths)])
    assert (report["center_sap"], report["fold_sap"]) == ([50, 100, 100], [0, 25, 25])


def test_not_labelled_is_not_none():
    results = [Symmetries(9, 9, [Axis(0, 0, 0, 5, s)]) for s in (0.99, 0.01, 0.99)]
    labels = [Labelled(Path(), [], []), Labelled(Path(), [], []), Labelled(Path(), None, [])]
    assert score(results, labels) == {"images": 3, "false_alarms": 50}


def test_finding_nothing_scores_zero():
    report = score([Symmetries(9, 9)], [Labelled(Path(), [Axis(0, 0, 0, 5)], None)])
    assert report == {"images": 1, "axis_f": 0, "axis_top1": 0, "axis_sap": [0, 0, 0]}


@pytest.mark.parametrize(
    ("axis", "cost"),
    [
        (Axis(9, 0, 9, 50), 9),
        (Axis(11, 0, 11, 50), math.inf),
        (Axis(0, 80, 0, 130), 5),
        (Axis(8, 0, -8, 100), 0),
        (Axis(9, 0, -9, 100), math.inf),
    ],
)
def test_the_competitions_test(axis, cost):
    assert line_cost(axis, Axis(0, 0, 0, 100), 1) == pytest.approx(cost)


def test_the_command_on_the_samples(capsys):
    assert main(["evaluate", str(FOLDER), "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["images"] == 9
    assert report["axis_top1"] >= 75
