// SPDX-License-Identifier: ISC
// Each executor, driven by hand: it does what a job's control record says, and no stale work.
#include "cpu/executor.h"
#include "lane/gpu_module.h"
#include "support/require.h"
#include "support/support.h"

#include <math.h>

enum { SIZE = 64, PARTITIONS = 3, OFFSET = 30 * SIZE, FIRST = 8, BLOCKS = 12 };
static const float gains[] = {1, 2, 4}; ///< Of the first tap of each partition.

typedef struct {
  const Executor *executor;
  PinfoldSettings settings;
  PinfoldFilter *filter;
  SpectraTable table;
  LaneGeometry geometry;
  History history;
  Stage *stage;
  Spectra *spectra;
  Targets *targets;
  uint32_t jobs;
} Rig;

static const char *landmark(void) {
  return "test-control";
}

static float input_at(uint64_t frame) {
  return sinf((float)frame);
}

static void rig_init(Rig *rig, PinfoldBackend backend) {
  *rig = (Rig){.executor = &cpu_executor, .settings = {.backend = backend, .block = SIZE}};
  if (backend != PINFOLD_BACKEND_CPU) {
    static PinfoldDevice devices[PINFOLD_MAX_DEVICES];
    uint32_t count = 0;
    PinfoldError why;
    const GpuModule *module = gpu_module_open(landmark, &why);
    if (!module || module->list_devices(devices, &count, &why))
      skip_because(why.message);
    rig->executor = &module->executor;
  }
  static float taps[OFFSET + PARTITIONS * SIZE];
  for (size_t p = 0; p < PARTITIONS; p++)
    taps[OFFSET + p * SIZE] = gains[p];
  const PinfoldLevel level = {backend, false, SIZE, PARTITIONS, OFFSET, OFFSET};
  const StageRequest stage = {&rig->geometry, 1, 1, 48000, &rig->history, &rig->settings};
  const SpectraRequest spectra = {.tables = &rig->table, .rate = 48000, .settings = &rig->settings};
  assert_false(pinfold_filter_new(1, 1, 48000, &rig->filter, NULL) ||
               pinfold_filter_set_path(rig->filter, 0, 0, taps, COUNT_OF(taps), NULL) ||
               spectra_table_init(&rig->table, rig->filter, &level, 0, NULL) ||
               history_init(&rig->history, 1, 4096, NULL));
  rig->geometry = lane_geometry(&rig->table);
  assert_false(rig->executor->stage_new(&stage, &rig->stage, NULL) ||
               rig->executor->spectra_new(rig->stage, &spectra, &rig->spectra, NULL) ||
               rig->executor->targets_new(rig->stage, rig->spectra, &rig->targets, NULL));
  const Ring *ring = &rig->stage->input;
  for (uint64_t frame = 0; frame < (FIRST + BLOCKS) * SIZE; frame++)
    *(ring->samples ? ring_at(ring, frame) : history_at(&rig->history, frame)) = input_at(frame);
}

static void rig_free(Rig *rig) {
  rig->executor->targets_free(rig->stage, rig->targets);
  rig->executor->spectra_free(rig->spectra);
  rig->executor->stage_free(rig->stage);
  history_free(&rig->history);
  spectra_table_free(&rig->table);
  pinfold_filter_unref(rig->filter);
}

/// Runs the blocks from FIRST on, as if the input began at frame `begin`.
static void run_blocks(Rig *rig, bool transforms, bool multiplies, uint64_t begin) {
  const Lane *lane = rig->stage->lanes;
  for (uint64_t block = FIRST; block < FIRST + BLOCKS; block++)
    lane->controls[(FIRST_JOB + rig->jobs++) % lane_most_jobs(&rig->geometry)] =
        (Control){.target = multiplies ? rig->targets->lanes[0].name : NULL,
                  .block = block,
                  .fresh = transforms ? (uint32_t)MIN((block + 1) * SIZE - begin, 2 * SIZE) : 0,
                  .place = (uint16_t)(block % lane_depth(SIZE, PARTITIONS, OFFSET)),
                  .ages = (uint16_t)MIN(block + 1 - FIRST, PARTITIONS)};
  atomic_fetch_add(lane->submitted, BLOCKS);
  lane->notify(lane->context, 0);
  const double deadline = test_now() + 30;
  while (*lane->completed != FIRST_JOB + rig->jobs)
    assert_true(test_pause_before(deadline));
}

/// No result before block `audible` was written, and the rest are right.
static void expect_results(const Rig *rig, uint64_t audible, uint64_t begin) {
  for (uint64_t frame = FIRST * SIZE; frame < (FIRST + BLOCKS) * SIZE; frame++) {
    float expected = 0;
    for (uint64_t p = 0; frame >= audible * SIZE && p < PARTITIONS; p++)
      expected += frame - p * SIZE >= begin ? gains[p] * input_at(frame - p * SIZE) : 0;
    assert_float_equal(*ring_at(&rig->targets->lanes[0].results, frame), expected, 1e-5);
  }
}

static void obeys_its_records(void **state) {
  const uint64_t begin = FIRST * SIZE + 20;
  Rig rig;
  rig_init(&rig, *(const PinfoldBackend *)*state);
  run_blocks(&rig, true, false, begin);
  expect_results(&rig, FIRST + BLOCKS, begin);
  // The mark moves after the lane has begun, as it does in a stall.
  atomic_store(rig.stage->lanes->first_audible, FIRST + 7);
  run_blocks(&rig, false, true, begin);
  expect_results(&rig, FIRST + 7, begin);
  atomic_store(rig.stage->lanes->first_audible, 0);
  run_blocks(&rig, false, true, begin);
  expect_results(&rig, FIRST, begin);
  rig_free(&rig);
}

int main(void) {
  static PinfoldBackend backends[] = {PINFOLD_BACKEND_CPU, PINFOLD_BACKEND_RESIDENT,
                                      PINFOLD_BACKEND_CUFFT};
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_prestate(obeys_its_records, &backends[0]),
      cmocka_unit_test_prestate(obeys_its_records, &backends[1]),
      cmocka_unit_test_prestate(obeys_its_records, &backends[2]),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
