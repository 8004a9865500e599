// SPDX-License-Identifier: ISC
// What an executor's work costs, as the planner sees it.
#ifndef PINFOLD_LANE_COST_MODEL_H
#define PINFOLD_LANE_COST_MODEL_H

#include <stdint.h>

/// Times are in nanoseconds.
typedef struct {
  uint32_t smallest_partition, largest_partition;
  double transform;      ///< One transform of partition P costs this times P log2(2P).
  double product_cached; ///< One bin of one partition, where the filter's spectra fit in cache.
  double product;        ///< The same, where they come from memory.
  double cache_bytes;    ///< Where the one turns into the other.
  double job;            ///< Handing one job to a lane and back.
  double collect;        ///< Adding one frame of one channel of a lane to the output.
} CostModel;

#endif
