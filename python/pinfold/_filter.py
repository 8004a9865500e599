# SPDX-License-Identifier: ISC
"""Filters, from arrays and from files."""
from __future__ import annotations

import ctypes
import os
import struct
import tempfile
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, Optional, Union

import numpy as np
import numpy.typing as npt

from . import _keywords
from ._arrays import Floats, count, real_array
from ._keywords import Value
from ._library import Handle, LoadedFilter, c_words, call, lib, warn

Path = Union[str, "os.PathLike[str]"]
_Remake = Callable[[Optional[int]], "Filter"]  #: Makes a filter again, for so many inputs.
_FILE_FLAGS = ("ir", "then", "blend")
DEFAULT_RATE = 48000
MAX_CHANNELS = 256
# With these many channels, the auto layout may find loudspeakers for headphones.
_HEADPHONE_CHANNELS = (7, 14, 16)


class Filter:
    """A matrix of impulse responses, which never changes. Threads and processes may share it.

    `taps` is (taps,), (taps, channels) in the auto layout, or (inputs, outputs, taps). Unless
    `inputs` is given, a layout is fitted to the audio that the filter meets.
    """

    inputs: int
    outputs: int
    rate: int
    length: int  #: The taps in the longest path.
    latency: int  #: The filter's own delay, in frames.
    sets: int  #: 0 unless it is a bank.

    _handle: Handle
    _mix: tuple[float, float]  #: The linear gains of the dry and the wet signal.
    _is_mono: bool  #: It was given with one axis.
    _has_places = False  #: It is a bank that knows where its sets were measured,
    _has_directions = False  #: and where its inputs sound from.
    _remake: _Remake | None  #: None where its taps say it all.
    _fitted: dict[int, Filter] | None  #: None if its inputs are fixed.

    def __init__(self, taps: npt.ArrayLike, rate: int = DEFAULT_RATE, *,
                 inputs: int | None = None) -> None:
        array, rate = real_array("h", taps), count("rate", rate)
        if not 1 <= array.ndim <= 3 or not array.size:
            raise ValueError("h must be (taps,), (taps, channels) or (inputs, outputs, taps), and "
                             f"not empty; its shape is {array.shape}")
        inputs = None if inputs is None else count("inputs", inputs)
        handle = (_from_matrix(array, rate, inputs) if array.ndim == 3
                  else _from_channels(array.reshape(len(array), -1), rate, inputs))
        may_fit = inputs is None and array.ndim < 3
        remake = partial(_array_filter, array.copy(), rate) if may_fit else None
        self._adopt(handle, remake, may_fit)
        self.length = array.shape[-1 if array.ndim == 3 else 0]
        self._is_mono = array.ndim == 1

    def _adopt(self, handle: Handle, remake: _Remake | None, may_fit: bool) -> Filter:
        self._handle, self._mix, self._is_mono = handle, (0.0, 1.0), False
        self._remake, self._fitted = remake, {} if may_fit else None
        for name in "inputs", "outputs", "rate", "length", "latency", "sets":
            setattr(self, name, getattr(lib, "pinfold_filter_" + name)(handle))
        return self

    def _for_inputs(self, inputs: int) -> Filter:
        if inputs == self.inputs:
            return self
        if self._fitted is None or self._remake is None:
            raise ValueError(f"the audio has {inputs} channel{'s' * (inputs != 1)}, but the filter "
                             f"has {self.inputs} input{'s' * (self.inputs != 1)}")
        if inputs not in self._fitted:
            self._fitted[inputs] = self._remake(inputs)
        return self._fitted[inputs]

    def taps(self) -> Floats:
        """The response as (inputs, outputs, taps), with any dry signal; a bank's first choice."""
        handle = self._handle
        if self._mix != (0.0, 1.0):
            handle = Handle(lib.pinfold_filter_unref)
            call(lib.pinfold_mix_down, self._handle, *self._mix, handle)
        length = max(self.length, lib.pinfold_filter_length(handle))
        taps = np.empty((self.inputs, self.outputs, length), np.float32)
        for i, o in np.ndindex(self.inputs, self.outputs):
            call(lib.pinfold_filter_read, handle, i, o, 0, length, taps[i, o].ctypes.data)
        return taps

    def __reduce__(self) -> tuple[Any, ...]:
        if self._remake is None:
            return Filter, (self.taps(), self.rate), {"_is_mono": self._is_mono}
        return self._remake, (self.inputs if self._fitted is None else None,)

    def __repr__(self) -> str:
        sets = f", {self.sets} sets" if self.sets else ""
        return (f"<pinfold.Filter: {self.inputs} in, {self.outputs} out, {self.length} taps at "
                f"{self.rate} Hz{sets}>")


