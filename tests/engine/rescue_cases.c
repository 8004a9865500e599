// SPDX-License-Identifier: ISC
// A GPU that fails in mid-stream, and one that comes back.
#include "engine/fake.h"

#include "support/wait.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>

enum { TAPS = 9000, FADE = RATE / 50, HEAD_TAPS = 32 };

static const char lost[] = FAKE_LOST_TEXT;

static void lose_context(void) {
  fake_gpu()->condition = FAKE_LOST;
}

// As when the file has gone: the engine's reference to the filter is the only one.
static void drop_filter(Matrix *matrix) {
  pinfold_filter_unref(matrix->filter);
  matrix->filter = NULL;
}

static void finish_on_cpu(Stream *stream, Matrix *matrix, const char *words) {
  stream_play(stream, 2 * TAPS);
  expect_exact_from(stream, matrix, 0);
  expect_on_cpu(stream, PINFOLD_HEALTH_FALLBACK, words);
  check(stream_stats(stream).misses == 0, "a stream that waits counted a miss");
  fake_gpu()->stalled = false;
  stream_free(stream);
  matrix_free(matrix);
  if (fake_gpu()->condition != FAKE_CRASHED) {
    expect_fake_gpu_left_clean();
  }
}

static void error_changes_no_sample(void) {
  TestRandom random = {suite.seed};
  for (uint32_t round = 0; round < rounds(6, 2); ++round) {
    Matrix matrix = round % 2 ? matrix_sourced(2, 2, TAPS, round) : matrix_dense(2, 2, TAPS, round);
    Stream stream = stream_of(&matrix, 64);
    drop_filter(&matrix);
    stream.call = round % 3 ? CHANGING : 64;
    stream.buffers = BUFFERS_IN_PLACE;
    stream_play(&stream, round == 2 ? 0 : test_random_between(&random, 1, 2 * TAPS));
    lose_context();
    finish_on_cpu(&stream, &matrix, lost);
  }
}

static void stall_changes_no_sample(void) {
  Matrix matrix = matrix_dense(2, 2, TAPS, suite.seed);
  Stream stream = stream_new(&matrix, 64);
  stream.settings.timeout_ms = 300;
  stream_load(&stream, &matrix);
  stream_play(&stream, TAPS);
  fake_gpu()->stalled = true;
  finish_on_cpu(&stream, &matrix, "stopped answering");
}

static void error_during_a_swap(void) {
  for (size_t into_fade = 0; into_fade < FADE; into_fade += 400) {
    Matrix matrix = matrix_dense(2, 2, TAPS, suite.seed);
    Stream stream = stream_of(&matrix, 64);
    stream_play(&stream, TAPS);
    stream_load(&stream, &matrix);
    stream_play(&stream, into_fade);
    lose_context();
    finish_on_cpu(&stream, &matrix, lost);
  }
}

static void error_before_a_reset(void) {
  Matrix matrix = matrix_dense(2, 2, TAPS, suite.seed);
  Stream stream = stream_of(&matrix, 64);
  stream_play(&stream, TAPS);
  lose_context();
  stream_reset(&stream);
  finish_on_cpu(&stream, &matrix, lost);
}

static void every_instance_is_rescued(void) {
  enum { COUNT = 4 };
  Matrix matrices[COUNT];
  Stream streams[COUNT];
  for (uint32_t i = 0; i < COUNT; ++i) {
    matrices[i] = matrix_dense(1, 2, TAPS, i);
    streams[i] = stream_of(&matrices[i], 64);
    stream_play(&streams[i], TAPS);
  }
  lose_context();
  for (uint32_t i = 0; i < COUNT; ++i) {
    stream_play(&streams[i], TAPS);
    expect_on_cpu(&streams[i], PINFOLD_HEALTH_FALLBACK, lost);
    expect_exact_from(&streams[i], &matrices[i], 0);
  }
  for (uint32_t i = 0; i < COUNT; ++i) {
    stream_free(&streams[i]);
    matrix_free(&matrices[i]);
  }
}

// Plays a live stream until a result of the GPU is due, and for `grace` frames more. Calls then
// pause while the CPU is made ready, so that the frames until the sound is whole do not depend on
// this machine. Returns the frame by which it must be.
static size_t fail_live(Stream *stream, size_t grace) {
  const PinfoldPlan plan = stream_plan(stream);
  const PinfoldLevel *first = &plan.levels[plan.levels[0].executor == PINFOLD_BACKEND_CPU];
  const size_t to_notice = RATE / 10; // An error shows in the next call to the driver.
  const size_t calls = (first->offset + first->partition + grace + to_notice) / stream->call + 1;
  pinfold_set_pace(stream->engine, PINFOLD_PACE_LIVE);
  stream->paced = true;
  for (size_t call = 0; call < calls && stream_stats(stream).backend != PINFOLD_BACKEND_CPU;
       ++call) {
    stream_play(stream, stream->call);
  }
  stream->paced = false;
  const double deadline = test_now() + 30;
  while (stream_stats(stream).backend != PINFOLD_BACKEND_CPU && test_pause_before(deadline)) {
  }
  pinfold_set_pace(stream->engine, PINFOLD_PACE_FREEWHEEL);
  return stream->done + FADE;
}

