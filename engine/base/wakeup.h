// SPDX-License-Identifier: ISC
// Lets any thread, the audio thread too, wake the one thread that sleeps here.
#ifndef PINFOLD_BASE_WAKEUP_H
#define PINFOLD_BASE_WAKEUP_H

#include "base/clock.h"

#include <linux/futex.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct {
  _Atomic uint32_t state;
} Wakeup;

enum { WAKEUP_AWAKE, WAKEUP_ASLEEP, WAKEUP_POSTED };

/// Never blocks, and makes a system call only if the sleeper is asleep. [any thread]
static inline void wakeup_post(Wakeup *wakeup) {
  if (atomic_exchange(&wakeup->state, WAKEUP_POSTED) == WAKEUP_ASLEEP)
    syscall(SYS_futex, &wakeup->state, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

/// Sleeps until a post, also one since the last wait, or for `ns` at most. [the sleeper]
static inline void wakeup_wait(Wakeup *wakeup, int64_t ns) {
  uint32_t expected = WAKEUP_AWAKE;
  const struct timespec limit = clock_timespec(ns);
  if (atomic_compare_exchange_strong(&wakeup->state, &expected, WAKEUP_ASLEEP))
    syscall(SYS_futex, &wakeup->state, FUTEX_WAIT_PRIVATE, WAKEUP_ASLEEP, &limit, NULL, 0);
  atomic_exchange(&wakeup->state, WAKEUP_AWAKE);
}

#endif
