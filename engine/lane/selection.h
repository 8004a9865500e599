// SPDX-License-Identifier: ISC
// How many of a bank's rows a job may select.
#ifndef PINFOLD_LANE_SELECTION_H
#define PINFOLD_LANE_SELECTION_H

#include "base/numbers.h"
#include "lane/transition.h"

#include <pinfold/bank.h>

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

/// The most that a level's transition takes, as transition_length counts.
static inline uint32_t selection_most_length(uint32_t partition, uint32_t inputs) {
  return transition_length_for(SELECTION_COUNT * inputs * selection_most_parts(partition));
}

#endif
