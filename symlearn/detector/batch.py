"""Detect in many files, on several cores."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import torch

from ..data import PictureError, read_picture
from ..runs.cores import use_cores
from ..symmetries import Symmetries
from .inference import detect
from .network import Detector

MOST_THREADS = 4


def detect_files(
    files: Sequence[Path], min_score: float | None, detector: Detector
) -> Iterator[Symmetries | PictureError]:
    """Detect in many files, faster than one by one.

    The network is too small to keep several cores busy, so each core takes a picture of its own.
    Files are decoded one at a time, which bounds the memory.

    Args:
        files: The pictures.
        min_score: The threshold, from 0 to 1, or ``None`` for that of the detector.
        detector: A detector in eval mode.

    Yields:
        Each file's result in turn, or the error that says why it cannot be read.
    """
    cores = torch.get_num_threads()
    threads = max(1, min(cores, len(files), MOST_THREADS))
    share = cores // threads
    waiting: deque[Future[Symmetries] | PictureError] = deque()

    def finished(leave: int) -> Iterator[Symmetries | PictureError]:
        while len(waiting) > leave:
            job = waiting.popleft()
            yield job if isinstance(job, PictureError) else job.result()

    with ThreadPoolExecutor(threads, initializer=use_cores, initargs=(share,)) as pool:
        for file in files:
            try:
                waiting.append(pool.submit(detect, read_picture(file), min_score, detector))
            except PictureError as error:
                waiting.append(error)
            yield from finished(leave=threads)
        yield from finished(leave=0)
