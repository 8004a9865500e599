// SPDX-License-Identifier: ISC
// Says which rows of a bank an input takes.
#ifndef PINFOLD_LANE_ROW_MAP_H
#define PINFOLD_LANE_ROW_MAP_H

#include <pinfold/bank.h>

#include <stdatomic.h>

#define NO_ROW UINT32_MAX

typedef struct {
  uint32_t row;
  float weight;
} RowWeight;

typedef struct RowMap RowMap;

/// It never changes once it is shared.
struct RowMap {
  atomic_uint references;
  uint32_t inputs, sets;
  /// Input i always takes row `first_still + i` too, whatever else it does; or NO_ROW.
  uint32_t first_still;
  float follow_ms; ///< As for pinfold_bank_new.
  /// With a direction for each input, if they have any.
  PinfoldMotion start;
  /// The row for a set, from 0. [any thread]
  uint32_t (*row_of)(const RowMap *map, const PinfoldMotion *motion, uint32_t input, uint32_t set);
  /// The rows for the listener of `motion`, which has no `set`. Returns how many. [any thread]
  uint32_t (*pick)(const RowMap *map, const PinfoldMotion *motion, uint32_t input,
                   RowWeight rows[PINFOLD_MAX_WEIGHTS]);
  void (*release)(RowMap *map);
};

/// [any thread]
static inline RowMap *row_map_ref(RowMap *map) {
  atomic_fetch_add(&map->references, 1);
  return map;
}

/// NULL is ignored. [not audio]
static inline void row_map_unref(RowMap *map) {
  if (map && atomic_fetch_sub(&map->references, 1) == 1)
    map->release(map);
}

#endif