def _new(handle: Handle, remake: _Remake, may_fit: bool) -> Filter:
    return Filter.__new__(Filter)._adopt(handle, remake, may_fit)


def _array_filter(taps: npt.ArrayLike, rate: int, inputs: int | None) -> Filter:
    return Filter(taps, rate, inputs=inputs)


def _from_paths(inputs: int, outputs: int, rate: int,
                paths: Iterable[tuple[tuple[int, ...], npt.ArrayLike]]) -> Handle:
    handle = Handle(lib.pinfold_filter_unref)
    call(lib.pinfold_filter_new, inputs, outputs, rate, handle)
    for (i, o), path in paths:
        taps = np.ascontiguousarray(path, np.float32)
        call(lib.pinfold_filter_set_path, handle, i, o, taps.ctypes.data, len(taps))
    return handle


def _from_matrix(taps: npt.NDArray[Any], rate: int, inputs: int | None) -> Handle:
    if max(taps.shape[:2]) > MAX_CHANNELS or inputs not in (None, len(taps)):
        raise ValueError(f"h has the shape {taps.shape}, but must be (inputs, outputs, taps) with "
                         + (f"{inputs} inputs and " if inputs else "")
                         + f"at most {MAX_CHANNELS} channels a side")
    cells = np.ndindex(taps.shape[:2])
    return _from_paths(taps.shape[0], taps.shape[1], rate, ((cell, taps[cell]) for cell in cells))


def _through_loader(taps: npt.NDArray[Any], rate: int, inputs: int | None) -> Handle:
    """Has the library's loader lay the channels out, which only reads files."""
    data, channels = taps.astype("<f4").tobytes(), taps.shape[1]
    with tempfile.NamedTemporaryFile(prefix="pinfold-", suffix=".wav") as file:
        file.write(struct.pack("<4sI8sIHHIIHH4sI", b"RIFF", 36 + len(data), b"WAVEfmt ", 16, 3,
                               channels, rate, 4 * channels * rate, 4 * channels, 32, b"data",
                               len(data)) + data)
        file.flush()
        try:
            return load(file.name, inputs=inputs)._handle
        except ValueError as error:
            raise ValueError(str(error).replace(file.name, "h")) from None


def _from_channels(taps: npt.NDArray[Any], rate: int, inputs: int | None) -> Handle:
    channels = taps.shape[1]
    if channels in _HEADPHONE_CHANNELS:
        return _through_loader(taps, rate, inputs)
    if inputs is None:
        inputs = 2 if channels == 4 else channels
    if channels == 1:
        handle = _from_paths(inputs, inputs, rate, [((0, 0), taps[:, 0])])
        for k in range(1, inputs):
            call(lib.pinfold_filter_share_path, handle, k, k, 0, 0)
        return handle
    if not 0 < inputs <= MAX_CHANNELS or channels % inputs or channels // inputs > MAX_CHANNELS:
        raise ValueError(f"h has the shape {taps.shape}, as (taps, channels), and no layout takes "
                         f"{inputs} inputs through {channels} channels"
                         + "; should it be transposed?" * (channels > len(taps)))
    if channels == inputs:
        return _from_paths(inputs, inputs, rate, (((k, k), taps[:, k]) for k in range(inputs)))
    return _from_matrix(taps.T.reshape(inputs, -1, len(taps)), rate, inputs)


def _names(files: Path | Sequence[Path]) -> list[str]:
    many = [files] if isinstance(files, (str, bytes, os.PathLike)) else files
    try:
        return [os.fsdecode(file) for file in many]
    except TypeError:
        raise TypeError("load() takes the names of files; Filter() takes an array") from None


def _layer_words(files: list[str], given: dict[str, Value]) -> list[str]:
    """A keyword has a value for each layer, or else one for the last."""
    layers: list[dict[str, Value]] = [{} for _ in range(1 + len(files))]
    for name, value in given.items():
        values: Any = value if _keywords.is_many(value) else [None] * len(files) + [value]
        if len(values) != len(layers):
            raise ValueError(f"{name} has {len(values)} values for {len(layers)} layers")
        for layer, own in zip(layers, values):
            layer[name] = own
    words = list(_keywords.words_of(layers[0], _keywords.OF_LAYER))
    for file, layer in zip(files, layers[1:]):
        words += ["blend", file, *_keywords.words_of(layer, _keywords.OF_LAYER)]
    return words


