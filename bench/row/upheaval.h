// SPDX-License-Identifier: ISC
// What a user does during a session: adds and removes an instance, and changes filters.
#ifndef PINFOLD_BENCH_UPHEAVAL_H
#define PINFOLD_BENCH_UPHEAVAL_H

#include "row/instance.h"

#include <pthread.h>

typedef struct {
  pthread_t thread;
  bool running;
  uint64_t rounds;
  PinfoldStatus status;
  PinfoldError why;
} Errand;

typedef struct {
  const RowSpec *spec;
  const Noise *noise;
  Instance *instances;
  atomic_bool stopping;
  Errand visiting, swapping;
  Reference onset; ///< Every visitor has the same filter and input.
  Instance visitor;
  int64_t stay;         ///< In frames.
  atomic_bool on_stage; ///< While it is set, the visitor belongs to the calling thread.
  uint64_t visitor_misses;
} Upheaval;

/// Starts the threads that `spec` asks for. Stop it whatever the result.
PinfoldStatus upheaval_start(Upheaval *upheaval, const RowSpec *spec, const Noise *noise,
                             Instance *instances, PinfoldError *why);

/// The visitor that this callback is to call, fed and watched; or NULL.
Instance *upheaval_admit(Upheaval *upheaval);

/// After that callback: checks the visitor, and lets it go when its time is up.
void upheaval_review(Upheaval *upheaval, Tally *tally);

/// Once callbacks have ended.
PinfoldStatus upheaval_stop(Upheaval *upheaval, RowFigures *figures, PinfoldError *why);

#endif
