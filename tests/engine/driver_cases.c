// SPDX-License-Identifier: ISC
// The GPU module's calls to CUDA: each may fail, and few are made.
#include "engine/fake.h"

#include <stdio.h>

enum { TAPS = 2500, CROWD = 32, CYCLES = 100 };

// It has a level that spills and one that picks inputs, and both kinds of swap.
static void live_a_life(const Matrix *matrix, const Matrix *same_sound, unsigned turn) {
  Stream stream = stream_new(matrix, 64);
  snprintf(stream.label, sizeof stream.label, "failure %u", turn);
  stream.settings.fallback = true;
  stream_load(&stream, matrix);
  stream_play(&stream, 640);
  stream.settings.gpu_memory = 1;
  stream_load(&stream, same_sound);
  stream_play(&stream, 1280);
  stream.settings.timeout_ms = 3000;
  stream_load(&stream, matrix);
  stream_play(&stream, 1280);
  expect_exact_from(&stream, matrix, 0);
  stream_free(&stream);
}

static void each_call_fails_in_turn(void) {
  FakeGpu *gpu = fake_gpu();
  Matrix matrices[2];
  for (int m = 0; m < 2; ++m) {
    matrices[m] = matrix_new(2, 1, RATE);
    matrix_add_noise(&matrices[m], 0, 0, 40, suite.seed);
    matrix_add_noise(&matrices[m], 1, 0, TAPS, suite.seed + 1);
  }
  unsigned turn = 0;
  do {
    gpu->fails_new_call = true;
    live_a_life(&matrices[0], &matrices[1], ++turn);
  } while (!gpu->fails_new_call);
  check(turn > 60, "only %u calls were failed", turn);
  if (!suite.quiet) {
    printf("  %u calls were failed\n", turn - 1);
  }
  expect_fake_gpu_left_clean();
  Stream stream = stream_of(&matrices[0], 64);
  stream_play(&stream, 2 * TAPS);
  finish_exact(&stream, &matrices[0]);
  matrix_free(&matrices[1]);
}

static unsigned copies_while_playing(void) {
  Matrix matrix = matrix_dense(2, 2, 4 * TAPS, suite.seed);
  Stream stream = stream_of(&matrix, 64);
  const unsigned before = fake_gpu()->copies;
  stream_play(&stream, 200 * 64);
  const unsigned copies = fake_gpu()->copies - before;
  finish_exact(&stream, &matrix);
  return copies;
}

static void only_the_baseline_copies(void) {
  check(copies_while_playing() == 0, "a stream made copies");
  suite.settings.backend = PINFOLD_BACKEND_BASELINE;
  suite.settings.timing = PINFOLD_TIMING_DIRECT;
  check(copies_while_playing() == 2 * 200, "the baseline does not copy in and out");
  expect_fake_gpu_left_clean();
}

// Each instance has a job in each cycle.
static void a_crowd_shares_its_launches(void) {
  suite.settings.timing = PINFOLD_TIMING_PIPELINED;
  suite.settings.slack_ms = 8;
  Matrix matrices[CROWD];
  Stream streams[CROWD];
  for (uint32_t i = 0; i < CROWD; ++i) {
    matrices[i] = matrix_dense(1 + i % 2, 1 + i % 3, 200 + 10 * i, suite.seed + i);
    streams[i] = stream_of(&matrices[i], 64);
  }
  streams[0].paced = true;
  const unsigned before = fake_gpu()->launches;
  for (uint32_t call = 0; call < CYCLES * CROWD; ++call) {
    stream_play(&streams[call % CROWD], 64);
  }
  const unsigned launches = fake_gpu()->launches - before;
  check(launches < CYCLES * CROWD / 4, "%u launches in %u cycles", launches, CYCLES);
  for (uint32_t i = 0; i < CROWD; ++i) {
    finish_exact(&streams[i], &matrices[i]);
  }
}

const Case driver_cases[] = {
    {"driver/each-call-fails", each_call_fails_in_turn,
     CASE_FAKE_GPU | CASE_ONCE | CASE_EVERYWHERE},
    {"driver/copies", only_the_baseline_copies, CASE_FAKE_GPU | CASE_ONCE | CASE_SMALL},
    {"driver/launches", a_crowd_shares_its_launches, CASE_FAKE_GPU | CASE_ONCE | CASE_EVERYWHERE},
    {0},
};
