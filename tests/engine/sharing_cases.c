// SPDX-License-Identifier: ISC
// Equal filters share their spectra, and filters on one plan a stream's input spectra.
#include "engine/fade.h"
#include "engine/fake.h"
#include "engine/guard.h"
#include "engine/witness.h"

#include "support/wait.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

enum { TAPS = 30000, FADE = RATE / 50 };

// It counts from anywhere.
static int64_t memory_in_use(void) {
  uint64_t free_bytes = 0;
  if (on_real_gpu()) {
    witness_open()->free_device_bytes(&free_bytes);
    return -(int64_t)free_bytes;
  }
  const struct mallinfo2 heap = mallinfo2();
  return (int64_t)(on_gpu() ? fake_gpu()->device_bytes : heap.uordblks + heap.hblkhd);
}

static int64_t memory_to_load(Stream *stream, const Matrix *matrix) {
  *stream = stream_new(matrix, 256);
  const int64_t before = memory_in_use();
  stream_load(stream, matrix);
  return memory_in_use() - before;
}

static void equal_filters_are_held_once(void) {
  if (on_real_gpu() && !witness_open()) {
    return;
  }
  // A card hands out memory in large pieces.
  const size_t taps = on_real_gpu() ? 5 * RATE : TAPS;
  const int64_t spectra = (int64_t)(12 * 12 * taps * 8);
  Matrix matrices[] = {matrix_dense(12, 12, taps, suite.seed),
                       matrix_sourced(12, 12, taps, suite.seed)};
  Stream streams[2];
  const int64_t first = memory_to_load(&streams[0], &matrices[0]);
  const int64_t second = memory_to_load(&streams[1], &matrices[1]);
  // A sanitizer has a heap of its own.
  check((!on_gpu() && !guard_works) || (first > spectra * 3 / 4 && second < spectra / 2),
        "the first took %" PRId64 " bytes, and the second %" PRId64, first, second);
  stream_free(&streams[0]);
  matrix_free(&matrices[0]);
  stream_play(&streams[1], 2048);
  Row row = stream_row(&streams[1], &matrices[1], 7);
  expect_exact_from(&row.stream, &row.matrix, 0);
  row_free(&row);
  stream_free(&streams[1]);
  matrix_free(&matrices[1]);
}

// That is what a second instance does not take again.
static int64_t bytes_of_spectra(const Matrix *matrix, const char *precision) {
  setenv("PINFOLD_PRECISION", precision, 1);
  Stream streams[3];
  Matrix small = matrix_dense(1, 1, TAPS, 1); // It brings what all instances share.
  memory_to_load(&streams[0], &small);
  const int64_t first = memory_to_load(&streams[1], matrix);
  const int64_t second = memory_to_load(&streams[2], matrix);
  for (int s = 0; s < 3; ++s) {
    stream_free(&streams[s]);
  }
  matrix_free(&small);
  unsetenv("PINFOLD_PRECISION");
  return first - second;
}

static void compact_spectra_are_about_half(void) {
  if (on_real_gpu() ? !witness_open() : !on_gpu() && !guard_works) {
    case_skip("the memory in use cannot be seen");
    return;
  }
  const uint32_t side = on_real_gpu() ? 24 : 3;
  Matrix matrix = matrix_dense(side, side, 10 * RATE, suite.seed);
  const int64_t full = bytes_of_spectra(&matrix, "full");
  const int64_t compact = bytes_of_spectra(&matrix, "compact");
  check(compact > full / 3 && 100 * compact <= 56 * full, "%" PRId64 " bytes against %" PRId64,
        compact, full);
  if (!suite.quiet) {
    printf("  compact spectra take %.3f of the memory\n", (double)compact / (double)full);
  }
  matrix_free(&matrix);
}