// Output 0 has only a head, which must never be missing. Output 1 has a tail.
static void live_rescue(bool stall) {
  Matrix matrix = matrix_new(1, 2, RATE);
  matrix_add_noise(&matrix, 0, 0, HEAD_TAPS, suite.seed);
  matrix_add_noise(&matrix, 0, 1, TAPS, suite.seed + 1);
  Stream stream = stream_of(&matrix, 64);
  const uint32_t latency = stream_stats(&stream).latency;
  drop_filter(&matrix);
  stream_play(&stream, 200 * 64);
  const PinfoldPlan plan = stream_plan(&stream);
  snprintf(stream.label, sizeof stream.label, "the first level was %ux%u@%u",
           plan.levels[0].partitions, plan.levels[0].partition, plan.levels[0].offset);
  if (stall) {
    fake_gpu()->stalled = true;
  } else {
    lose_context();
  }
  const size_t whole = fail_live(&stream, stall ? RATE / 4 + 2 * 64 : 0);
  stream_play(&stream, 2 * TAPS);
  expect_on_cpu(&stream, PINFOLD_HEALTH_FALLBACK, stall ? "stopped answering" : lost);
  Row head = stream_row(&stream, &matrix, 0);
  expect_exact_from(&head.stream, &head.matrix, 0);
  row_free(&head);
  expect_exact_from(&stream, &matrix, whole);
  expect_exact_unless_missed(&stream, &matrix);
  check(stream_stats(&stream).latency == latency, "the latency changed from %u", latency);
  fake_gpu()->stalled = false;
  stream_free(&stream);
  matrix_free(&matrix);
}

static void live_error(void) {
  live_rescue(false);
}

static void live_stall(void) {
  live_rescue(true);
}

static bool is_on_gpu(Stream *stream) {
  return stream_stats(stream).backend == suite.settings.backend;
}

static void keep_to_one_core(void) {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  CPU_SET((size_t)sched_getcpu(), &cores);
  check(sched_setaffinity(0, sizeof cores, &cores) == 0, "cannot keep to one core");
}

static Stream fail_under_heavy_load(const Matrix *matrix, size_t *whole) {
  keep_to_one_core();
  fake_gpu()->hollow = true;
  Stream stream = stream_of(matrix, 256);
  stream_play(&stream, 10 * 256);
  lose_context();
  *whole = fail_live(&stream, 0);
  stream_play(&stream, 20 * 256);
  return stream;
}

static void too_large_is_shortened(void) {
  Matrix matrix = matrix_heavy(0, RATE, 1);
  size_t whole = 0;
  Stream stream = fail_under_heavy_load(&matrix, &whole);
  expect_on_cpu(&stream, PINFOLD_HEALTH_SHORTENED, lost);
  const PinfoldPlan plan = stream_plan(&stream);
  const PinfoldLevel *last = &plan.levels[plan.level_count ? plan.level_count - 1 : 0];
  const size_t kept = last->offset + last->partitions * last->partition - plan.latency;
  check(plan.cpu_load < 1 && kept >= 256, "%zu taps were kept, for a load of %g", kept,
        plan.cpu_load);
  for (size_t p = 0; p < matrix.path_count; ++p) {
    matrix.paths[p].length = kept < stream.done ? kept : stream.done;
  }
  Row row = stream_row(&stream, &matrix, 5);
  expect_exact_from(&row.stream, &row.matrix, whole);
  row_free(&row);
  stream_free(&stream);
  matrix_free(&matrix);
}

static bool is_shortened(Stream *stream) {
  return stream_stats(stream).health == PINFOLD_HEALTH_SHORTENED;
}

static void too_large_a_load_is_shortened_once_live(void) {
  static const char cause[] = "no NVIDIA driver";
  keep_to_one_core();
  fake_gpu()->driver_version = 0;
  suite.settings.fallback = true;
  Matrix matrix = matrix_heavy(0, RATE, 1);
  Stream stream = stream_of(&matrix, 256);
  stream_play(&stream, 10 * 256);
  expect_on_cpu(&stream, PINFOLD_HEALTH_FALLBACK, cause);
  pinfold_set_pace(stream.engine, PINFOLD_PACE_LIVE);
  stream_play_until(&stream, is_shortened, "the shortening");
  expect_on_cpu(&stream, PINFOLD_HEALTH_SHORTENED, cause);
  check(stream_plan(&stream).cpu_load < 1, "the load is still too high");
  stream_free(&stream);
  matrix_free(&matrix);
}

