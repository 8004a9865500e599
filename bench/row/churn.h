// SPDX-License-Identifier: ISC
// What a user does during a session: adds and removes an instance, and changes filters.
#ifndef PINFOLD_BENCH_CHURN_H
#define PINFOLD_BENCH_CHURN_H

#include "row/instance.h"

#include <pthread.h>

typedef struct {
  pthread_t thread;
  bool running;
  uint64_t rounds;
  PinfoldStatus status;
  PinfoldError why;
} ChurnThread;

typedef struct {
  const RowSpec *spec;
  const Noise *noise;
  Instance *instances;
  atomic_bool stopping;
  ChurnThread adding, swapping;
  Reference onset; ///< Every extra instance has the same filter and input.
  Instance extra;
  int64_t stay;            ///< In frames.
  atomic_bool in_callback; ///< While it is set, `extra` belongs to the calling thread.
  uint64_t extra_misses;
} Churn;

/// Starts the threads that `spec` asks for. Stop it whatever the result.
PinfoldStatus churn_start(Churn *churn, const RowSpec *spec, const Noise *noise,
                          Instance *instances, PinfoldError *why);

/// The extra instance that this callback is to call, fed and watched; or NULL.
Instance *churn_admit(Churn *churn);

/// After that callback: checks the extra instance, and lets it go when its time is up.
void churn_review(Churn *churn, Tally *tally);

/// Once callbacks have ended.
PinfoldStatus churn_stop(Churn *churn, RowFigures *figures, PinfoldError *why);

#endif
