// SPDX-License-Identifier: ISC
// The linker's --wrap sends the calls here.
#include "support/scarcity.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>

static atomic_long countdown = LONG_MAX;

void test_fail_after(long count) {
  countdown = count;
}

bool test_stop_failing(void) {
  return atomic_exchange(&countdown, LONG_MAX) < 0;
}

static bool fails(void) {
  if (countdown-- != 0) {
    return false;
  }
  errno = ENOMEM;
  return true;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define WRAP(type, name, parameters, arguments, failure)                                           \
  type real_##name parameters __asm__("__real_" #name);                                            \
  type scarce_##name parameters __asm__("__wrap_" #name);                                          \
  type scarce_##name parameters {                                                                  \
    return fails() ? (failure) : real_##name arguments;                                            \
  }
// NOLINTEND(bugprone-macro-parentheses)

WRAP(void *, malloc, (size_t size), (size), NULL)
WRAP(void *, calloc, (size_t count, size_t size), (count, size), NULL)
WRAP(void *, realloc, (void *memory, size_t size), (memory, size), NULL)
WRAP(void *, reallocarray, (void *items, size_t count, size_t size), (items, count, size), NULL)
WRAP(void *, aligned_alloc, (size_t alignment, size_t size), (alignment, size), NULL)
WRAP(int, posix_memalign, (void **to, size_t alignment, size_t size), (to, alignment, size), ENOMEM)
WRAP(char *, strdup, (const char *text), (text), NULL)
WRAP(int, vasprintf, (char **text, const char *format, va_list list), (text, format, list), -1)
WRAP(int, pthread_create,
     (pthread_t * thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument),
     (thread, attributes, run, argument), EAGAIN)
