# SPDX-License-Identifier: ISC
"""Threads and processes, as data loaders use them."""
import concurrent.futures
import multiprocessing
import os
import pickle
import sys
import threading
import time
from unittest import mock

import numpy as np

import pinfold
from support import Case, noise, reference, write

PATIENCE = 60
inherited = {}


def use_inherited(x):
    used = inherited["used"]
    try:
        used.process(x)
        raise AssertionError("it went on in the middle of a stream")
    except RuntimeError:
        used.reset()
    whole = pinfold.convolve(x, inherited["filter"])
    return whole, inherited["steered"].process(x), used.process(x)


def as_if_long(x, h):
    """The result, and the back end that made it."""
    engine = pinfold.Engine
    with mock.patch("pinfold._convolve._SECONDS_WORTH_A_GPU", 0):
        with mock.patch.object(engine, "_fill", autospec=True, side_effect=engine._fill) as run:
            return pinfold.convolve(x, h), run.call_args.args[0].plan.backend


class Workers(Case):
    def test_the_gil_is_released(self):
        # Now a thread runs only when the other gives the GIL up.
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(10 * PATIENCE)
        engine, x = pinfold.Engine(noise(5000)), noise(50000)
        go, has_run = threading.Event(), []
        other = threading.Thread(target=lambda: has_run.append(go.wait()))
        other.start()
        go.set()
        deadline = time.monotonic() + PATIENCE
        while not has_run and time.monotonic() < deadline:
            engine.process(x)
        self.assertTrue(has_run)

    def test_threads_share_a_filter(self):
        h, clips = noise(1, 2, 3000), noise(16, 8000)
        shared = pinfold.Filter(h)
        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            for x, y in zip(clips, pool.map(lambda x: pinfold.convolve(x, shared), clips)):
                self.assert_close(y, reference(x, h))

    def test_children_of_a_busy_parent(self):
        h, x = noise(2, 1, 1, 9000), noise(5000)
        inherited.update(filter=pinfold.load(write("h.wav", h[0, 0, 0])),
                         used=pinfold.Engine(h[0], block=64),
                         steered=pinfold.Engine(pinfold.bank(h)))
        self.addCleanup(inherited.clear)
        inherited["steered"].choose(2)
        is_over = threading.Event()

        def keep_busy():
            while not is_over.is_set():
                inherited["used"].process(x)
                pinfold.convolve(x, pinfold.load("h.wav", rate=44100))

        inherited["used"].process(x)
        busy = threading.Thread(target=keep_busy)
        busy.start()
        self.addCleanup(busy.join)
        self.addCleanup(is_over.set)
        with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
            results = pool.map_async(use_inherited, [x] * 6, 1).get(PATIENCE)
        for whole, steered, used in results:
            self.assert_close(whole, reference(x, h[0]))
            self.assert_close(steered, reference(x, h[1])[:5000])
            self.assert_close(used, reference(x, h[0])[:5000])

    def test_long_work_takes_a_gpu_but_not_in_a_forked_child(self):
        if "PINFOLD_GPU_MODULE" not in os.environ:
            print("SKIP: the fake GPU needs the CUDA toolkit")
            self.skipTest("no fake GPU")
        x, h = noise(20000, 2), noise(2, 2, 9000)
        y, backend = as_if_long(x, h)
        self.assertEqual(backend, "cufft")
        self.assert_close(y, reference(x, h))
        with multiprocessing.get_context("fork").Pool(1) as pool:
            y, backend = pool.apply(as_if_long, (x, h))
            with self.assertRaisesRegex(RuntimeError, "forked"):
                pool.apply(pinfold.convolve, (x, h), {"backend": "cufft"})
        self.assertEqual(backend, "cpu")
        self.assert_close(y, reference(x, h))

    def test_segments_on_a_gpu_join_exactly(self):
        if "PINFOLD_GPU_MODULE" not in os.environ:
            print("SKIP: the fake GPU needs the CUDA toolkit")
            self.skipTest("no fake GPU")
        x, h = noise(130001, 2), noise(2, 3, 5000)
        x[[100, 45000], 1] = np.nan  # The second is in a later segment's run-up too.
        engine = pinfold.Engine
        with (mock.patch.multiple("pinfold._convolve", _SECONDS_WORTH_A_GPU=0, _LEAST_SAMPLES=1),
              mock.patch("os.sched_getaffinity", return_value=range(3)),
              mock.patch.object(engine, "_fill", autospec=True, side_effect=engine._fill) as fill,
              self.assertWarnsRegex(pinfold.PinfoldWarning, "^2 samples")):
            y = pinfold.convolve(x, h)
        self.assertEqual(len({id(call.args[0]) for call in fill.call_args_list}), 3)
        self.assert_close(y, reference(np.nan_to_num(x), h))

    def test_pickles(self):
        h, x = noise(200, 2), noise(900)
        filters = [pinfold.Filter(h), pinfold.Filter(h[:, 0], inputs=1), pinfold.bank([h, -h]),
                   pinfold.load(write("h.wav", h), gain=-3, dry=0)]
        expected = [pinfold.convolve(x, each) for each in filters]
        os.chdir("/")
        for each, y in zip(pickle.loads(pickle.dumps(filters)), expected):
            np.testing.assert_array_equal(pinfold.convolve(x, each), y)
