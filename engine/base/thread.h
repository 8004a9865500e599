// SPDX-License-Identifier: ISC
// Starting threads inside someone else's process.
#ifndef PINFOLD_BASE_THREAD_H
#define PINFOLD_BASE_THREAD_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

/// Starts a named thread that takes none of the host's signals. Returns pthread_create's error.
/// [not audio]
static inline int thread_start_with(pthread_t *thread, const pthread_attr_t *attributes,
                                    const char *name, void *(*run)(void *), void *argument) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const int error = pthread_create(thread, attributes, run, argument);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  if (!error)
    pthread_setname_np(*thread, name);
  return error;
}

/// The same with default attributes. Returns whether it started. [not audio]
static inline bool thread_start(pthread_t *thread, const char *name, void *(*run)(void *),
                                void *argument) {
  return thread_start_with(thread, NULL, name, run, argument) == 0;
}

/// Makes a lock that a raised thread can share with ordinary ones. [not audio]
static inline void thread_init_shared_lock(pthread_mutex_t *lock) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
  if (pthread_mutex_init(lock, &attributes) != 0)
    pthread_mutex_init(lock, NULL);
  pthread_mutexattr_destroy(&attributes);
}

#endif
