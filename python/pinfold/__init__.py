# SPDX-License-Identifier: ISC
"""Fast convolution of numpy arrays with impulse responses, by libpinfold.

    wet = pinfold.convolve(dry, room)
    hall = pinfold.load("hall.flac", rate=16000, normalise="energy")
    engine = pinfold.Engine(hall)

Audio is (frames,) or (frames, channels), of any real dtype. Results are float32.
"""
from ._convolve import convolve
from ._engine import Engine, Plan
from ._filter import Filter, bank, load
from ._library import PinfoldWarning, lib as _lib
from ._trajectory import Trajectory

__all__ = ["Engine", "Filter", "PinfoldWarning", "Plan", "Trajectory", "bank", "convolve", "load"]
__version__: str = _lib.pinfold_version().decode()
