// SPDX-License-Identifier: ISC
// What a row's bank must put out while it moves. Each level of the plan has a float64 reference for
// each set, and fades among them as plan/level_fade.h says.
#ifndef PINFOLD_BENCH_SWITCHING_H
#define PINFOLD_BENCH_SWITCHING_H

#include "row/reference.h"
#include "row/row.h"

/// Blocks of output, each with its channels back to back.
typedef struct {
  int64_t *frames; ///< Where each begins in the stream.
  float *samples;
  size_t count;
} Recording;

/// One set of the bank that stands in for `matrix`; they count from 0.
static inline NoiseMatrix switching_set(NoiseMatrix matrix, uint32_t set) {
  matrix.filter_seed += set;
  return matrix;
}

/// The set for the call that has `frame`.
static inline uint32_t switching_set_at(const RowSpec *spec, int64_t frame) {
  const int64_t call = frame < 0 ? 0 : frame - frame % spec->settings.block;
  return (uint32_t)(call / spec->move_frames % spec->sets);
}

/// The input has run for the filter's length before the first of the blocks.
PinfoldStatus switching_compare(const RowSpec *spec, const NoiseMatrix *matrix,
                                const PinfoldPlan *plan, const Recording *recording, Tally *tally,
                                PinfoldError *why);

#endif
