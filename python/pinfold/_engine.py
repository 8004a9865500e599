# SPDX-License-Identifier: ISC
"""Streams through a filter."""
from __future__ import annotations

import ctypes
import math
import os
import threading
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from . import _keywords
from ._arrays import Floats, count, real_array
from ._filter import MAX_CHANNELS, Filter
from ._keywords import Value
from ._library import (ALL_INPUTS, Direction, Handle, Signal, StreamPlan, Triple, Weight, c_words,
                       call, lib, warn)
from ._trajectory import Trajectory

_MAX_WEIGHTS = 4
# The library gets about this many samples at a time, so that Ctrl-C is heard and no copy is large.
_SLAB_SAMPLES = 1 << 22
_NATIVE = (np.dtype(np.float32), np.dtype(np.float64))


class Plan(NamedTuple):
    """How an engine runs its filter."""

    backend: str
    block: int
    reason: str


def _as_audio(x: npt.ArrayLike) -> npt.NDArray[Any]:
    audio = real_array("x", x)
    if audio.ndim not in (1, 2) or audio.ndim == 2 and not 0 < audio.shape[1] <= MAX_CHANNELS:
        raise ValueError(f"x must be (frames,) or (frames, channels), with 1 to {MAX_CHANNELS} "
                         f"channels; its shape is {audio.shape}"
                         + "; should it be transposed?" * (audio.ndim == 2 and audio.size > 0))
    return audio


def _as_filter(h: Filter | npt.ArrayLike, inputs: int | None) -> Filter:
    if not isinstance(h, Filter):
        return Filter(h, inputs=inputs)
    return h if inputs is None else h._for_inputs(count("inputs", inputs))


def _shaped(out: Floats, audio: npt.NDArray[Any], h: Filter) -> Floats:
    return out[:, 0] if audio.ndim == 1 and h._is_mono else out


def _warn_of_bad(samples: int) -> None:
    if samples:
        warn(f"{samples} samples were NaN, infinite or above 2**40, and counted as silence")


