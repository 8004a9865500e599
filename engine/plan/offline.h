// SPDX-License-Identifier: ISC
// The block for a caller that is offline and names none. A long block is the fastest, but each call
// costs at least one, so it is never longer than the calls turn out to be.
#ifndef PINFOLD_PLAN_OFFLINE_H
#define PINFOLD_PLAN_OFFLINE_H

#include "plan/plan.h"

/// The fastest block for calls of `usual_call` frames; 0 stands for long ones. [any thread]
uint32_t offline_block(const Dimensions *dimensions, uint32_t usual_call);

/// The calls since the last verdict. It starts as zeros.
typedef struct {
  uint64_t frames, calls;
  uint32_t verdicts;
  bool has_begun;
} CallTally;

/// Counts a call. Where another block than `planned` would suit, returns the usual call's frames,
/// as a power of two; else 0. `longest` is the block for long calls. [owner]
uint32_t offline_count_call(CallTally *tally, size_t frames, uint32_t planned, uint32_t longest);

#endif
