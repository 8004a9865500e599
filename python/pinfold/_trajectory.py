# SPDX-License-Identifier: ISC
"""How a listener and the sources move."""
from __future__ import annotations

from typing import Any

import numpy as np
import numpy.typing as npt

from ._arrays import real_array

Doubles = npt.NDArray[np.float64]


def _finite(name: str, value: npt.ArrayLike) -> Doubles:
    array = real_array(name, value).astype(np.float64)
    if not (np.abs(array) <= np.finfo(np.float32).max).all():
        raise ValueError(f"{name} must be finite")
    return array


def _column(name: str, value: npt.ArrayLike | None, rows: int) -> Doubles | None:
    """As (rows, parts). One number holds for all rows."""
    if value is None:
        return None
    array = _finite(name, value)
    if array.ndim == 0:
        array = np.full(rows, array)
    if array.ndim > 2 or len(array) != rows or not array.size:
        raise ValueError(f"{name} needs a row for each of the {rows} times; its shape is "
                         f"{array.shape}")
    return array.reshape(rows, -1)


def _check_parts(name: str, column: npt.NDArray[Any] | None, *parts: int) -> None:
    if column is not None and column.shape[1] not in parts:
        raise ValueError(f"{name} must have {' or '.join(map(str, parts))} numbers in a row, not "
                         f"{column.shape[1]}")


class Trajectory:
    """Rows that steer a bank. Each takes effect at its `time`, in seconds, and holds until the
    next; the first sounds from the first frame. Angles are degrees, to the left and up.

    pose: (rows,) of the head's yaw, or (rows, 3) with pitch and roll.
    position: (rows, 3), the listener's place in metres on the file's axes.
    azimuth, elevation: (rows,) or (rows, inputs), where the inputs sound from.
    set: (rows,) or (rows, inputs), counted from 1. A fraction mixes the two sets around it.
    """

    def __init__(self, time: npt.ArrayLike, *, pose: npt.ArrayLike | None = None,
                 position: npt.ArrayLike | None = None, azimuth: npt.ArrayLike | None = None,
                 elevation: npt.ArrayLike | None = None, set: npt.ArrayLike | None = None) -> None:
        self._time = _finite("time", time)
        if self._time.ndim != 1 or not self._time.size:
            raise ValueError(f"time must be (rows,) and not empty; its shape is {self._time.shape}")
        if self._time[0] < 0 or (np.diff(self._time) < 0).any():
            raise ValueError("time must not be negative, or run backwards")
        rows = len(self._time)
        self._pose = _column("pose", pose, rows)
        self._position = _column("position", position, rows)
        self._azimuth = _column("azimuth", azimuth, rows)
        self._elevation = _column("elevation", elevation, rows)
        self._set = _column("set", set, rows)
        _check_parts("pose", self._pose, 1, 2, 3)
        _check_parts("position", self._position, 3)
        if azimuth is None and elevation is not None:
            raise ValueError("elevation needs azimuth")
        if self._elevation is not None and (np.abs(self._elevation) > 90).any():
            raise ValueError("an elevation is -90 to 90 degrees")
        if (pose is None and position is None and azimuth is None) == (set is None):
            raise ValueError("a trajectory needs either set, or any of pose, position and azimuth")

    def _check(self, inputs: int, sets: int) -> None:
        for name in "azimuth", "elevation", "set":
            _check_parts(name, getattr(self, "_" + name), *sorted({1, inputs}))
        if self._set is not None and not 1 <= self._set.min() <= self._set.max() <= sets:
            raise ValueError(f"the bank's sets count from 1 to {sets}, but the trajectory has "
                             f"{self._set.min():g} to {self._set.max():g}")
