# SPDX-License-Identifier: ISC
"""convolve and Engine, on arrays."""
import itertools
from unittest import mock

import numpy as np

import pinfold
from support import RANDOM, Case, noise, reference, render, write


def diagonal(h):
    return np.eye(h.shape[1])[:, :, None] * h.T[:, None, :]


class Convolve(Case):
    def test_one_axis_only_if_both_have_one(self):
        x, h = noise(3000), noise(700)
        expected = np.convolve(x.astype(float), h.astype(float))
        self.assert_close(pinfold.convolve(x, h), expected)
        self.assert_close(pinfold.convolve(x, h, tail=False), expected[:3000])
        for pair in (x[:, None], h), (x, h[:, None]), (x, h[None, None]):
            self.assert_close(pinfold.convolve(*pair), expected[:, None])
        self.assert_close(pinfold.convolve([1, 2], [1, 0, 0]), np.array([1, 2, 0, 0]))
        self.assert_close(pinfold.convolve([], h), np.zeros(699))
        self.assert_close(pinfold.convolve(x, [0, 0]), np.zeros(3001))

    def test_matrices_of_any_size(self):
        for _ in range(25):
            inputs, outputs = RANDOM.integers(1, 5, 2)
            frames, taps = (2 ** RANDOM.uniform(0, 15, 2)).astype(int)
            x, h = noise(frames, inputs), noise(inputs, outputs, taps)
            with self.subTest(x=x.shape, h=h.shape):
                y = pinfold.convolve(x, h)
                self.assert_close(y, reference(x, h))
                self.assertTrue(y.flags.c_contiguous and y.flags.writeable)

    def test_long_audio_goes_in_slabs(self):
        x, h = (noise(30000, 2) * 999).astype(np.int16), noise(2, 1, 500)
        with mock.patch("pinfold._engine._SLAB_SAMPLES", 10000):
            self.assert_close(pinfold.convolve(x, h), reference(x, h))

    def test_plain_layouts(self):
        x, h = noise(2000, 2), noise(300, 6)
        self.assert_close(pinfold.convolve(x, h[:, 0]), reference(x, diagonal(h[:, [0, 0]])))
        self.assert_close(pinfold.convolve(x, h[:, :2]), reference(x, diagonal(h[:, :2])))
        self.assert_close(pinfold.convolve(x[:, 0], h), reference(x[:, 0], h.T[None]))
        self.assert_close(pinfold.convolve(x, h), reference(x, h.T.reshape(2, 3, -1)))

    def test_the_auto_layout_is_the_commands(self):
        for inputs, channels in (2, 4), (4, 4), (3, 6), (2, 14), (8, 7), (7, 7), (6, 16), (1, 14):
            x, h = noise(500, inputs), noise(100, channels)
            with self.subTest(inputs=inputs, channels=channels):
                y = pinfold.convolve(x, h)
                self.assert_close(y, render(x, y.shape[1], "--ir", write("h.wav", h)))

    def test_any_dtype(self):
        x, h = RANDOM.integers(0, 100, (1500, 2)), RANDOM.integers(0, 9, (2, 2, 40))
        for dtype in "?", "u1", "i2", ">i4", "i8", "f2", "f4", ">f4", "f8", ">f8", "g", "O":
            with self.subTest(dtype=dtype):
                given = x.astype(dtype), h.astype(dtype)
                self.assert_close(pinfold.convolve(*given), reference(*given))

    def test_any_stride(self):
        def views(array):
            odd = np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1)
            return [np.asfortranarray(array), array[::-1], array[..., ::-1], array[::2],
                    np.broadcast_to(array[:1], array.shape), odd.reshape(array.shape)]

        for dtype in "f4", "f8":
            for x, h in itertools.chain(
                    ((x, noise(3, 2, 50)) for x in views(noise(9000, 3).astype(dtype))),
                    ((noise(300, len(h)), h) for h in views(noise(4, 2, 50).astype(dtype)))):
                before = x.copy()
                self.assert_close(pinfold.convolve(x, h), reference(x, h))
                np.testing.assert_array_equal(x, before)

    def test_bad_arguments_say_what_is_wrong(self):
        x, h = noise(1000, 2), noise(100)
        for error, words, arguments, keywords in [
            (ValueError, r"\(2, 1000\).*transposed", (x.T, h), {}),
            (ValueError, r"\(2, 1000\).*transposed", (x, x.T), {}),
            (ValueError, "x must be", (x[None], h), {}),
            (ValueError, "x must be", (1.0, h), {}),
            (ValueError, "x must be", (x[:, :0], h), {}),
            (ValueError, "h must be", (x, []), {}),
            (ValueError, "h must be", (x, noise(1, 1, 1, 1)), {}),
            (ValueError, "2 inputs through 3 channels", (x, noise(9, 3)), {}),
            (ValueError, "^h: ", (noise(9, 3), noise(9, 14)), {}),
            (ValueError, r"\(3, 2, 9\).*2 inputs", (x, noise(3, 2, 9)), {}),
            (ValueError, "has 2 channels, but the filter has 1 input$",
             (x, pinfold.Filter(h, inputs=1)), {}),
            (ValueError, "NaN", (x, [1, np.nan]), {}),
            (TypeError, "real numbers", (x * 1j, h), {}),
            (TypeError, "real numbers", (x, None), {}),
            (TypeError, "pinfold.load", (x, "hall.wav"), {}),
            (TypeError, "did you mean 'backend'", (x, h), {"back_end": "cpu"}),
            (TypeError, r"give it to load\(\)", (x, h), {"gain": 3}),
            (ValueError, "backend takes auto", (x, h), {"backend": "fast"}),
            (RuntimeError, "no GPU", (x, h), {"backend": "cufft", "device": 15}),
        ]:
            with self.subTest(words), self.assertRaisesRegex(error, words):
                pinfold.convolve(*arguments, **keywords)
        with self.assertRaisesRegex(ValueError, "rate"):
            pinfold.Filter(h, 2**32 + 48000)

    def test_bad_samples_are_silence_with_a_warning(self):
        with self.assertWarnsRegex(pinfold.PinfoldWarning, "2 samples") as caught:
            self.assert_close(pinfold.convolve([1, np.nan, 1e300], [1, 1]), np.array([1, 1, 0, 0]))
        self.assertEqual(caught.filename, __file__)


