# SPDX-License-Identifier: ISC
"""load, beside the command, and the manual's examples."""
import pathlib
import re

import numpy as np

import pinfold
from support import Case, command, noise, reference, render, write, write_sofa

EQUALISER = "Preamp: -3 dB\nFilter 1: ON PK Fc 1000 Hz Gain 4 dB Q 1\n"


class Load(Case):
    def setUp(self):
        super().setUp()
        self.room = noise(4000, 2) * np.geomspace(1, 1e-3, 4000, dtype=np.float32)[:, None]
        write("hall.wav", self.room)
        write("mono.wav", np.roll(self.room[:, 0], 7))
        pathlib.Path("eq.txt").write_text(EQUALISER)

    def test_a_file_is_its_taps_and_fits_the_audio(self):
        hall = pinfold.load(pathlib.Path("hall.wav"))
        self.assertEqual(repr(hall), "<pinfold.Filter: 2 in, 2 out, 4000 taps at 48000 Hz>")
        np.testing.assert_array_equal(hall.taps()[[0, 1], [0, 1]], self.room.T)
        x = noise(3000)
        self.assert_close(pinfold.convolve(x, hall), reference(x, self.room.T[None]))

    def test_keywords_sound_as_the_flags_do(self):
        noise(300).tofile("bare.raw")
        pathlib.Path("a.conf").write_text("/convolver/new 2 2 64 9000\n"
                                          "/impulse/read 1 2 0.5 10 0 0 1 hall.wav\n")
        write("ring.wav", noise(50, 24))
        x = noise(6000, 2)
        for files, keywords, flags in [
            (["hall.wav", "hall.wav"], {"layout": "by-output"}, "--layout by-output"),
            ("a.conf", {"compensate": 4, "outputs": range(1, 2)}, "-L 4 --outputs 2"),
            ("bare.raw", {"ir_format": "f32", "ir_rate": 44100}, "--ir-format f32 --ir-rate 44100"),
            ("hall.wav", {"then": ["eq.txt", "mono.wav"]}, "--then eq.txt --then mono.wav"),
            ("mono.wav", {"latency": "peak", "dry": -6, "wet": np.float32(-3), "mix": 80},
             "--latency peak --dry -6 --wet -3 --mix 80"),
            ("hall.wav", {"wet": -np.inf, "dry": 0}, "--wet off --dry 0"),
            ("hall.wav", {"normalise": "energy", "reverse": True, "trim": False, "low_cut": 80,
                          "predelay": "5ms", "gain": None},
             "--normalise energy --reverse --low-cut 80 --predelay 5"),
            ("hall.wav", {"blend": "mono.wav", "blend_gain": [-2, -6], "blend_delay": "auto"},
             "--blend-gain -2 --blend mono.wav --blend-gain -6 --blend-delay auto"),
            ("ring.wav", {"layout": "hrir-ring", "directions": [60, (-90, 0)], "pose": (10, 0),
                          "interpolate": "linear"},
             "--layout hrir-ring --directions 60:-90,0 --pose 10,0 --interpolate linear"),
        ]:
            with self.subTest(flags):
                loaded = pinfold.load(files, rate=48000, inputs=2, **keywords)
                y = pinfold.convolve(x, loaded)
                named = [word for file in np.atleast_1d(files) for word in ("--ir", file)]
                self.assert_close(y, render(x, y.shape[1], *named, *flags.split()))
                self.assert_close(y, reference(x, loaded.taps())[loaded.latency:])

    def test_resampling(self):
        x = noise(2000, 2)
        self.assert_close(pinfold.convolve(x, pinfold.load("hall.wav", rate=16000)),
                          render(x, 2, "--ir", "hall.wav", rate=16000))

    def test_each_of_the_commands_flags_is_a_keyword(self):
        info, export = (
            set(re.findall(r"^ +(?:-\w, )?--([\w-]+)", command(name, "--help").decode(), re.M))
            for name in ("info", "export"))
        known = re.findall(r"^ +(\w+)[=:]", pinfold.load.__doc__ + pinfold.Engine.__doc__, re.M)
        self.assertEqual({flag.replace("-", "_") for flag in info & export} - set(known), {"ir"})

    def test_errors_and_warnings(self):
        pathlib.Path("junk.wav").write_bytes(bytes(range(256)))
        for error, words, files, keywords in [
            (FileNotFoundError, "gone.wav", "gone.wav", {}),
            (ValueError, "junk.wav", "junk.wav", {}),
            (ValueError, "needs a file", [], {}),
            (ValueError, "null", "hall.wav\0x", {}),
            (TypeError, r"Filter\(\)", self.room, {}),
            (TypeError, "did you mean 'normalise'", "hall.wav", {"normalize": "peak"}),
            (ValueError, "^gain", "hall.wav", {"gain": "loud"}),
            (ValueError, "^rate", "hall.wav", {"rate": 5}),
            (ValueError, "hall.wav", "hall.wav", {"inputs": 3}),
            (TypeError, "range", "hall.wav", {"outputs": 2}),
            (ValueError, "3 values for 1 layers", "hall.wav", {"blend_pan": [1, 2, 3]}),
            (ValueError, "strict", "hall.wav", {"strict": True, "dry": 0}),
        ]:
            with self.subTest(words), self.assertRaisesRegex(error, words):
                pinfold.load(files, **keywords)
        with self.assertWarnsRegex(pinfold.PinfoldWarning, "pose"):
            pinfold.load("hall.wav", pose=30)

    def test_the_manuals_examples(self):
        write_sofa("head.sofa", range(0, 360, 10), noise(36, 2, 8))
        page = pathlib.Path(__file__).parents[2] / "docs/python.md"
        examples = re.findall(r"```python\n(.*?)```", page.read_text(), re.S)
        names = {}
        exec("\n".join(examples), names)
        self.assertEqual(names["ears"].shape, (48000, 2))