static void one_tap_makes_another_filter(void) {
  static const size_t changed[] = {TAPS, 0, 100, TAPS / 2, TAPS - 1};
  enum { COUNT = sizeof changed / sizeof *changed };
  static float taps[TAPS + 1];
  Matrix matrices[COUNT];
  Stream streams[COUNT];
  for (size_t i = 0; i < COUNT; ++i) {
    test_noise_ir(taps, TAPS, 20, suite.seed);
    taps[changed[i]] += 0.01f;
    matrices[i] = matrix_new(1, 1, RATE);
    matrix_add(&matrices[i], 0, 0, taps, TAPS);
    streams[i] = stream_of(&matrices[i], 512);
  }
  for (size_t i = 0; i < COUNT; ++i) {
    stream_play(&streams[i], TAPS + 2000);
    finish_exact(&streams[i], &matrices[i]);
  }
}

// The count is read once the jobs that are out have had time to end.
static unsigned transforms_so_far(void) {
  unsigned count = 0;
  do {
    count = fake_gpu()->transforms;
    test_sleep(0.03);
  } while (count != fake_gpu()->transforms);
  return count;
}

static void a_swap_on_one_plan_transforms_nothing_again(void) {
  Matrix from = matrix_dense(1, 2, TAPS, suite.seed);
  Matrix to = matrix_dense(1, 2, TAPS, suite.seed + 1);
  Stream stream = stream_of(&from, 64);
  stream_play(&stream, 512 * 64);
  const unsigned before = transforms_so_far();
  stream_load(&stream, &to);
  stream_play(&stream, 20 * 64);
  // In the fade, a head transforms its window for each filter.
  unsigned blocks = suite.settings.timing == PINFOLD_TIMING_DIRECT ? FADE / 64 : 0;
  const PinfoldPlan plan = stream_plan(&stream);
  for (const PinfoldLevel *level = plan.levels; level < plan.levels + plan.level_count; ++level) {
    blocks += level->executor == PINFOLD_BACKEND_CPU ? 0 : 1 + (20 * 64 - 1) / level->partition;
  }
  const unsigned transforms = transforms_so_far() - before;
  check(transforms <= blocks, "%u transforms for %u blocks", transforms, blocks);
  stream_play(&stream, TAPS);
  expect_linear_fade(&stream, &from, &to, 512 * 64, FADE);
  stream_free(&stream);
  matrix_free(&from);
  matrix_free(&to);
}

// A live stream lets the new filter's long jobs in one at a time, so the fade may come late.
static void swaps_at_any_phase(void) {
  TestRandom random = {suite.seed};
  Matrix matrices[] = {matrix_dense(2, 2, TAPS, suite.seed),
                       matrix_dense(2, 2, TAPS, suite.seed + 1)};
  for (uint32_t round = 0; round < rounds(4, 2); ++round) {
    Stream stream = stream_of(&matrices[0], 64);
    stream.call = round % 2 ? CHANGING : 64;
    stream_play(&stream, test_random_between(&random, 1, 2 * TAPS));
    const size_t earliest = stream.done;
    stream_load(&stream, &matrices[1]);
    const bool is_live = round == 0 && on_real_gpu() && !suite.small;
    stream.paced = is_live;
    pinfold_set_pace(stream.engine, is_live ? PINFOLD_PACE_LIVE : PINFOLD_PACE_UNKNOWN);
    stream_play(&stream, TAPS);
    expect_linear_fade(&stream, &matrices[0], &matrices[1], earliest, FADE);
    expect_healthy(&stream);
    stream_free(&stream);
  }
  matrix_free(&matrices[0]);
  matrix_free(&matrices[1]);
}

const Case sharing_cases[] = {
    {"sharing/equal-filters", equal_filters_are_held_once, CASE_ONCE},
    {"sharing/compact-size", compact_spectra_are_about_half, CASE_ONCE},
    {"sharing/one-tap-differs", one_tap_makes_another_filter, CASE_ONCE | CASE_SMALL},
    {"sharing/input-spectra", a_swap_on_one_plan_transforms_nothing_again, CASE_FAKE_GPU},
    {"sharing/swaps", swaps_at_any_phase, CASE_SMALL},
    {0},
};
