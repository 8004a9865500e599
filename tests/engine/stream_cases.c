// SPDX-License-Identifier: ISC
// What hosts do to a stream, and the faults that other convolvers have had.
#include "engine/stream.h"

#include "support/wait.h"

#include <fenv.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { TAPS = 6000 };

static void call_sizes(void) {
  static const uint32_t calls[] = {64, 1, 37, 1152, CHANGING, 64, 100000, 63, 65};
  Matrix matrix = matrix_dense(2, 2, TAPS, suite.seed);
  Stream stream = stream_of(&matrix, 64);
  for (size_t i = 0; i < sizeof calls / sizeof *calls; ++i) {
    stream.call = calls[i];
    const size_t frames = calls[i] == 1 ? 700 : calls[i] > TAPS ? calls[i] : 2 * TAPS;
    stream_play(&stream, suite.small ? frames / 10 : frames);
  }
  finish_exact(&stream, &matrix);
}

static void in_place(void) {
  Matrix matrix = matrix_dense(3, 3, TAPS, suite.seed);
  Stream stream = stream_of(&matrix, 64);
  stream.call = CHANGING;
  stream.buffers = BUFFERS_IN_PLACE;
  stream_play(&stream, 2 * TAPS);
  stream.buffers = BUFFERS_CROSSED;
  stream_play(&stream, 2 * TAPS);
  finish_exact(&stream, &matrix);
}

// Input 1 and output 0 are not connected, and input 0, input 2 and output 1 are one buffer.
static void absent_and_shared_buffers(void) {
  Matrix matrix = matrix_dense(3, 2, TAPS, suite.seed);
  Stream stream = stream_of(&matrix, 64);
  const size_t frames = 2 * TAPS;
  stream_feed(&stream, frames, 0.5f);
  memset(stream.input.samples[1], 0, frames * sizeof(float));
  memcpy(stream.input.samples[2], stream.input.samples[0], frames * sizeof(float));
  memcpy(stream.output.samples[1], stream.input.samples[0], frames * sizeof(float));
  for (; stream.done < frames; stream.done += 100) {
    float *buffer = stream.output.samples[1] + stream.done;
    pinfold_process(stream.engine, (const float *[]){buffer, NULL, buffer},
                    (float *[]){NULL, buffer}, 100);
  }
  TestReference expected = stream_reference(&stream, &matrix);
  memset(expected.samples[0], 0, frames * sizeof(double));
  expect_frames(&stream, &expected, 0, frames);
  test_reference_free(&expected);
  stream_free(&stream);
  matrix_free(&matrix);
}

static void reset_clears_history(void) {
  Matrix matrix = matrix_dense(2, 2, TAPS, suite.seed);
  Stream stream = stream_of(&matrix, 64);
  for (uint32_t round = 0; round < rounds(4, 1); ++round) {
    stream_play(&stream, TAPS + 37 * round);
    expect_exact(&stream, &matrix);
    stream_reset(&stream);
    stream_rest(&stream, round % 2 ? 10 : TAPS + 1000);
    expect_silence_from(&stream, 0);
  }
  stream_reset(&stream);
  stream_play(&stream, TAPS + 1000);
  finish_exact(&stream, &matrix);
}

static void silent_without_paths(void) {
  Matrix empty = matrix_new(2, 2, RATE);
  Stream stream = stream_new(&empty, 64);
  stream_play(&stream, 1000);
  stream_load(&stream, &empty);
  stream_play(&stream, 3000);
  matrix_free(&empty);
  Matrix zeros = matrix_new(2, 2, RATE);
  matrix_add(&zeros, 0, 1, (float[500]){0}, 500);
  stream_load(&stream, &zeros);
  stream_play(&stream, 3000);
  expect_silence_from(&stream, 0);
  stream_free(&stream);
  matrix_free(&zeros);
}

