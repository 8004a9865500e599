# SPDX-License-Identifier: ISC
"""Checks of what callers give."""
from __future__ import annotations

import operator
import os
from typing import Any

import numpy as np
import numpy.typing as npt

Floats = npt.NDArray[np.float32]


def real_array(name: str, value: npt.ArrayLike) -> npt.NDArray[Any]:
    """The array as it is, if it holds real numbers."""
    if isinstance(value, (str, bytes, os.PathLike)):
        raise TypeError(f"{name} must be an array, not a name; pinfold.load() reads filters")
    array = np.asarray(value)
    if array.dtype.kind == "O" and array.ndim:
        return array.astype(np.float64)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    return array


def count(name: str, value: Any) -> int:
    """A whole number that C's uint32_t holds, since ctypes would wrap any other."""
    if isinstance(value, float) and value.is_integer():
        return count(name, int(value))
    if not 0 <= operator.index(value) < 2**32:
        raise ValueError(f"{name} cannot be {value}")
    return operator.index(value)
