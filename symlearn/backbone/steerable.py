"""e2cnn, made to run on current NumPy and torch. Import it from here.

This is the one place that patches e2cnn 0.2.3. Only e2cnn's own modules are changed.
"""

import warnings
from typing import Any

import numpy as np
from e2cnn import gspaces
from e2cnn import nn as enn
from e2cnn.kernels import irreps_basis, utils

__all__ = ["enn", "gspaces"]


class _NumPy1:
    """NumPy as ``e2cnn.kernels.utils`` expects it, where ``copy=False`` means "if possible"."""

    def __getattr__(self, name: str) -> Any:
        return getattr(np, name)

    @staticmethod
    def array(values: Any, copy: bool = True) -> Any:
        return np.array(values) if copy else np.asarray(values)


def _hash_basis(basis: Any) -> int:
    """The original hashes call ``ndarray.tostring``, which NumPy no longer has."""
    return hash((basis.in_irrep, basis.out_irrep, basis.mu.tobytes()))


utils.np = _NumPy1()
irreps_basis.R2FlipsSolution.__hash__ = _hash_basis
irreps_basis.R2ContinuousRotationsSolution.__hash__ = _hash_basis
irreps_basis.R2FlipsDiscreteRotationsSolution.__hash__ = _hash_basis
irreps_basis.R2FlipsContinuousRotationsSolution.__hash__ = _hash_basis
warnings.filterwarnings("ignore", "indexing with dtype torch.uint8", module="e2cnn")
