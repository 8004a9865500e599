// SPDX-License-Identifier: ISC
// Long runs.
#include "engine/crew.h"
#include "engine/fake.h"

#include "support/wait.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { TAPS = 12000 };

// A stream starts shortly before every lane's counts of jobs and of blocks wrap.
static void counters_wrap(void) {
  Matrix matrix = matrix_dense(1, 1, TAPS, suite.seed);
  Stream stream = stream_of(&matrix, 64);
  stream_play(&stream, 2 * RATE);
  const PinfoldPlan plan = stream_plan(&stream);
  uint32_t lanes = 0;
  for (uint32_t l = 0; l < plan.level_count; ++l) {
    lanes += !plan.levels[l].in_call;
  }
  check(!suite.fake_path || !on_gpu() || fake_gpu()->wraps >= lanes,
        "only %u of %u lanes have wrapped", fake_gpu()->wraps, lanes);
  finish_exact(&stream, &matrix);
}

// Denormals would cost many times more than signal. The benchmark's suite `silence` times that.
static void fading_leaves_no_denormal(void) {
  const uint32_t seconds = rounds(600, 30);
  Matrix matrix = matrix_dense(1, 1, TAPS, suite.seed);
  Stream stream = stream_of(&matrix, 256);
  size_t denormals = 0;
  for (uint32_t second = 0; second < seconds; ++second) {
    case_progress("second %u", second);
    stream_forget(&stream);
    stream_feed(&stream, RATE, (float)pow(10, -30 - 15.0 * second / seconds));
    stream_process(&stream);
    for (size_t f = 0; f < stream.done; ++f) {
      denormals += fpclassify(stream.output.samples[0][f]) == FP_SUBNORMAL;
    }
  }
  check(denormals == 0, "%zu output samples are denormal", denormals);
  stream_forget(&stream);
  stream_play(&stream, RATE);
  expect_exact_from(&stream, &matrix, 0);
  stream_free(&stream);
  matrix_free(&matrix);
}

// 25 hours pass 2^32 frames. --rounds gives the hours.
static void a_day(void) {
  Matrix matrix = matrix_dense(1, 1, TAPS, suite.seed);
  Stream stream = stream_of(&matrix, 64);
  const uint32_t hours = rounds(25, 1);
  for (uint32_t second = 0; second <= hours * 3600; ++second) {
    stream_forget(&stream);
    stream_play(&stream, RATE);
    if (second % 60 == 0) {
      case_progress("second %u", second);
      expect_exact_from(&stream, &matrix, 2 * TAPS);
    }
    if (second % (hours * 3600) == 0) {
      TestReference expected = stream_reference(&stream, &matrix);
      printf("  after %u hours the error is %.1f dB\n", second / 3600,
             test_difference(&stream.output, &expected, 0, 2 * TAPS, RATE).error_db);
      test_reference_free(&expected);
    }
  }
  expect_healthy(&stream);
  stream_free(&stream);
  matrix_free(&matrix);
}

typedef struct {
  PinfoldEngine *engine;
  const Matrix *matrix;
  atomic_uint swaps, others;
} Soak;

static void swap_or_come_and_go(Crew *crew, uint32_t member) {
  Soak *soak = crew->context;
  Matrix own = matrix_dense(2, 2, TAPS, member);
  while (!crew->leave) {
    if (member == 0) {
      PinfoldError why;
      test_sleep(1);
      // Every other swap keeps the state, and the rest prime a new one.
      PinfoldSettings settings = suite.settings;
      settings.timeout_ms = 250 + soak->swaps / 2;
      check(!pinfold_load(soak->engine, soak->matrix->filter, &settings, &why), "%s", why.message);
      soak->swaps++;
      continue;
    }
    Stream other = stream_of(&own, 64);
    other.paced = true;
    stream_play(&other, TAPS * (member + 1));
    expect_exact(&other, &own);
    stream_free(&other);
    soak->others++;
  }
  matrix_free(&own);
}

// A live stream with a swap each second, while other instances come and go. --rounds gives the
// seconds.
static void soak(void) {
  const size_t frames = (size_t)rounds(300, 5) * RATE;
  Matrix matrix = matrix_dense(2, 2, 3 * RATE, suite.seed);
  Stream stream = stream_of(&matrix, 64);
  stream_feed(&stream, frames, 0.5f);
  Soak state = {.engine = stream.engine, .matrix = &matrix};
  Crew crew;
  crew_start(&crew, 3, swap_or_come_and_go, &state);
  pinfold_set_pace(stream.engine, PINFOLD_PACE_LIVE);
  stream.paced = true;
  stream_process(&stream);
  crew_join(&crew);
  const PinfoldStats stats = stream_stats(&stream);
  printf("  %" PRIu64 " misses and %" PRIu64
         " stand-ins in %zu calls, with %u swaps and %u other instances\n",
         stats.misses, stats.stand_ins, frames / 64, state.swaps, state.others);
  case_progress("the comparison");
  finish_exact(&stream, &matrix);
}

const Case long_cases[] = {
    {"long/counters-wrap", counters_wrap, 0},
    {"long/fading-silence", fading_leaves_no_denormal, CASE_CPU | CASE_ONCE},
    {"long/day", a_day, CASE_BY_NAME | CASE_ONCE},
    {"long/soak", soak, CASE_BY_NAME},
    {0},
};
