# SPDX-License-Identifier: ISC
"""Whole signals, each as one stream or on a card as several."""
from __future__ import annotations

import contextlib
import functools
import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import numpy.typing as npt

from ._arrays import Floats
from ._engine import Engine, _as_audio, _as_filter, _shaped, _warn_of_bad
from ._filter import Filter
from ._keywords import Value
from ._library import lib
from ._trajectory import Trajectory

_SECONDS_WORTH_A_GPU = 1.0  # Several times what a card takes to start.
# A segment must repay its engine, and the run-up that it needs.
_MOST_SEGMENTS, _LEAST_REACHES, _LEAST_SAMPLES = 6, 4, 1 << 24


@functools.lru_cache(maxsize=None)
def _idle_engine() -> Engine:
    """Keeps the library's thread, whose start and end would be a good part of a short clip."""
    return Engine([1.0])


# Python warns of a fork beside a thread, and the child needs its own.
os.register_at_fork(before=_idle_engine.cache_clear)


def _gpu_engine(h: Filter) -> Engine:
    """In pipelined timing the card has all the taps, and the CPU only copies."""
    return Engine(h, backend="cufft", timing="pipelined", block=4096)


def _on_gpu_if_worth_it(h: Filter, frames: int) -> Engine | None:
    """An engine goes by the load alone, since it does not know how long its stream is."""
    if lib.glue_cpu_seconds(h._handle, frames) > _SECONDS_WORTH_A_GPU:
        with contextlib.suppress(RuntimeError, MemoryError, ValueError):
            return _gpu_engine(h)
    return None


def _in_segments(first: Engine, audio: npt.NDArray[Any], frames: int) -> Floats:
    """One core cannot copy as fast as a card convolves. So several each take a segment of the
    signal, from as far before it as the filter reaches, on engines that share the spectra."""
    h = first.filter
    reach = h.length + first.latency
    count = min(frames // (_LEAST_REACHES * reach),
                frames * (h.inputs + h.outputs) // _LEAST_SAMPLES,
                len(os.sched_getaffinity(0)), _MOST_SEGMENTS)
    if h.inputs * h.outputs * h.length > frames * (h.inputs + h.outputs):
        count = 1  # Each engine reads all the taps, to find that they are the same.
    engines = [first]
    out = np.empty((frames, h.outputs), np.float32)

    def further_engine(_: int) -> None:
        with contextlib.suppress(RuntimeError, MemoryError, ValueError):
            engines.append(_gpu_engine(h))

    def segment(index: int) -> int:
        start, end = (frames * k // len(engines) for k in (index, index + 1))
        lead = min(reach, start)
        engines[index]._fill(audio[start - lead:start], np.empty((lead, h.outputs), np.float32))
        return engines[index]._fill(audio[start:end], out[start:end])

    with ThreadPoolExecutor(_MOST_SEGMENTS) as pool:
        list(pool.map(further_engine, range(1, count)))
        _warn_of_bad(sum(pool.map(segment, range(len(engines)))))
    return _shaped(out, audio, h)


def convolve(x: npt.ArrayLike, h: Filter | npt.ArrayLike, *, trajectory: Trajectory | None = None,
             tail: bool = True, **keywords: Value) -> Floats:
    """Convolves x, (frames,) or (frames, channels), with a Filter or an array for one.

    h is (taps,), (taps, channels) in the auto layout, or (inputs, outputs, taps). The result is
    float32, with the whole tail unless `tail` is false: one axis if x and h have one each, else
    (frames, outputs). A filter's `latency` is taken off its start. `trajectory` and the keywords
    are those of Engine.
    """
    audio = _as_audio(x)
    _idle_engine()
    h = _as_filter(h, 1 if audio.ndim == 1 else audio.shape[1])
    on_gpu = None if keywords or trajectory else _on_gpu_if_worth_it(h, len(audio) + h.length)
    engine = on_gpu or Engine(h, inputs=h.inputs, trajectory=trajectory, **keywords)
    frames = len(audio) + (engine._tail() if tail else engine.latency)
    out = _in_segments(engine, audio, frames) if on_gpu else engine._run(audio, frames)
    return out[engine.latency:]