class Engine:
    """A stream through a filter: each call of process() goes on where the last one ended.

    inputs: the stream's channels, where the filter leaves that open.
    trajectory: steers a bank, from the stream's first frame.

    A forked child may use its parent's engine from the start of a stream: new, or after reset().
    The other keywords are the command's flags. None is needed for speed:
    """

    filter: Filter  #: Change it with load().
    latency: int  #: Frames by which the output is late: 0, but for `latency` or `timing`.

    def __init__(self, h: Filter | npt.ArrayLike, *, inputs: int | None = None,
                 trajectory: Trajectory | None = None, **keywords: Value) -> None:
        if not isinstance(trajectory, (Trajectory, type(None))):
            raise TypeError(f"trajectory must be a Trajectory, not {type(trajectory).__name__}")
        self.filter = _as_filter(h, inputs)
        self._words = list(_keywords.words_of(keywords, _keywords.OF_ENGINE))
        self._trajectory = trajectory
        self._frame = self._row = 0
        self._is_mono = False
        #: The last call of each kind that steers, oldest first, to be repeated after a fork.
        self._steering: dict[object, tuple[Callable[..., bool], tuple[object, ...]]] = {}
        self._check_trajectory(self.filter)
        self._open()
        if trajectory is not None:
            frames = np.floor(trajectory._time * self.filter.rate + 0.5)
            frames[0] = 0
            self._row_frames = np.where(frames > 0, frames + self.latency, 0)

    def _open(self) -> None:
        self._lock = threading.RLock()
        self._stream, self._engine = Handle(lib.glue_stream_free), ctypes.c_void_p()
        call(lib.glue_stream_new, self.filter._handle, self._stream, self._engine)
        self._install(self.filter)
        for function, arguments in self._steering.values():
            function(self._engine, *arguments)
        self._process_id = os.getpid()

    def _locked(self) -> threading.RLock:
        """The engine's lock. In a forked child, it first gets a C engine of that process."""
        if self._process_id != os.getpid():
            if self._frame:
                raise RuntimeError("this process was forked in the middle of the engine's stream: "
                                   "call reset(), or make a new Engine")
            self._open()
        return self._lock

    def _check_trajectory(self, new: Filter) -> None:
        if self._trajectory is not None:
            _check_moves(new, by_place=self._trajectory._set is None,
                         by_direction=self._trajectory._azimuth is not None)
            self._trajectory._check(new.inputs, new.sets)

    def _install(self, new: Filter) -> None:
        call(lib.glue_stream_load, self._stream, new._handle, c_words(self._words))
        lib.pinfold_set_mix(self._engine, *new._mix)
        plan = self._read_plan()
        self.filter, self.latency = new, plan.latency
        self._slab = max(_SLAB_SAMPLES // (new.inputs + new.outputs) // plan.block, 1) * plan.block

    def _read_plan(self) -> StreamPlan:
        plan = StreamPlan()
        lib.glue_stream_plan(self._stream, plan)
        return plan

    @property
    def plan(self) -> Plan:
        """The back end and the block that are in use, and why."""
        with self._locked():
            plan = self._read_plan()
        return Plan(plan.backend.decode(), plan.block, plan.reason.decode(errors="replace"))

    def load(self, h: Filter | npt.ArrayLike) -> None:
        """Fades to another filter of the same channels and rate. It acts on the past input too."""
        old = self.filter
        new = _as_filter(h if isinstance(h, Filter) else Filter(h, old.rate, inputs=old.inputs),
                         old.inputs)
        self._check_trajectory(new)
        with self._locked():
            self._install(new)

    def process(self, x: npt.ArrayLike) -> Floats:
        """Gives as many frames as `x` has: one axis if x and the filter have one each."""
        audio = _as_audio(x)
        with self._locked():
            return self._run(audio, len(audio))

    def flush(self) -> Floats:
        """Gives the tail, with the axes of the last result, and then resets."""
        with self._locked():
            silence = np.empty((0,) if self._is_mono else (0, self.filter.inputs), np.float32)
            tail = self._run(silence, self._tail())
            self.reset()
        return tail

    def reset(self) -> None:
        """Forgets all input, and starts the trajectory again."""
        if self._process_id != os.getpid():
            self._frame = 0
        with self._locked():
            lib.glue_stream_reset(self._stream)
            self._frame = self._row = 0

    def _tail(self) -> int:
        return max(self.filter.length - self.filter.latency - 1, 0) + self.latency

    def _run(self, audio: npt.NDArray[Any], frames: int) -> Floats:
        out = np.empty((frames, self.filter.outputs), np.float32)
        _warn_of_bad(self._fill(audio, out))
        return _shaped(out, audio, self.filter)

    def _fill(self, audio: npt.NDArray[Any], out: Floats) -> int:
        """Silence follows the end of `audio`. Returns how many of its samples were bad."""
        is_mono = audio.ndim == 1
        channels = audio[:, np.newaxis] if is_mono else audio
        if channels.shape[1] != self.filter.inputs:
            raise ValueError(f"x has the shape {audio.shape}, as (frames, channels), but the "
                             f"engine was made for inputs={self.filter.inputs}")
        self._is_mono = is_mono
        address, frames, bad_samples, done = out.ctypes.data, len(out), ctypes.c_uint64(), 0
        while done < frames:
            run = int(min(frames - done, self._slab - self._frame % self._slab, self._follow()))
            part = channels[done:done + run]
            if part.dtype not in _NATIVE or not part.flags.aligned:
                part = part.astype(np.float32)
            signal = Signal(part.ctypes.data, len(part), *part.strides, part.itemsize == 8)
            call(lib.glue_stream_process, self._stream, signal, address + done * out.strides[0],
                 run, bad_samples)
            done += run
            self._frame += run
        return bad_samples.value

    def _follow(self) -> float:
        """Takes up the trajectory's row for this frame, and returns the frames until the next."""
        if self._trajectory is None:
            return math.inf
        row = int(self._row_frames.searchsorted(self._frame, "right"))
        if row != self._row:
            self._row = row
            self._take_row(self._trajectory, row - 1)
        is_last = row == len(self._row_frames)
        return math.inf if is_last else float(self._row_frames[row]) - self._frame

    def _take_row(self, trajectory: Trajectory, row: int) -> None:
        if trajectory._pose is not None:
            self.set_pose(*trajectory._pose[row])
        if trajectory._position is not None:
            self.set_position(*trajectory._position[row])
        azimuth, elevation, sets = trajectory._azimuth, trajectory._elevation, trajectory._set
        for i in range(self.filter.inputs):
            if azimuth is not None:
                up = 0 if elevation is None else elevation[row, i % elevation.shape[1]]
                self.set_direction(azimuth[row, i % azimuth.shape[1]], up, input=i)
            if sets is not None:
                self.choose(sets[row, i % sets.shape[1]], input=i)

    def _steer(self, function: Callable[..., bool], input: int | None, *arguments: object) -> None:
        with self._locked():
            if not function(self._engine, *arguments):
                raise ValueError("angles, positions and weights must be finite")
            key = function.__name__, input
            self._steering.pop(key, None)
            self._steering[key] = function, arguments

    def _input(self, input: int) -> int:
        if count("input", input) >= self.filter.inputs:
            raise ValueError(f"the inputs count from 0 to {self.filter.inputs - 1}, not {input}")
        return int(input)

    def set_pose(self, yaw: float, pitch: float = 0, roll: float = 0) -> None:
        """Turns the head, in degrees: to the left, up, and right ear down."""
        _check_moves(self.filter, by_place=True)
        self._steer(lib.pinfold_set_pose, None, Triple(yaw, pitch, roll))

    def set_position(self, x: float, y: float, z: float) -> None:
        """Moves the listener, in metres on the file's axes."""
        _check_moves(self.filter, by_place=True)
        self._steer(lib.pinfold_set_position, None, Triple(x, y, z))

    def set_direction(self, azimuth: float, elevation: float = 0, *, input: int = 0) -> None:
        """Says where an input, counted from 0, sounds from: in degrees to the left and up."""
        _check_moves(self.filter, by_place=True, by_direction=True)
        if abs(elevation) > 90:
            raise ValueError(f"an elevation is -90 to 90 degrees, not {elevation}")
        self._steer(lib.pinfold_set_direction, input, self._input(input),
                    Direction(azimuth, elevation))

    def choose(self, set: float | Mapping[int, float] | None, *, input: int | None = None) -> None:
        """Has an input, or all, take a set, counted from 1, whatever the pose.

        A fraction mixes the two sets around it, a mapping gives up to four their weights, and None
        goes by the pose again.
        """
        _check_moves(self.filter)
        if set is None or isinstance(set, Mapping):
            weights = dict(set or {})
        else:
            below, share = divmod(set, 1)
            weights = {int(below): 1 - share, int(below) + 1: share} if share else {int(below): 1}
        if set is not None and not (0 < len(weights) <= _MAX_WEIGHTS
                                    and 1 <= min(weights) <= max(weights) <= self.filter.sets):
            raise ValueError(f"choose() takes 1 to {_MAX_WEIGHTS} of the sets 1 to "
                             f"{self.filter.sets}, not {set}")
        self._steer(lib.pinfold_choose_sets, input,
                    ALL_INPUTS if input is None else self._input(input),
                    (Weight * len(weights))(*map(Weight, weights, weights.values())), len(weights))


_keywords.document(Engine, _keywords.OF_ENGINE)


def _check_moves(steered: Filter, *, by_place: bool = False, by_direction: bool = False) -> None:
    if not steered.sets:
        raise ValueError("the filter cannot move: use bank(), or load() a bank with moves=True")
    if by_place and not steered._has_places:
        raise ValueError("a bank() has no directions or places: steer it by set")
    if by_direction and not steered._has_directions:
        raise ValueError("the inputs of this bank have no directions to change")
