// SPDX-License-Identifier: ISC
// Copying the history to where a GPU reads it. For the one thread that runs the state; real-time
// safe.
#ifndef PINFOLD_STREAM_FEED_H
#define PINFOLD_STREAM_FEED_H

#include "lane/executor.h"

/// Copies every input, from frame `first` up to `end`.
void feed_ring(const Ring *ring, const History *history, uint64_t first, uint64_t end);

/// Starts to fetch what feed_ring will write.
void feed_prefetch(const Ring *ring, const History *history, uint64_t first, uint32_t frames);

/// A GPU head's input.
typedef struct {
  float *samples;
  const LaneGeometry *geometry;
  uint64_t written; ///< The frame up to which it is current; 0 if it is not.
} HeadWindow;

/// Brings the window up to the end of the history. No job is reading it.
void feed_window(HeadWindow *window, const History *history);

#endif
