// SPDX-License-Identifier: ISC
// Runs cases in child processes, and outlives those that crash or hang.
#ifndef PINFOLD_TESTS_RUNNER_H
#define PINFOLD_TESTS_RUNNER_H

#include "engine/suite.h"

/// One case on one back end and timing.
typedef struct {
  const Case *test;
  PinfoldBackend backend;
  PinfoldTiming timing;
} Job;

/// A case that shows no progress for `patience` seconds is ended. With a patience of 0, all cases
/// run in this process. Returns the exit status.
int run_jobs(const Job *jobs, size_t count, double patience);

#endif
