// SPDX-License-Identifier: ISC
// Collects the jobs of all lanes of one partition size into batches, whichever streams they belong
// to. A job waits as long as its lane's patience allows, so a host's cycle makes one batch.
#ifndef PINFOLD_CUDA_BATCHER_H
#define PINFOLD_CUDA_BATCHER_H

#include "base/wakeup.h"
#include "cuda/batch_graphs.h"

#define NEVER INT64_MAX
enum { MOST_BATCH_LANES = 8192 };

/// When the service thread looks next, and how to make it look sooner.
typedef struct {
  _Atomic int64_t looks_at; ///< NEVER while it is looking.
  Wakeup wakeup;
} Alarm;

typedef struct {
  BatchJob job; ///< What is the same in all its jobs.
  const Control *controls;
  TransitionRing transitions;
  const _Atomic uint64_t *first_audible;
  uint32_t job_mask, partitions;
  uint32_t index; ///< In its batcher.
} BatchLane;

typedef struct {
  _Atomic int64_t due_at; ///< When the jobs that were rung for must go.
  Alarm *alarm;

  // Under the service's lock.
  _Alignas(64) Gpu *gpu;
  const SizeGraphs *graphs;
  uint32_t launched;
  uint32_t lane_count; ///< No lane has an index from here on.
  uint32_t resume;     ///< The lane at which the last batch was full.
  int64_t period_ns, patience_ns;
  int64_t launched_at;
  int64_t expected_at; ///< When to look without being woken.
  BatchLane *lanes[MOST_BATCH_LANES];
  uint32_t taken[MOST_BATCH_LANES]; ///< The next job of each.

  _Alignas(64) _Atomic uint32_t bells[MOST_BATCH_LANES];
} Batcher;

// These are for a thread that holds the service's lock.

/// Starts to serve a lane that has had no job, and gives its doorbell; NULL if there are too many.
_Atomic uint32_t *batcher_add(Batcher *batcher, BatchLane *lane, int64_t period_ns,
                              int64_t slack_ns);

/// None of its jobs is out, or the device has a fault.
void batcher_remove(Batcher *batcher, const BatchLane *lane);

/// Launches a batch if one is due, and returns when to look again.
int64_t batcher_serve(Batcher *batcher, int64_t now);

/// Lane.notify, for a lane whose context is its batcher. [audio thread]
void batcher_notify(void *context, int64_t look_by);

#endif
