// SPDX-License-Identifier: ISC
// The inside of a filter that is a bank. Its taps are rows, each from one input to every output,
// and a map says which rows an input takes.
#ifndef PINFOLD_LANE_BANK_H
#define PINFOLD_LANE_BANK_H

#include "lane/filter.h"
#include "lane/selection.h"

/// Of rows times outputs.
#define MAX_BANK_PATHS (1u << 22)
#define NO_ROW UINT32_MAX

typedef struct {
  uint32_t row;
  float weight;
} RowWeight;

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

/// Writes what an input takes: the sets of `weights`, or with none what `motion` says. Returns how
/// many parts that is. [any thread]
uint32_t row_map_choose(const RowMap *map, const PinfoldMotion *motion, uint32_t input,
                        const PinfoldWeight *weights, uint32_t count,
                        SelectedRow parts[MAX_INPUT_PARTS]);

/// Makes a bank of `rows`, a filter with an input for each. It takes its own references. To change
/// a bank's taps, change its rows and make another with the same map. [not audio]
PinfoldStatus bank_of_rows(PinfoldFilter *rows, RowMap *map, PinfoldFilter **bank,
                           PinfoldError *why);

#endif
