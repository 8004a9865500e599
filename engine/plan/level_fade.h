// SPDX-License-Identifier: ISC
// How soon the levels of a bank follow a change. [any thread]
#ifndef PINFOLD_PLAN_LEVEL_FADE_H
#define PINFOLD_PLAN_LEVEL_FADE_H

#include "lane/selection.h"

// A bank follows within the first time and a block. A fade of the second keeps a turn clean.
enum { FOLLOW_WITHIN_MS = 10, BANK_FADE_MS = 5 };

/// A change is spread over `blocks` of the level's blocks, or over the first `frames` of a single
/// one.
typedef struct {
  uint32_t blocks, frames;
} LevelFade;

/// The most frames from a change until the taps that follow at once have it all.
static inline uint32_t time_to_follow(const PinfoldPlan *plan, uint32_t rate) {
  return rate * FOLLOW_WITHIN_MS / 1000 + plan->block + plan->latency;
}

static inline LevelFade level_fade(const PinfoldPlan *plan, const PinfoldLevel *level,
                                   uint32_t rate) {
  const uint32_t size = level->partition, wanted = rate * BANK_FADE_MS / 1000;
  // A change waits for the next block, and a lane's result for its place.
  const uint32_t limit = time_to_follow(plan, rate), wait = MIN(MAX(level->offset, size), limit);
  const uint32_t blocks = MIN(MIN((uint32_t)divide_up(wanted, size), (limit - wait) / size),
                              selection_most_blocks(size));
  return (LevelFade){MAX(blocks, 1), level->in_call ? MIN(size, wanted) : size};
}

#endif
