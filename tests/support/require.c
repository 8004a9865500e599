// SPDX-License-Identifier: ISC
#include "support/require.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void test_die(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vdprintf(fileno(stderr), format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
  // Two threads in exit at once can hang it.
  static atomic_flag is_ending = ATOMIC_FLAG_INIT;
  static _Thread_local bool is_ending_here;
  if (is_ending_here) {
    _exit(EXIT_FAILURE);
  }
  while (atomic_flag_test_and_set(&is_ending)) {
    pause();
  }
  is_ending_here = true;
  exit(EXIT_FAILURE);
}

void test_skip_program(const char *reason) {
  printf("SKIP: %s\n", reason);
  exit(TEST_SKIPPED);
}

void *test_zeros(size_t count, size_t size) {
  void *memory = calloc(count ? count : 1, size);
  if (!memory) {
    test_die("no memory for %zu items of %zu bytes", count, size);
  }
  return memory;
}

char *test_format(const char *format, ...) {
  char *text = NULL;
  va_list arguments;
  va_start(arguments, format);
  const int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  if (length < 0) {
    test_die("no memory for a string");
  }
  return text;
}
