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

/// The shortest fade within one block of that size.
static inline uint32_t shortest_fade(uint32_t partition, uint32_t rate) {
  return MIN(partition, rate * BANK_FADE_MS / 1000);
}

static inline LevelFade level_fade(const PinfoldPlan *plan, const PinfoldLevel *level,
                                   uint32_t rate) {
  const uint32_t size = level->partition, shortest = shortest_fade(size, rate);
  // A change waits for the next block, and a lane's result for its place.
  const uint32_t limit = time_to_follow(plan, rate);
  const uint32_t left = limit - MIN(MAX(level->offset, size), limit);
  const uint32_t wanted = (uint32_t)divide_up(rate * BANK_FADE_MS / 1000, size);
  const uint32_t blocks = MIN(MIN(wanted, left / size), selection_most_blocks(size));
  const bool hurries = level->in_call || (blocks == 0 && shortest <= left);
  return (LevelFade){MAX(blocks, 1), hurries ? shortest : size};
}

#endif