static void late_peak_is_muted(void) {
  Matrix matrix = matrix_heavy(RATE - 1000, 1000, 1);
  pinfold_filter_set_path(matrix.filter, 0, 0, (float[]){0.001f}, 1, NULL);
  size_t whole = 0;
  Stream stream = fail_under_heavy_load(&matrix, &whole);
  expect_on_cpu(&stream, PINFOLD_HEALTH_MUTED, lost);
  expect_silence_from(&stream, whole);
  fake_gpu()->condition = FAKE_WELL;
  stream_play_until(&stream, is_on_gpu, "the return to the GPU");
  check(stream_stats(&stream).health == PINFOLD_HEALTH_OK, "still muted");
  stream_free(&stream);
  matrix_free(&matrix);
}

static void finish_back_on_gpu(Stream *stream, Matrix *matrix) {
  expect_on_cpu(stream, PINFOLD_HEALTH_FALLBACK, lost);
  fake_gpu()->condition = FAKE_WELL;
  stream_play_until(stream, is_on_gpu, "the return to the GPU");
  stream_settle(stream);
  stream_play(stream, TAPS);
  finish_exact(stream, matrix);
}

static void returns_to_the_gpu(void) {
  Matrix matrix = matrix_dense(2, 2, TAPS, suite.seed);
  Stream stream = stream_of(&matrix, 64);
  stream_play(&stream, TAPS);
  lose_context();
  stream.paced = true; // Past the first retry, which is refused.
  stream_play(&stream, 3 * RATE / 2);
  stream.paced = false;
  finish_back_on_gpu(&stream, &matrix);
}

static void returns_after_a_load_on_the_cpu(void) {
  Matrix matrix = matrix_dense(2, 2, TAPS, suite.seed);
  Stream stream = stream_of(&matrix, 64);
  stream_play(&stream, TAPS);
  lose_context();
  stream_play(&stream, TAPS);
  stream.settings.fallback = true;
  stream_load(&stream, &matrix);
  finish_back_on_gpu(&stream, &matrix);
}

// Its failed stage would keep the others from the GPU.
static void idle_instance_lets_go(void) {
  Matrix matrix = matrix_dense(2, 2, TAPS, suite.seed);
  Stream idle = stream_of(&matrix, 64);
  Stream busy = stream_of(&matrix, 64);
  stream_play(&idle, TAPS);
  lose_context();
  stream_play(&busy, TAPS);
  const double deadline = test_now() + 30;
  while (fake_gpu()->stages() > 0 && test_pause_before(deadline)) {
  }
  check(fake_gpu()->stages() == 0, "an instance with no calls holds on to the failed GPU");
  stream_free(&busy);
  finish_on_cpu(&idle, &matrix, lost);
}

static bool advises_restart(Stream *stream) {
  const PinfoldPlan plan = stream_plan(stream);
  return strstr(plan.reason, "restart");
}

static void says_that_a_restart_is_needed(void) {
  Matrix matrix = matrix_dense(2, 2, TAPS, suite.seed);
  Stream stream = stream_of(&matrix, 64);
  stream_play(&stream, TAPS);
  fake_gpu()->condition = FAKE_CRASHED;
  stream_play_until(&stream, advises_restart, "the advice to restart");
  finish_on_cpu(&stream, &matrix, FAKE_CRASHED_TEXT);
}

const Case rescue_cases[] = {
    {"rescue/error", error_changes_no_sample, CASE_FAKE_GPU | CASE_SMALL},
    {"rescue/stall", stall_changes_no_sample, CASE_FAKE_GPU | CASE_SMALL},
    {"rescue/during-a-swap", error_during_a_swap, CASE_FAKE_GPU | CASE_SMALL},
    {"rescue/before-a-reset", error_before_a_reset, CASE_FAKE_GPU | CASE_SMALL},
    {"rescue/every-instance", every_instance_is_rescued, CASE_FAKE_GPU},
    {"rescue/live-error", live_error, CASE_FAKE_GPU | CASE_SMALL},
    {"rescue/live-stall", live_stall, CASE_FAKE_GPU},
    {"rescue/shortened", too_large_is_shortened, CASE_FAKE_GPU},
    {"rescue/shortened-load", too_large_a_load_is_shortened_once_live, CASE_FAKE_GPU},
    {"rescue/muted", late_peak_is_muted, CASE_FAKE_GPU | CASE_ONCE},
    {"rescue/return", returns_to_the_gpu, CASE_FAKE_GPU | CASE_SMALL | CASE_ONCE},
    {"rescue/return-after-a-load", returns_after_a_load_on_the_cpu, CASE_FAKE_GPU | CASE_ONCE},
    {"rescue/idle-instance", idle_instance_lets_go, CASE_FAKE_GPU | CASE_SMALL | CASE_ONCE},
    {"rescue/restart-needed", says_that_a_restart_is_needed, CASE_FAKE_GPU | CASE_ONCE},
    {0},
};
