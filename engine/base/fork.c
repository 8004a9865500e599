// SPDX-License-Identifier: ISC
#include "base/fork.h"

#include "base/hot.h"

/// Shared by the holders of fork-safe locks. A fork takes it alone, and goes before new ones.
static pthread_rwlock_t gate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static _Thread_local uint32_t locks_held;
static uint32_t generation;

static void before_fork(void) {
  pthread_rwlock_wrlock(&gate);
}

static void in_parent(void) {
  pthread_rwlock_unlock(&gate);
}

static void in_child(void) {
#ifdef __SANITIZE_THREAD__
  pthread_rwlock_unlock(&gate); // The sanitizer keeps its own record of the holder.
#endif
  // The lock knows its holder by a thread id, which has changed.
  gate = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
  generation++;
}

__attribute__((constructor)) static void register_handlers(void) {
  pthread_atfork(before_fork, in_parent, in_child);
}

HOT uint32_t fork_generation(void) {
  return generation;
}

void fork_safe_lock(pthread_mutex_t *lock) {
  if (locks_held++ == 0)
    pthread_rwlock_rdlock(&gate);
  pthread_mutex_lock(lock);
}

void fork_safe_unlock(pthread_mutex_t *lock) {
  pthread_mutex_unlock(lock);
  if (--locks_held == 0)
    pthread_rwlock_unlock(&gate);
}
