// SPDX-License-Identifier: ISC
// The inside of an engine: its stream, and what the threads that load for it keep.
#ifndef PINFOLD_STREAM_ENGINE_FIELDS_H
#define PINFOLD_STREAM_ENGINE_FIELDS_H

#include "plan/offline.h"
#include "stream/census.h"
#include "stream/health.h"
#include "stream/stream.h"

#include <pthread.h>

struct PinfoldEngine {
  // What pinfold_stats reads lies beside the start of the stream, which a call has just fetched.
  _Atomic PinfoldBackend backend;
  _Atomic PinfoldTiming timing;
  _Atomic PinfoldHealth reported_health;
  _Atomic uint32_t latency, plans;
  _Atomic uint32_t longest_block; ///< Offline, the block for long calls; 0 if the caller names one.
  uint32_t rate;
  uint32_t made_in, plays_in; ///< As fork_generation counts processes.
  Stream stream;

  /// Held for a whole load, and taken first. It guards the fields down to the next lock.
  pthread_mutex_t load_lock;
  PinfoldFilter *filter; ///< Kept, so that another plan can be made without the file.
  LoadRequest request;   ///< The user's last, with what has been learnt since.
  Health health;
  PinfoldError obstacle; ///< Why it is not on the GPU, if it was to be.
  CensusEntry counted;
  bool saw_gpu_wanted;       ///< What the census said when it last chose.
  int64_t reconsider_at;     ///< When to choose again, as the census has changed; or 0.
  const GpuModule *used_gpu; ///< NULL unless it has been on `used_device`, and not yet released it.
  uint32_t used_device;
  uint64_t calls_seen;
  int64_t stopped_at; ///< When the stream counts as stopped, unless `calls_seen` is out of date.

  pthread_mutex_t swap_lock;   ///< Held while convolvers are primed, offered or freed.
  Convolver *newest;           ///< Pending, fading in or current. It changes under both locks.
  State *before_newest;        ///< What `newest` follows; valid only while that is pending.
  _Atomic uint32_t gpu_stages; ///< Of all its convolvers that are not yet freed.

  pthread_mutex_t report_lock;
  PinfoldPlan reported_plan;

  Steering *steering;
  _Atomic uint32_t block_hint;
  atomic_bool block_changed;

  CallTally tally;             ///< The audio thread's, while there is a `longest_block`.
  _Atomic uint32_t usual_call; ///< What that has shown; 0 for nothing yet.
  atomic_bool calls_changed;   ///< Until the plan suits them.
};

#endif
