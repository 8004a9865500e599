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
  const StageRequest request = {&rig->table, 1, shape.inputs, RIG_RATE, &rig->history, &settings};
  assert_int_equal(cpu_stage_new(&request, &driver->stage, NULL), PINFOLD_OK);
  driver->lane = driver->stage->lanes;
  atomic_store(&driver->lane->first_audible, shape.first_block);
  assert_int_equal(driver->stage->methods->start(driver->stage, &shape.first_block, NULL),
                   PINFOLD_OK);
}

void driver_free(Driver *driver) {
  driver->stage->methods->destroy(driver->stage);
  rig_free(&driver->rig);
}

void driver_submit(Driver *driver, uint32_t end) {
  atomic_fetch_add_explicit(driver->lane->submitted, end - driver->submitted, memory_order_release);
  driver->submitted = end;
  driver->lane->notify(driver->lane);
}

void driver_collect(Driver *driver, uint32_t block) {
  Rig *rig = &driver->rig;
  Lane *lane = driver->lane;
  const uint32_t job = (uint32_t)(rig->shape.first_block + block);
  const double deadline = test_now() + 60;
  while ((int32_t)(atomic_load_explicit(lane->completed, memory_order_acquire) - job) <= 0) {
    if (test_now() > deadline)
      test_die("job %u was never completed", job);
    if (!driver->assists || !lane->assist(lane))
      test_sleep(20e-6);
  }
  const size_t frame = (size_t)block * rig->shape.partition;
  const float *slot = ring_at(&lane->output, rig_stream_frame(rig, frame));
  for (uint32_t c = 0; c < rig->table.output_count; c++)
    memcpy(rig->output.samples[rig->table.outputs[c]] + frame,
           slot + c * lane->output.channel_stride, rig->shape.partition * sizeof *slot);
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
