// SPDX-License-Identifier: ISC
// Plays the stream's part for a stage of one lane. Blocks count from the start of the rig's input.
#ifndef PINFOLD_TESTS_CPU_DRIVER_H
#define PINFOLD_TESTS_CPU_DRIVER_H

#include "cpu/rig.h"

typedef struct {
  Rig rig;
  LaneGeometry geometry;
  Stage *stage;
  Spectra *spectra;
  Targets *targets;
  Lane *lane;
  uint32_t submitted;
  bool assists; ///< Whether it works while it waits.
} Driver;

/// An offset of 0 in `shape` becomes two partitions.
void driver_init(Driver *driver, RigShape shape, bool assists);

void driver_free(Driver *driver);

/// Submits the blocks up to `end`, which are in the history. It waits for control records.
void driver_submit(Driver *driver, uint32_t end);

/// Waits for a block's job, and copies its result to the rig's output.
void driver_collect(Driver *driver, uint32_t block);

/// Feeds, submits and collects the blocks up to `end`, with two jobs out at a time.
void driver_play(Driver *driver, uint32_t end);

#endif
