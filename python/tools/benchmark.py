#!/usr/bin/env python3
# SPDX-License-Identifier: ISC
"""Times the package against scipy, and on a card against torchaudio. Each result is checked first.

    PYTHONPATH=build/python python3 python/tools/benchmark.py [clips] [files] [matrix] [--rounds N]
"""
from __future__ import annotations

import argparse
import importlib
import os
import pathlib
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import numpy.typing as npt

import pinfold

Array = npt.NDArray[Any]
RANDOM = np.random.default_rng(1)


def noise(*shape: int) -> Array:
    return RANDOM.standard_normal(shape, np.float32)


def check(actual: Array, expected: Array) -> None:
    if not np.linalg.norm(actual - expected) < 1e-5 * np.linalg.norm(expected):
        sys.exit("error: the results differ")


def cpu_time() -> float:
    return time.process_time() + os.times().children_user + os.times().children_system


def timed(run: Callable[[], object]) -> tuple[float, float]:
    """Seconds on the clock, and of CPU time in all threads."""
    clock, cpu = time.perf_counter(), cpu_time()
    run()
    return time.perf_counter() - clock, cpu_time() - cpu


def race(title: str, rounds: int, calls: int, peer: str, theirs: Callable[[], object],
         ours: Callable[[], object]) -> None:
    """The two take turns, so that other load meets both alike. It prints the medians."""
    times = [(*timed(theirs), *timed(ours)) for _ in range(rounds)]
    their_clock, their_cpu, our_clock, our_cpu = (
        1000 * statistics.median(column) / calls for column in zip(*times))
    print(f"{title}: {peer} {their_clock:.2f} ms, pinfold {our_clock:.2f} ms, "
          f"{their_clock / our_clock:.1f} times as fast; in CPU time {their_cpu / our_cpu:.1f}")


def clips(rounds: int) -> None:
    """Clips of 4 s, each with a new room of 0.5 s. All is float32, where scipy is fastest."""
    signal = importlib.import_module("scipy.signal")
    for rate, channels in (48000, ()), (16000, ()), (48000, (2,)):
        pairs = [(noise(4 * rate, *channels), noise(rate // 2, *channels)) for _ in range(20)]
        check(pinfold.convolve(*pairs[0]), signal.fftconvolve(*pairs[0], axes=0))

        def run(convolve: Callable[..., Array], **keywords: int) -> None:
            for x, h in pairs:
                convolve(x, h, **keywords)

        race(f"clips, {rate} Hz, {'stereo' if channels else 'mono'}", rounds, len(pairs), "scipy",
             lambda: run(signal.fftconvolve, axes=0), lambda: run(pinfold.convolve))


def files(rounds: int) -> None:
    """500 such clips, from WAV files to WAV files, by `pinfold render --batch`."""
    if not shutil.which("pinfold"):
        print("files: not measured, as pinfold is not on the PATH")
        return
    signal, wav = map(importlib.import_module, ("scipy.signal", "scipy.io.wavfile"))
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        rows = [(f"{n}.wav", f"{n}-room.wav", f"{n}-wet.wav") for n in range(500)]
        (folder / "list.csv").write_text("".join(",".join(row) + "\n" for row in rows))
        for dry, room, _ in rows:
            wav.write(folder / dry, 48000, noise(4 * 48000))
            wav.write(folder / room, 48000, noise(48000 // 2))

        def read(file: str) -> Any:
            return wav.read(folder / file)[1]

        def theirs() -> None:
            for dry, room, wet in rows:
                wav.write(folder / wet, 48000, signal.fftconvolve(read(dry), read(room)))

        def ours() -> None:
            subprocess.run(["pinfold", "render", "-q", "--batch", "list.csv"], cwd=name, check=True)

        ours()
        check(read(rows[0][2]), signal.fftconvolve(read(rows[0][0]), read(rows[0][1])))
        race("files", min(rounds, 3), 1, "scipy", theirs, ours)


def matrix(rounds: int) -> None:
    """A minute through 32x32 paths of 2 s, from arrays on the host to an array on the host."""
    try:
        torch = importlib.import_module("torch")
        fftconvolve = importlib.import_module("torchaudio.functional").fftconvolve
    except (ImportError, AttributeError):
        print("matrix: not measured, as torchaudio 2 is not installed")
        return
    if not torch.cuda.is_available():
        print("matrix: not measured, as there is no card")
        return
    x, h = noise(60 * 48000, 32), noise(32, 32, 2 * 48000)

    def theirs() -> Any:
        # An output at a time: all 1024 products at once would take tens of GB.
        inputs, paths = torch.from_numpy(x).cuda().T.contiguous(), torch.from_numpy(h).cuda()
        outputs = [fftconvolve(inputs, paths[:, o]).sum(0) for o in range(h.shape[1])]
        return torch.stack(outputs, 1).cpu().numpy()

    check(pinfold.convolve(x, h), theirs())
    race("matrix", min(rounds, 3), 1, "torchaudio", theirs, lambda: pinfold.convolve(x, h))


def main() -> None:
    races = {"clips": clips, "files": files, "matrix": matrix}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("races", nargs="*", metavar="|".join(races), help="by default all")
    parser.add_argument("--rounds", type=int, default=15)
    arguments = parser.parse_args()
    if arguments.rounds < 1 or not set(arguments.races) <= set(races):
        parser.error("the races are clips, files and matrix, for at least one round")
    for name in arguments.races or races:
        races[name](arguments.rounds)


if __name__ == "__main__":
    main()
