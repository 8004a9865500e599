# SPDX-License-Identifier: ISC
"""Banks, poses and trajectories."""
import math
import pathlib

import numpy as np

import pinfold
from pinfold import Trajectory
from support import Case, noise, reference, render, write, write_sofa

SETTLED = 480 + 64  # 10 ms and a block.


class Motion(Case):
    def assert_spans(self, y, x, spans):
        """Each is its first frame and its matrix, which is all that is heard once it settles."""
        ends = [start for start, _ in spans[1:]] + [len(y)]
        for (start, matrix), end in zip(spans, ends):
            heard = slice(start and start + SETTLED, end)
            self.assert_close(y[heard], reference(x, matrix)[heard])

    def test_each_source_walks_through_a_bank_of_arrays(self):
        x, rooms = noise(9000, 2), noise(3, 3000, 2)
        walk = Trajectory([0.01, 0.0501, 0.125], set=[[1, 3], [2, 3], [2.25, 1]])
        y = pinfold.convolve(x, pinfold.bank(rooms, follow=math.inf), trajectory=walk)
        a, b, c = rooms.transpose(0, 2, 1)
        self.assert_spans(y, x, [(0, [a, c]), (2405, [b, c]), (6000, [0.75 * b + 0.25 * c, a])])

        engine = pinfold.Engine(pinfold.bank(rooms, follow=math.inf), inputs=2, trajectory=walk)
        for _ in range(2):
            pieces = [engine.process(piece) for piece in np.array_split(x, 7)]
            self.assert_close(np.concatenate([*pieces, engine.flush()]), y)

    def test_choosing_by_hand(self):
        x, sets = noise(4000, 2), noise(3, 2, 2, 200)
        engine = pinfold.Engine(pinfold.bank([pinfold.Filter(each) for each in sets]))
        engine.choose(2)
        first = engine.process(x[:2000])
        engine.choose({1: 0.5, 3: -1}, input=1)
        self.assert_spans(np.concatenate([first, engine.process(x[2000:])]), x,
                          [(0, sets[1]), (2000, [sets[1, 0], 0.5 * sets[0, 1] - sets[2, 1]])])

    def test_poses_and_directions(self):
        x, ears = noise(6000, 2), noise(12, 2, 32)
        head = pinfold.load(write_sofa("head.sofa", range(0, 360, 30), ears), moves=True)
        engine = pinfold.Engine(head)
        pieces = [engine.process(x[:2000])]
        engine.set_pose(yaw=60)
        pieces.append(engine.process(x[2000:4000]))
        engine.set_direction(180, input=1)
        pieces.append(engine.process(x[4000:]))
        self.assert_spans(np.concatenate(pieces), x,
                          [(0, ears[[1, 11]]), (2000, ears[[11, 9]]), (4000, ears[[11, 4]])])

        path = Trajectory([0, 0.05], pose=[0, 30], azimuth=[[90, 0], [150, -60]])
        y = pinfold.convolve(x, head, trajectory=path)
        self.assert_spans(y, x, [(0, ears[[3, 0]]), (2400, ears[[4, 9]])])
        pathlib.Path("path.csv").write_text("time,yaw,az1,az2\n0,0,90,0\n0.05,30,150,-60\n")
        self.assert_close(y, render(x, 2, "--ir", "head.sofa", "--motion", "path.csv"))

    def test_a_head_turns_in_a_room(self):
        x, ears = noise(9000), noise(4, 2, 4000)
        room = pinfold.load(write("room.wav", ears.reshape(8, -1).T), layout="brs", moves=True,
                            follow=math.inf, pose=180)
        self.assert_close(pinfold.convolve(x, room), reference(x, ears[[2]]))
        y = pinfold.convolve(x, room, trajectory=Trajectory([0, 0.1], pose=[90, -90]))
        self.assert_spans(y, x, [(0, ears[[1]]), (4800, ears[[3]])])
        with self.assertRaisesRegex(ValueError, "no directions"):
            pinfold.Engine(room).set_direction(30)

    def test_what_cannot_move_says_so(self):
        bank, x = pinfold.bank(noise(3, 50)), noise(100)
        for words, attempt in [
            ("cannot move", lambda: pinfold.Engine(x).set_pose(10)),
            ("cannot move", lambda: pinfold.convolve(x, x, trajectory=Trajectory([0], set=1))),
            ("steer it by set", lambda: pinfold.Engine(bank).set_direction(10)),
            ("from 1 to 3", lambda: pinfold.Engine(bank, trajectory=Trajectory([0], set=0))),
            ("sets 1 to 3", lambda: pinfold.Engine(bank).choose(3.5)),
            ("finite", lambda: pinfold.Engine(bank).choose({1: math.nan})),
            ("count from 0 to 0", lambda: pinfold.Engine(bank).choose(1, input=1)),
            ("not 2", lambda: pinfold.Engine(bank, trajectory=Trajectory([0], set=[[1, 2]]))),
            ("each of the 2 times", lambda: Trajectory([0, 1], pose=[1, 2, 3])),
            ("backwards", lambda: Trajectory([1, 0], pose=0)),
            ("finite", lambda: Trajectory([0], azimuth=[math.nan])),
            ("3 numbers", lambda: Trajectory([0], position=[[1, 2]])),
            ("either set", lambda: Trajectory([0])),
            ("set 2 is 1x2", lambda: pinfold.bank([x, noise(9, 2)])),
        ]:
            with self.subTest(words), self.assertRaisesRegex(ValueError, words):
                attempt()
