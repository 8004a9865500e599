// SPDX-License-Identifier: ISC
// All that can happen to a stream, in random order. The filter stays the same, so none of it may
// change the sound.
#include "engine/fake.h"

#include "support/wait.h"

#include <inttypes.h>
#include <stdio.h>

enum { STEPS = 40 };

static void load_again(Stream *stream, const Matrix *matrix) {
  TestRandom *random = &stream->random;
  PinfoldSettings *settings = &stream->settings;
  settings->backend = test_random(random) % 3 ? suite.settings.backend : PINFOLD_BACKEND_CPU;
  settings->fade_ms = (float)test_random_between(random, 0, 30);
  if (settings->timing != PINFOLD_TIMING_PIPELINED) { // There it sets the latency.
    settings->block = test_random_size(random, 16, 2048);
  }
  stream_load(stream, matrix);
}

static void take_step(Stream *stream, const Matrix *matrix, bool live) {
  TestRandom *random = &stream->random;
  const uint32_t length = (uint32_t)pinfold_filter_length(matrix->filter);
  switch (test_random_between(random, 0, 9)) {
  case 0:
  case 1:
    load_again(stream, matrix);
    break;
  case 2:
    stream->call = test_random_size(random, 16, 2048);
    pinfold_set_block(stream->engine, stream->call);
    break;
  case 3:
    stream->call = stream->call == CHANGING ? 64 : CHANGING;
    break;
  case 4:
    stream_rest(stream, test_random_between(random, 1, 3 * length + 2000));
    break;
  case 5:
    stream_play(stream, stream_stats(stream).latency + length);
    expect_exact_unless_missed(stream, matrix);
    stream_reset(stream);
    break;
  case 6:
    if (on_gpu() && suite.fake_path) {
      fake_gpu()->condition = FAKE_LOST;
      test_sleep(0.02);
      fake_gpu()->condition = FAKE_WELL;
    }
    break;
  case 7:
    // Time for the engine's own threads to do what was asked of them.
    test_sleep(test_random_size(random, 100, 5000) * 1e-6);
    break;
  default:
    pinfold_set_pace(stream->engine,
                     live && test_random(random) % 4 ? PINFOLD_PACE_LIVE : PINFOLD_PACE_FREEWHEEL);
  }
  if (test_random(random) % 3) {
    stream_play(stream, test_random_size(random, 1, 3000));
  }
}

static void run_rounds(bool live) {
  for (uint64_t seed = suite.seed; seed < suite.seed + rounds(4, 2); ++seed) {
    TestRandom random = {seed};
    Matrix matrix = matrix_dense(2, 2, test_random_between(&random, 100, 9000), seed);
    Stream stream = stream_new(&matrix, 64);
    snprintf(stream.label, sizeof stream.label, "--seed %" PRIu64 " --rounds 1", seed);
    stream.random = random;
    stream.buffers = BUFFERS_IN_PLACE;
    stream.settings.fallback = suite.fake_path != NULL;
    stream_load(&stream, &matrix);
    for (int step = 0; step < STEPS; ++step) {
      take_step(&stream, &matrix, live);
    }
    stream_play(&stream, 10000);
    expect_exact_unless_missed(&stream, &matrix);
    check(live || stream_stats(&stream).misses == 0, "%s", stream_describe(&stream));
    stream_free(&stream);
    matrix_free(&matrix);
  }
}

static void in_a_host_that_waits(void) {
  run_rounds(false);
}

static void in_a_live_host(void) {
  run_rounds(true);
}

const Case mixed_cases[] = {
    {"mixed/waiting", in_a_host_that_waits, CASE_SMALL},
    {"mixed/live", in_a_live_host, CASE_SMALL},
    {0},
};
