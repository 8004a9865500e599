// SPDX-License-Identifier: ISC
#include "cpu/driver.h"

#include "base/numbers.h"
#include "support/require.h"

#include <string.h>

void driver_init(Driver *driver, RigShape shape, bool assists) {
  *driver = (Driver){.assists = assists};
  Rig *rig = &driver->rig;
  shape.offset = shape.offset ? shape.offset : 2 * shape.partition;
  rig_init(rig, shape);
  const PinfoldSettings settings = {0};
  driver->geometry = lane_geometry(&rig->table);
  const StageRequest request = {&driver->geometry, 1,        shape.inputs, RIG_RATE,
                                &rig->history,     &settings};
  const SpectraRequest filter = {.tables = &rig->table, .rate = RIG_RATE, .settings = &settings};
  assert_int_equal(cpu_executor.stage_new(&request, &driver->stage, NULL), PINFOLD_OK);
  assert_int_equal(cpu_executor.spectra_new(driver->stage, &filter, &driver->spectra, NULL),
                   PINFOLD_OK);
  assert_int_equal(cpu_executor.targets_new(driver->stage, driver->spectra, &driver->targets, NULL),
                   PINFOLD_OK);
  driver->lane = driver->stage->lanes;
}

static void await_jobs(const Driver *driver, uint32_t end) {
  const Lane *lane = driver->lane;
  const double deadline = test_now() + 60;
  while ((int32_t)(atomic_load(lane->completed) - FIRST_JOB - end) < 0) {
    if (test_now() > deadline)
      test_die("job %u was never completed", end - 1);
    if (!driver->assists || !lane->assist(lane->context))
      test_sleep(20e-6);
  }
}

void driver_free(Driver *driver) {
  atomic_store(driver->lane->first_audible, UINT64_MAX);
  await_jobs(driver, driver->submitted);
  cpu_executor.targets_free(driver->stage, driver->targets);
  cpu_executor.spectra_free(driver->spectra);
  cpu_executor.stage_free(driver->stage);
  rig_free(&driver->rig);
}

void driver_submit(Driver *driver, uint32_t end) {
  const LaneGeometry *geometry = &driver->geometry;
  const uint32_t most = lane_most_jobs(geometry);
  const uint64_t size = geometry->partition;
  const uint64_t begin = driver->rig.history.begin;
  for (; driver->submitted < end; driver->submitted++) {
    const uint64_t block = driver->rig.shape.first_block + driver->submitted;
    await_jobs(driver, driver->submitted + 1 - most);
    driver->lane->controls[(FIRST_JOB + driver->submitted) % most] =
        (Control){.target = driver->targets->lanes[0].name,
                  .block = block,
                  .fresh = (uint32_t)MIN((block + 1) * size - begin, 2 * size),
                  .ages = (uint16_t)MIN(block + 1 - begin / size, geometry->partitions)};
    atomic_fetch_add(driver->lane->submitted, 1);
    driver->lane->notify(driver->lane->context, 0);
  }
}

void driver_collect(Driver *driver, uint32_t block) {
  Rig *rig = &driver->rig;
  const Ring *results = &driver->targets->lanes[0].results;
  await_jobs(driver, block + 1);
  const size_t frame = (size_t)block * rig->shape.partition;
  const float *samples = ring_at(results, rig_stream_frame(rig, frame));
  for (uint32_t c = 0; c < rig->table.output_count; c++)
    memcpy(rig->output.samples[rig->table.outputs[c]] + frame,
           samples + c * results->channel_stride, rig->shape.partition * sizeof *samples);
}

void driver_play(Driver *driver, uint32_t end) {
  const size_t size = driver->rig.shape.partition;
  const uint32_t first = driver->submitted;
  for (uint32_t block = first; block < end; block++) {
    rig_feed(&driver->rig, block * size, (block + 1) * size);
    driver_submit(driver, block + 1);
    if (block > first)
      driver_collect(driver, block - 1);
  }
  driver_collect(driver, end - 1);
}
