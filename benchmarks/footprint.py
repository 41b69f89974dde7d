"""Time and peak memory of `symlearn detect` as a whole process, on Linux."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

SAMPLES = sorted((Path(__file__).parents[1] / "data_samples").glob("*.jpg"))
DETECT = ["-m", "symlearn", "detect"]


def measure(*arguments: str | Path) -> tuple[float, float]:
    """The seconds and gigabytes that Python takes with these arguments."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{arguments[:3]} failed")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9


def main() -> None:
    """Print a row for each job."""
    for name, job in {
        "import torch": ["-c", "import torch"],
        "one photo": [*DETECT, SAMPLES[0]],
    }.items():
        print(f"{name:16}{statistics.median(measure(*job)[0] for _ in range(5)):6.2f} s")
    for count in (100, 1000):
        seconds, memory = measure(*DETECT, *islice(cycle(SAMPLES), count))
        print(f"{count:<5}photos     {seconds / count:6.3f} s a photo, {memory:.2f} GB")
    with tempfile.TemporaryDirectory() as folder:
        large = Path(folder) / "large.jpg"
        enlarge = (
            "import sys, PIL.Image as I; I.open(sys.argv[1]).resize((8000, 6000)).save(sys.argv[2])"
        )
        measure("-c", enlarge, SAMPLES[0], large)
        print("48 megapixels   {:6.2f} s, {:.2f} GB".format(*measure(*DETECT, large)))


if __name__ == "__main__":
    main()