def _load_words(words: list[str], moves: bool, inputs: int | None) -> Filter:
    loaded = LoadedFilter()
    call(lib.glue_load, c_words(words if inputs is None else [*words, "inputs", str(inputs)]),
         moves, loaded)
    # Another process, or this one later, may be in another folder.
    lasting = [os.path.join(os.getcwd(), word) if flag in _FILE_FLAGS else word
               for flag, word in zip(["", *words], words)]
    made = _new(Handle(lib.pinfold_filter_unref, loaded.filter),
                partial(_load_words, lasting, moves), inputs is None)
    made._mix = loaded.dry, loaded.wet
    made._has_places, made._has_directions = made.sets > 0, loaded.has_directions
    lines = ctypes.string_at(loaded.warnings) if loaded.warnings else b""
    lib.free(loaded.warnings)
    for line in lines.splitlines():
        warn(os.fsdecode(line))
    return made


def load(files: Path | Sequence[Path], *, rate: int | None = None, inputs: int | None = None,
         outputs: range | None = None, then: Path | Sequence[Path] = (),
         blend: Path | Sequence[Path] = (), moves: bool = False, **keywords: Value) -> Filter:
    """Reads a filter from any files that the command takes. Several go side by side.

    rate: that of your audio, to which the filter is resampled; by default the file's.
    inputs: by default the filter is fitted to the audio that it meets.
    outputs: keeps only these, counted from 0.
    then: further stages in series.
    blend: up to three more layers. Each blend_ keyword takes a list with a value for every layer,
        or one value for the last.
    moves: keeps every set of a bank, for poses and trajectories.

    The other keywords are the command's flags. They take numbers, sequences or the flag's text:
    """
    words = [word for file in _names(files) for word in ("ir", file)]
    if not words:
        raise ValueError("load() needs a file")
    words += [word for file in _names(then) for word in ("then", file)]
    if rate is not None:
        words += ["rate", str(rate)]
    if outputs is not None:
        if not isinstance(outputs, range) or outputs.step != 1:
            raise TypeError(f"outputs must be a range such as range(2, 4), not {outputs!r}")
        words += ["first-output", str(outputs.start), "output-count", str(len(outputs))]
    of_layers = {name: keywords.pop(name) for name in _keywords.OF_LAYER if name in keywords}
    words += _layer_words(_names(blend), of_layers)
    words += _keywords.words_of(keywords, _keywords.OF_FILTER)
    return _load_words(words, bool(moves), inputs)


_keywords.document(load, _keywords.OF_FILTER, _keywords.OF_LAYER)


def _bank_of(sets: list[Filter], follow: float, inputs: int | None) -> Filter:
    handles = (ctypes.c_void_p * len(sets))(*(each._handle.value for each in sets))
    handle = Handle(lib.pinfold_filter_unref)
    call(lib.pinfold_bank_new, handles, len(sets),
         sets[0].inputs if inputs is None else count("inputs", inputs), follow, handle)
    made = _new(handle, partial(_bank_of, sets, follow), inputs is None)
    made._mix, made._is_mono = sets[0]._mix, sets[0]._is_mono
    return made


def bank(sets: Iterable[Filter | npt.ArrayLike], rate: int = DEFAULT_RATE, *,
         inputs: int | None = None, follow: float | None = None) -> Filter:
    """Makes a bank, whose sets count from 1, such as the responses along a source's way.

    A set is a Filter, or an array at `rate`: (taps,) or (taps, outputs) for one source, or (inputs,
    outputs, taps). Where the sets have one input, each of the bank's inputs takes a set of its own.
    The taps within `follow` ms follow a change at once: by default 50, and math.inf for all.
    """
    filters = [each if isinstance(each, Filter)
               else Filter(each, rate, inputs=None if np.ndim(each) == 3 else 1) for each in sets]
    if not filters:
        raise ValueError("a bank needs at least one set")
    if any(each._mix != filters[0]._mix for each in filters):
        raise ValueError("the sets of a bank must agree in dry, wet and mix")
    return _bank_of(filters, follow or 0, inputs)