static void one_tap_is_a_gain(void) {
  static const float taps[4097] = {0.25f};
  for (size_t length = 1; length <= 4097; length += 4096) {
    Matrix matrix = matrix_new(1, 1, RATE);
    matrix_add(&matrix, 0, 0, taps, length);
    Stream stream = stream_of(&matrix, 64);
    stream_feed(&stream, 10000, 0);
    stream.input.samples[0][0] = 1;
    stream_process(&stream);
    const uint32_t latency = stream_stats(&stream).latency;
    for (size_t f = 0; f < stream.done; ++f) {
      const float sample = stream.output.samples[0][f];
      check(fabsf(sample - (f == latency ? 0.25f : 0)) < 2e-7f, "frame %zu is %g\n    %s", f,
            sample, stream_describe(&stream));
    }
    finish_exact(&stream, &matrix);
  }
}

static void each_tap_in_its_place(void) {
  enum { INPUTS = 3, OUTPUTS = 4, SPAN = RATE + 2000 };
  static float taps[RATE + 1];
  Matrix matrix = matrix_new(INPUTS, OUTPUTS, RATE);
  for (uint32_t p = 0; p < INPUTS * OUTPUTS; ++p) {
    const size_t delay = p == 7 ? RATE : p * p * 97;
    taps[delay] = 1;
    matrix_add(&matrix, p / OUTPUTS, p % OUTPUTS, taps, delay + 1);
    taps[delay] = 0;
  }
  Stream stream = stream_of(&matrix, 256);
  stream_feed(&stream, INPUTS * SPAN, 0);
  for (uint32_t input = 0; input < INPUTS; ++input) {
    stream.input.samples[input][input * SPAN] = 1;
  }
  stream_process(&stream);
  finish_exact(&stream, &matrix);
}

static void latency_is_as_planned(void) {
  Matrix matrix = matrix_dense(1, 1, TAPS, suite.seed);
  for (int slack_ms = 0; slack_ms <= 10; slack_ms += 10) {
    Stream stream = stream_new(&matrix, 64);
    stream.settings.slack_ms = (float)slack_ms;
    PinfoldPlan plan = {0};
    check(!pinfold_plan(matrix.filter, &stream.settings, &plan, NULL), "no plan");
    stream_load(&stream, &matrix);
    const uint32_t latency = stream_stats(&stream).latency;
    const uint32_t least = slack_ms ? (uint32_t)slack_ms * RATE / 1000 : 64;
    check(latency == plan.latency && latency == stream_plan(&stream).latency &&
              (plan.timing == PINFOLD_TIMING_PIPELINED ? latency >= least : latency == 0),
          "latency %u with a slack of %d ms; pinfold_plan said %u\n    %s", latency, slack_ms,
          plan.latency, stream_describe(&stream));
    stream_play(&stream, 2 * TAPS);
    expect_exact(&stream, &matrix);
    stream_free(&stream);
  }
  matrix_free(&matrix);
}

static void dry_signal_is_aligned(void) {
  Matrix matrix = matrix_dense(1, 1, TAPS, suite.seed);
  Stream stream = stream_of(&matrix, 64);
  stream.buffers = BUFFERS_IN_PLACE;
  pinfold_set_mix(stream.engine, 0.5f, 1);
  stream_play(&stream, 2 * TAPS);
  ((float *)matrix.paths[0].taps)[0] += 0.5f; // Changes the reference alone.
  finish_exact(&stream, &matrix);
}

static void period_changes(void) {
  static const uint32_t blocks[] = {64, 1024, 48, 256};
  Matrix matrix = matrix_dense(2, 2, TAPS, suite.seed);
  Stream stream = stream_of(&matrix, 256);
  const uint32_t latency = stream_stats(&stream).latency;
  stream_play(&stream, TAPS);
  for (size_t i = 0; i < sizeof blocks / sizeof *blocks; ++i) {
    pinfold_set_block(stream.engine, stream.call = blocks[i]);
    stream.paced = true; // Time for a new plan to be made in the background.
    stream_play(&stream, 2048);
    stream.paced = false;
    stream_settle(&stream);
    stream_play(&stream, TAPS);
    check(stream_stats(&stream).latency == latency, "the latency was %u\n    %s", latency,
          stream_describe(&stream));
  }
  finish_exact(&stream, &matrix);
}

