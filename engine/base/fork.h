// SPDX-License-Identifier: ISC
// What a forked child needs. It has the library's memory, but none of its threads.
//
// State that a child goes on with is guarded by fork_safe_lock. State that belongs to threads is
// forgotten there, by IN_FORKED_CHILD.
#ifndef PINFOLD_BASE_FORK_H
#define PINFOLD_BASE_FORK_H

#include <pthread.h>
#include <stdint.h>

/// How many forks lie between this process and the one that loaded the library. [any thread]
uint32_t fork_generation(void);

/// Takes `lock`, and keeps a fork waiting until it is given back. These may nest. [not audio]
void fork_safe_lock(pthread_mutex_t *lock);

/// [not audio]
void fork_safe_unlock(pthread_mutex_t *lock);

/// Has `function` run in each child, before fork returns. dlclose takes the handler away again.
#define IN_FORKED_CHILD(function)                                                                  \
  __attribute__((constructor)) static void register_##function(void) {                             \
    pthread_atfork(NULL, NULL, function);                                                          \
  }

#endif
