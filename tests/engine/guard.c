// SPDX-License-Identifier: ISC
// The program defines the C library's functions itself, so that every library's calls come here.
#include "engine/guard.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stddef.h>

static _Thread_local const char *volatile offence;

void guard_begin(void) {
  offence = NULL;
}

const char *guard_end(void) {
  return offence;
}

#if defined(SANITIZED) || !defined(__GLIBC__)
const bool guard_works = false;
#else
const bool guard_works = true;

static void note(const char *function) {
  offence = offence ? offence : function;
}

// dlsym itself allocates, so the allocator is reached by its second names.
// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses)
#define WATCH_ALLOCATOR(name, real, parameters, arguments)                                         \
  void *real parameters;                                                                           \
  void *name parameters;                                                                           \
  void *name parameters {                                                                          \
    note(#name);                                                                                   \
    return real arguments;                                                                         \
  }

WATCH_ALLOCATOR(malloc, __libc_malloc, (size_t size), (size))
WATCH_ALLOCATOR(calloc, __libc_calloc, (size_t count, size_t size), (count, size))
WATCH_ALLOCATOR(realloc, __libc_realloc, (void *memory, size_t size), (memory, size))
WATCH_ALLOCATOR(aligned_alloc, __libc_memalign, (size_t alignment, size_t size), (alignment, size))

void __libc_free(void *memory);
void free(void *memory);
void free(void *memory) {
  note("free");
  __libc_free(memory);
}

// For functions whose arguments are all pointers or integers, and so are passed alike.
#define WATCH(name)                                                                                \
  long watched_##name(long a, long b, long c, long d, long e, long f) __asm__(#name);              \
  long watched_##name(long a, long b, long c, long d, long e, long f) {                            \
    static void *_Atomic real;                                                                     \
    note(#name);                                                                                   \
    if (!real) {                                                                                   \
      real = dlsym(RTLD_NEXT, #name);                                                              \
    }                                                                                              \
    return ((long (*)(long, long, long, long, long, long))real)(a, b, c, d, e, f);                 \
  }

WATCH(posix_memalign)
WATCH(mmap)
WATCH(mmap64)
WATCH(munmap)
WATCH(pthread_create)
WATCH(pthread_join)
WATCH(pthread_mutex_lock)
WATCH(pthread_mutex_timedlock)
WATCH(pthread_rwlock_rdlock)
WATCH(pthread_rwlock_wrlock)
WATCH(pthread_spin_lock)
WATCH(mtx_lock)
WATCH(sem_wait)
WATCH(open)
WATCH(open64)
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
#endif
