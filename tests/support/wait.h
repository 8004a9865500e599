// SPDX-License-Identifier: ISC
// Waiting for a condition on a machine of any speed.
#ifndef PINFOLD_TESTS_WAIT_H
#define PINFOLD_TESTS_WAIT_H

#include <stdbool.h>
#include <time.h>

/// Seconds on the monotonic clock.
static inline double test_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static inline void test_sleep(double seconds) {
  const time_t whole = (time_t)seconds;
  nanosleep(&(struct timespec){whole, (long)((seconds - (double)whole) * 1e9)}, NULL);
}

/// Sleeps briefly, and returns whether `deadline`, a time from test_now, is still ahead:
/// `while (!done() && test_pause_before(deadline)) {}`.
static inline bool test_pause_before(double deadline) {
  test_sleep(0.001);
  return test_now() < deadline;
}

#endif
