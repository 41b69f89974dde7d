import json
import math

import pytest

from symlearn import Axis
from symlearn.data.labels import Labelled, TrueCenter, read_labels


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(encoding, tmp_path):
    (tmp_path / "images").mkdir()
    (tmp_path / "images/é.jpg").touch()
    entry = {
        "file": "images\\é.jpg",
        "axes": [[1, 2, 3, 4]],
        "centers": [{"x": 5, "y": 6, "fold": 12}],
    }
    text = json.dumps({"images": [entry]}, ensure_ascii=False, indent=1)
    (tmp_path / "labels.json").write_text(text, encoding, newline="\r\n")
    wanted = Labelled(tmp_path / "images/é.jpg", [Axis(1, 2, 3, 4)], [TrueCenter(5, 6, 0)])
    assert read_labels(tmp_path) == [wanted]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"file": "gone.jpg"}, "no picture"),
        ({"axes": [[1, 2, 3]]}, "an axis is"),
        ({"axes": [[1, 2, 1, 2]]}, "two different ends"),
        ({"axes": [[1, 2, 3, math.nan]]}, "an axis is"),
        ({"centers": [{"x": 1}]}, "'y' is missing"),
        ({"centers": [{"x": 1, "y": 2, "fold": 1}]}, "a fold of"),
    ],
)
def test_a_fault_is_reported_by_entry(entry, cause, tmp_path):
    (tmp_path / "a.jpg").touch()
    images = [{"file": "a.jpg"}, {"file": "a.jpg", **entry}]
    (tmp_path / "labels.json").write_text(json.dumps({"images": images}))
    with pytest.raises(ValueError, match=rf"labels\.json, entry 2: .*{cause}"):
        read_labels(tmp_path)
