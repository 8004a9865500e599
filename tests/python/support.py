# SPDX-License-Identifier: ISC
"""Signals, files and the float64 reference."""
import os
import struct
import subprocess
import tempfile
import unittest
import warnings

import numpy as np

RATE = 48000
RANDOM = np.random.default_rng(7)


def noise(*shape):
    return RANDOM.uniform(-0.5, 0.5, shape).astype(np.float32)


def reference(x, matrix):
    """(frames, inputs) through (inputs, outputs, taps), with the whole tail."""
    x, matrix = np.asarray(x, np.float64).reshape(len(x), -1), np.asarray(matrix, np.float64)
    frames = len(x) + matrix.shape[2] - 1
    size = 1 << frames.bit_length()
    spectra = np.einsum("fi,iof->fo", np.fft.rfft(x, size, 0), np.fft.rfft(matrix, size))
    return np.fft.irfft(spectra, size, 0)[:frames]


def write(name, audio, rate=RATE):
    audio = np.asarray(audio, "<f4").reshape(len(audio), -1)
    channels, data = audio.shape[1], audio.tobytes()
    form = struct.pack("<HHIIHH", 3, channels, rate, 4 * channels * rate, 4 * channels, 32)
    with open(name, "wb") as file:
        file.write(b"RIFF" + struct.pack("<I", 36 + len(data)) + b"WAVEfmt \x10\0\0\0" + form
                   + b"data" + struct.pack("<I", len(data)) + data)
    return name


def write_sofa(name, azimuths, taps):
    """A free-field set of (measurements, 2, taps)."""
    positions = ",".join(f"{azimuth},0,1" for azimuth in azimuths)
    text = f"""netcdf set {{ dimensions: I = 1; C = 3; M = {len(taps)}; R = 2; N = {taps.shape[2]};
        variables: double Data.IR(M, R, N); double Data.SamplingRate(I);
        double SourcePosition(M, C); SourcePosition:Type = "spherical";
        :Conventions = "SOFA"; :DataType = "FIR"; :SOFAConventions = "SimpleFreeFieldHRIR";
        data: Data.SamplingRate = {RATE}; SourcePosition = {positions};
        Data.IR = {",".join(str(float(tap)) for tap in taps.flat)}; }}"""
    try:
        subprocess.run(["ncgen", "-k", "nc4", "-o", name], input=text.encode(), check=True)
    except FileNotFoundError:
        print("SKIP: ncgen is not installed")
        raise unittest.SkipTest("no ncgen")
    return name


def command(*words):
    return subprocess.run([os.environ["PINFOLD"], *words], check=True,
                          stdout=subprocess.PIPE).stdout


def render(x, outputs, *flags, rate=RATE):
    """What the command makes of the same."""
    data = command("render", "--quiet", "--type", "raw", *flags, write("in.wav", x, rate), "-")
    return np.frombuffer(data, "<f4").reshape(-1, outputs)


class Case(unittest.TestCase):
    """It runs in an empty folder, and any warning that it does not expect fails it."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="pinfold-test-")
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        warnings.simplefilter("error", UserWarning)

    def assert_close(self, actual, expected):
        """Within -120 dB, and of the same shape."""
        self.assertEqual((actual.dtype, actual.shape), (np.float32, expected.shape))
        self.assertLessEqual(np.linalg.norm(actual - expected), 1e-6 * np.linalg.norm(expected))