class Streams(Case):
    def test_pieces_of_any_length(self):
        x, h = noise(60000, 2), noise(2, 3, 20000)
        for keywords in {}, {"block": 100}:
            engine = pinfold.Engine(h, **keywords)
            for most in 60000, 3000:
                cuts = np.sort(RANDOM.integers(0, most, 40))
                pieces = [engine.process(piece) for piece in np.split(x, cuts)]
                self.assert_close(np.concatenate([*pieces, engine.flush()]), reference(x, h))

    def test_the_block_suits_the_calls(self):
        engine = pinfold.Engine(noise(30000))
        self.assertEqual(engine.plan[:2], ("cpu", 8192))
        self.assertEqual(engine.process(noise(128)).shape, (128,))
        self.assertEqual(engine.plan.block, 128)
        self.assertEqual(engine.flush().shape, (29999,))

    def test_pipelined_timing_is_late_only_in_a_stream(self):
        x, h = noise(3000), noise(1, 1, 500)
        self.assert_close(pinfold.convolve(x, h, timing="pipelined"), reference(x, h))
        engine = pinfold.Engine(h, timing="pipelined")
        self.assertEqual(engine.latency, 64)
        self.assert_close(engine.process(x)[64:], reference(x, h)[:3000 - 64])

    def test_load_fades_with_the_past_kept(self):
        x, old, new = noise(9000), noise(1, 1, 2000), noise(1, 1, 3000)
        engine = pinfold.Engine(old, crossfade=10)
        self.assert_close(engine.process(x[:5000]), reference(x, old)[:5000])
        with self.assertRaisesRegex(ValueError, "outputs"):
            engine.load(noise(1, 2, 9))
        with self.assertRaisesRegex(ValueError, "inputs=1"):
            engine.process(noise(9, 2))
        engine.load(new)
        share = np.minimum(np.arange(4000) / 480, 1)[:, None]
        self.assert_close(engine.process(x[5000:]), (1 - share) * reference(x, old)[5000:9000]
                          + share * reference(x, new)[5000:9000])
