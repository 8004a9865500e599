// SPDX-License-Identifier: ISC
// The inside of an engine: its stream, and what the threads that load for it keep.
#ifndef PINFOLD_STREAM_ENGINE_H
#define PINFOLD_STREAM_ENGINE_H

#include "plan/choice.h"
#include "stream/steward.h"
#include "stream/stream.h"

#include <pthread.h>

/// What the user last loaded, and what has been learnt since.
typedef struct {
  PinfoldFilter *filter; ///< Kept, so that another plan can be made without the file.
  Wish wish;
  int64_t retry_gpu_at; ///< 0 unless a failed GPU is to be tried again.
  int64_t retry_pause_ns;
} Loaded;

struct PinfoldEngine {
  // What pinfold_stats reads lies beside the start of the stream, which a call has just fetched.
  _Atomic PinfoldBackend backend;
  _Atomic PinfoldTiming timing;
  _Atomic PinfoldHealth health;
  _Atomic uint32_t latency, plans;
  uint32_t rate;
  Stream stream;

  Ward ward;
  bool is_tended;

  pthread_mutex_t load_lock; ///< Held for a whole load. It guards `loaded`, and is taken first.
  Loaded loaded;
  uint64_t calls_seen;
  int64_t stopped_at; ///< When the stream counts as stopped, unless `calls_seen` is out of date.
  bool awaits_gpu;    ///< The last load fell back to the CPU for a reason that may pass.

  pthread_mutex_t swap_lock; ///< Held while convolvers are primed, offered, reset or freed.
  Convolver *newest;         ///< Pending, fading in or current. It changes under both locks.
  Convolver *before_newest;  ///< What `newest` was primed from; valid only while that is pending.

  pthread_mutex_t report_lock;
  PinfoldPlan reported_plan;
  uint64_t counted_load; ///< This engine's part of the process's load, under load_lock.

  _Atomic uint32_t block_hint;
  atomic_bool block_changed;
};

// These are for a thread that holds load_lock.

/// Builds the chosen convolver, primes it and offers it to the audio thread.
PinfoldStatus engine_install(PinfoldEngine *engine, const PinfoldFilter *filter, const Wish *wish,
                             const Choice *choice, uint32_t least_reach, PinfoldError *why);

/// Whether no call has come for a while, as far as earlier askings show.
bool engine_has_stopped(PinfoldEngine *engine);

/// Ends a swap that no call will end. Returns whether the newest convolver is the only one left.
bool engine_try_to_settle(PinfoldEngine *engine);

/// Chooses and installs, making way or falling back where it has to. It does not change `loaded`.
PinfoldStatus engine_realise(PinfoldEngine *engine, const PinfoldFilter *filter, const Wish *wish,
                             PinfoldError *why);

/// Adds what this process is doing now to a wish. `engine` may be NULL, and then needs no lock.
Wish engine_situate(const PinfoldEngine *engine, const Wish *wish);

/// Makes `choice` what the engine reports. NULL takes the engine out of the process's load.
void engine_report(PinfoldEngine *engine, const Choice *choice, const PinfoldPlan *plan);

/// The engine's Ward.tend. [steward]
int64_t engine_tend(void *context);

#endif
