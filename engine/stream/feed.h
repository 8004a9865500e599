// SPDX-License-Identifier: ISC
// Filling inlets from the history. For the one thread that runs the convolver; real-time safe.
#ifndef PINFOLD_STREAM_FEED_H
#define PINFOLD_STREAM_FEED_H

#include "stream/lane_driver.h"

/// The lanes that share an inlet, or that read the history itself.
typedef struct {
  Inlet inlet; ///< A copy. It has no channels where they read the history.
  LaneDriver *lanes;
  uint32_t lane_count;
  uint64_t fed; ///< The first frame that the inlet lacks.
} Feed;

/// Passes on the history up to `end`, as far as the inlet has room and by `most` frames at most,
/// and submits the jobs that this completes.
void feed_advance(Feed *feed, const History *history, uint64_t end, uint64_t most);

/// Starts to fetch the part of the inlet that is written next.
void feed_prefetch(const Feed *feed, uint32_t frames);

/// A GPU head and what its input slot holds.
typedef struct {
  LaneDriver driver;
  uint64_t written; ///< The frame up to which the slot is current; 0 if it is not.
} HeadFeed;

/// Brings the slot up to `end` and submits a request. The last one is complete.
void head_feed_request(HeadFeed *head, const History *history, uint64_t end);

#endif
