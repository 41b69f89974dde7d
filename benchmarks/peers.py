"""Run a classical detector on pictures, for `compare.py`. Needs `pip install imgsym`.

`xfeatures` is Loy and Eklundh (2006), and `nxc` is Cicconet et al. (2017).
This file runs without torch, so that its time as a whole process is the peer's own.
"""

import argparse
import json
import math
import sys
from pathlib import Path

import cv2
import imgsym


def main() -> None:
    """Print each picture's axes as `symlearn detect --jsonl` does."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=["xfeatures", "nxc"])
    parser.add_argument("files", nargs="+", type=Path)
    options = parser.parse_args()
    settings = {"multiprocessing": False} if options.name == "nxc" else {}
    for file in options.files:
        picture, axes = cv2.imread(str(file)), []
        try:
            answer = imgsym.detect_axes(picture, detector=options.name, **settings)
        except Exception as error:  # they raise where they find no features
            print(f"{file}: {error!r}", file=sys.stderr)
            answer = []
        for angle, (x, y), length, score in zip(*answer, strict=True):
            dx, dy = length * math.cos(angle) / 2, -length * math.sin(angle) / 2
            axes.append({"x1": x - dx, "y1": y - dy, "x2": x + dx, "y2": y + dy, "score": score})
        height, width = picture.shape[:2]
        line = {"file": str(file), "width": width, "height": height, "axes": axes}
        print(json.dumps(line, default=float))


if __name__ == "__main__":
    main()
