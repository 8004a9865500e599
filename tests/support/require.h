// SPDX-License-Identifier: ISC
// Calls that succeed or end the test program.
#ifndef PINFOLD_TESTS_REQUIRE_H
#define PINFOLD_TESTS_REQUIRE_H

#include <stddef.h>

/// The exit status of a test program that was skipped.
#define TEST_SKIPPED 77

_Noreturn void test_die(const char *format, ...) __attribute__((format(printf, 1, 2)));

/// Prints the reason as scripts/test expects it, and exits with TEST_SKIPPED.
_Noreturn void test_skip_program(const char *reason);

/// Zeroed memory. Release it with free.
void *test_zeros(size_t count, size_t size) __attribute__((returns_nonnull));

/// A formatted string. Release it with free.
char *test_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

#endif
