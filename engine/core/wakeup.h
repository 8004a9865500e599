// SPDX-License-Identifier: ISC
// Lets any thread, the audio thread too, wake the one thread that sleeps here.
#ifndef PINFOLD_CORE_WAKEUP_H
#define PINFOLD_CORE_WAKEUP_H

#include "core/clock.h"

#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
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

/// Starts a named thread that takes none of the host's signals. [not audio]
static inline bool sleeper_start(pthread_t *thread, const char *name, void *(*run)(void *),
                                 void *argument) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const bool started = pthread_create(thread, NULL, run, argument) == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  if (started)
    pthread_setname_np(*thread, name);
  return started;
}

#endif
