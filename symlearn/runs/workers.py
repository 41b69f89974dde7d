"""Make batches in other processes, however the system starts those.

Torch hands a tensor to another process as shared memory, which keeps a file open for each. A few
hundred photos, or a queue of large batches, would use up all that a process may open. So
everything crosses as plain bytes. Those come only from this program, never from a file.
"""

import pickle
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from torch.utils.data import DataLoader, Dataset


def batches_for(
    numbers: Sequence[int], batches: Dataset[Any], workers: int
) -> Generator[Any, None, None]:
    """The batch of each number in turn. So many other processes make them in advance."""
    if workers == 0:
        for number in numbers:
            yield batches[number]
        return
    loader = DataLoader(_AsBytes(batches), batch_size=None, sampler=numbers, num_workers=workers)
    with _leaving_cores_for(workers):
        for contents in loader:
            yield pickle.loads(contents)


@contextmanager
def _leaving_cores_for(workers: int) -> Iterator[None]:
    """Torch's threads wait for each other, so one that shares its core holds them all up."""
    threads = torch.get_num_threads()
    torch.set_num_threads(max(1, threads - workers))
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@dataclass
class _AsBytes(Dataset[bytes]):
    """Batches that travel to a worker as bytes, and come back as bytes."""

    batches: Dataset[Any]

    def __getitem__(self, number: int) -> bytes:
        return pickle.dumps(self.batches[number])

    def __getstate__(self) -> bytes:
        return pickle.dumps(self.batches)

    def __setstate__(self, contents: bytes) -> None:
        self.batches = pickle.loads(contents)
