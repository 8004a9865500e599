# SPDX-License-Identifier: ISC
"""The C functions of glue.h and libpinfold, and their errors as exceptions.

ctypes releases the GIL for every call.
"""
from __future__ import annotations

import ctypes
import errno
import inspect
import itertools
import os
import traceback
import warnings
from collections.abc import Callable, Sequence
from ctypes import (POINTER, c_bool, c_char, c_char_p, c_float, c_int, c_size_t, c_ssize_t,
                    c_uint32, c_uint64, c_void_p)
from typing import Any

ALL_INPUTS = 2**32 - 1
_Message = c_char * 1024
_Words = POINTER(c_char_p)
_Out = POINTER(c_void_p)


class PinfoldWarning(UserWarning):
    """What the command would print as a warning: the result may not be what was meant."""


class Keyword(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("help", c_char_p), ("value", c_char * 160)]


class LoadedFilter(ctypes.Structure):
    _fields_ = [("filter", c_void_p), ("dry", c_float), ("wet", c_float), ("warnings", c_void_p),
                ("has_directions", c_bool)]


class Signal(ctypes.Structure):
    _fields_ = [("data", c_void_p), ("frames", c_size_t), ("frame_stride", c_ssize_t),
                ("channel_stride", c_ssize_t), ("is_double", c_bool)]


class StreamPlan(ctypes.Structure):
    _fields_ = [("backend", c_char_p), ("block", c_uint32), ("latency", c_uint32),
                ("reason", _Message)]


class Weight(ctypes.Structure):
    _fields_ = [("set", c_uint32), ("weight", c_float)]


class Direction(ctypes.Structure):
    _fields_ = [("azimuth", c_float), ("elevation", c_float)]


class Triple(ctypes.Structure):
    """A pose or a position."""
    _fields_ = [("a", c_float), ("b", c_float), ("c", c_float)]


# The arguments of those that return a status, without the last, which takes the message.
_CHECKED: dict[str, list[Any]] = {
    "glue_load": [_Words, c_bool, POINTER(LoadedFilter)],
    "glue_stream_new": [c_void_p, _Out, _Out],
    "glue_stream_load": [c_void_p, c_void_p, _Words],
    "glue_stream_process": [c_void_p, POINTER(Signal), c_void_p, c_size_t, POINTER(c_uint64)],
    "pinfold_bank_new": [_Out, c_uint32, c_uint32, c_float, _Out],
    "pinfold_filter_new": [c_uint32, c_uint32, c_uint32, _Out],
    "pinfold_filter_read": [c_void_p, c_uint32, c_uint32, c_size_t, c_size_t, c_void_p],
    "pinfold_filter_set_path": [c_void_p, c_uint32, c_uint32, c_void_p, c_size_t],
    "pinfold_filter_share_path": [c_void_p, c_uint32, c_uint32, c_uint32, c_uint32],
    "pinfold_mix_down": [c_void_p, c_float, c_float, _Out],
}
# The result, then the arguments.
_PLAIN: dict[str, list[Any]] = {
    "free": [None, c_void_p],
    "glue_cpu_seconds": [ctypes.c_double, c_void_p, c_size_t],
    "glue_keyword": [c_bool, c_int, c_uint32, POINTER(Keyword)],
    "glue_stream_free": [None, c_void_p],
    "glue_stream_plan": [None, c_void_p, POINTER(StreamPlan)],
    "glue_stream_reset": [None, c_void_p],
    "pinfold_choose_sets": [c_bool, c_void_p, c_uint32, POINTER(Weight), c_uint32],
    "pinfold_filter_inputs": [c_uint32, c_void_p],
    "pinfold_filter_latency": [c_uint32, c_void_p],
    "pinfold_filter_length": [c_size_t, c_void_p],
    "pinfold_filter_outputs": [c_uint32, c_void_p],
    "pinfold_filter_rate": [c_uint32, c_void_p],
    "pinfold_filter_sets": [c_uint32, c_void_p],
    "pinfold_filter_unref": [None, c_void_p],
    "pinfold_set_direction": [c_bool, c_void_p, c_uint32, Direction],
    "pinfold_set_mix": [None, c_void_p, c_float, c_float],
    "pinfold_set_pose": [c_bool, c_void_p, Triple],
    "pinfold_set_position": [c_bool, c_void_p, Triple],
    "pinfold_version": [c_char_p],
}
# By PinfoldStatus. Any other is a RuntimeError.
_EXCEPTIONS: dict[int, type[Exception]] = {
    1: ValueError, 2: MemoryError, 3: OSError, 4: ValueError, 5: ValueError, 6: ValueError}

lib = ctypes.CDLL(os.path.join(os.path.dirname(__file__), "libglue.so"))
for _name, _arguments in _CHECKED.items():
    getattr(lib, _name).argtypes = [*_arguments, c_char_p]
for _name, (_result, *_arguments) in _PLAIN.items():
    getattr(lib, _name).restype = _result
    getattr(lib, _name).argtypes = _arguments


def call(function: Callable[..., int], *arguments: object) -> None:
    """Calls a function that returns a status, and raises what it says."""
    why = _Message()
    status = function(*arguments, why)
    if status:
        kind, message = _EXCEPTIONS.get(status, RuntimeError), os.fsdecode(why.value)
        if kind is OSError and os.strerror(errno.ENOENT) in message:
            kind = FileNotFoundError
        raise kind(message)


def warn(message: str) -> None:
    """Warns in the name of the nearest caller outside this package."""
    inside = itertools.takewhile(lambda entry: entry[0].f_globals.get("__package__") == __package__,
                                 traceback.walk_stack(inspect.currentframe()))
    warnings.warn(message, PinfoldWarning, stacklevel=1 + len(list(inside)))


def c_words(words: Sequence[str]) -> ctypes.Array[c_char_p]:
    """The words for C, with a NULL after them."""
    for word in words:
        if "\0" in word:
            raise ValueError(f"{word!r} holds a null character")
    return (c_char_p * (len(words) + 1))(*map(os.fsencode, words))


class Handle(c_void_p):
    """A pointer that is given to `release` when nobody holds it any more."""

    release: Callable[[int], None]

    def __init__(self, release: Callable[[int], None], value: int | None = None) -> None:
        super().__init__(value)
        self.release = release

    def __del__(self) -> None:
        if self.value:
            self.release(self.value)
