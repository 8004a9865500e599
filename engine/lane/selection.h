// SPDX-License-Identifier: ISC
// Which of a bank's rows a job multiplies by.
#ifndef PINFOLD_LANE_SELECTION_H
#define PINFOLD_LANE_SELECTION_H

#include "base/numbers.h"

#include <pinfold/bank.h>

typedef struct {
  uint32_t input, row;
  float weight;
} SelectedRow;

/// By input.
typedef struct {
  const SelectedRow *parts;
  uint32_t count;
} Selection;

/// A job's block starts as the result of `before`, and fades linearly to that of `after` over
/// `fade_frames`. With 0, there is only `after`.
typedef struct {
  Selection before, after;
  uint32_t fade_frames;
} Transition;

/// The most parts that one input's choice has: a mix of sets, and the taps that stand still.
enum { MAX_INPUT_PARTS = PINFOLD_MAX_WEIGHTS + 1 };

/// The most blocks of that size that a change is spread over.
static inline uint32_t selection_most_blocks(uint32_t partition) {
  enum { MOST_BLOCKS = 8, MOST_FRAMES = 1024 };
  return MAX(MIN(MOST_FRAMES / partition, MOST_BLOCKS), 1);
}

/// For each input. A selection may hold the choices of all of those blocks.
static inline uint32_t selection_most_parts(uint32_t partition) {
  return MAX_INPUT_PARTS * selection_most_blocks(partition);
}

#endif