static void sound_after_long_silence(void) {
  Matrix matrix = matrix_dense(2, 2, TAPS, suite.seed);
  Stream stream = stream_of(&matrix, 128);
  for (size_t round = 0; round < rounds(3, 1); ++round) {
    stream_play(&stream, 500);
    stream_rest(&stream, (suite.small ? 4u : 12u) * TAPS + 333 * round);
    expect_silence_from(&stream, stream.done - 1000);
    const size_t click = stream_feed(&stream, TAPS + 1000, 0);
    stream.input.samples[round % 2][click] = 1;
    stream_process(&stream);
    expect_exact_from(&stream, &matrix, click);
  }
  finish_exact(&stream, &matrix);
}

static void bad_samples_are_silence(void) {
  static const float bad[] = {NAN, INFINITY, -INFINITY, -NAN, 1e37f, -0x1p40f};
  enum { COUNT = 40, STEP = 131 };
  Matrix matrix = matrix_dense(2, 2, TAPS, suite.seed);
  Stream stream = stream_of(&matrix, 64);
  stream.call = CHANGING;
  stream_feed(&stream, 3 * TAPS, 0.5f);
  for (size_t i = 0; i < COUNT; ++i) {
    stream.input.samples[i % 2][i * STEP] = bad[i / 2 % 6];
  }
  stream_process(&stream);
  for (size_t i = 0; i < COUNT; ++i) {
    stream.input.samples[i % 2][i * STEP] = 0;
  }
  const uint64_t counted = stream_stats(&stream).bad_samples;
  check(counted == COUNT, "%" PRIu64 " bad samples were counted, not %d", counted, COUNT);
  finish_exact(&stream, &matrix);
}

static void float_mode_is_restored(void) {
  Matrix matrix = matrix_dense(1, 1, TAPS, suite.seed);
  Stream stream = stream_of(&matrix, 64);
  stream_play(&stream, 2 * TAPS);
  volatile float smallest = FLT_MIN;
  smallest /= 4;
  check(smallest * 4 == FLT_MIN && fegetround() == FE_TONEAREST,
        "the caller's floating-point mode was changed");
  finish_exact(&stream, &matrix);
}

// A GPU executor parks when calls stop.
static void calls_stop_and_resume(void) {
  Matrix matrix = matrix_dense(2, 2, TAPS, suite.seed);
  Stream stream = stream_of(&matrix, 64);
  for (int pause_ms = 15; pause_ms < (suite.small ? 100 : 300); pause_ms *= 4) {
    stream_play(&stream, 1500);
    test_sleep(pause_ms / 1000.0);
  }
  stream_play(&stream, TAPS);
  finish_exact(&stream, &matrix);
}

const Case stream_cases[] = {
    {"stream/call-sizes", call_sizes, CASE_SMALL},
    {"stream/in-place", in_place, 0},
    {"stream/absent-buffers", absent_and_shared_buffers, 0},
    {"stream/reset", reset_clears_history, CASE_SMALL},
    {"stream/no-paths", silent_without_paths, 0},
    {"stream/one-tap", one_tap_is_a_gain, 0},
    {"stream/routing", each_tap_in_its_place, 0},
    {"stream/latency", latency_is_as_planned, 0},
    {"stream/dry-signal", dry_signal_is_aligned, 0},
    {"stream/period-changes", period_changes, CASE_SMALL},
    {"stream/long-silence", sound_after_long_silence, 0},
    {"stream/bad-samples", bad_samples_are_silence, 0},
    {"stream/float-mode", float_mode_is_restored, CASE_ONCE},
    {"stream/pauses", calls_stop_and_resume, CASE_SMALL},
    {0},
};
