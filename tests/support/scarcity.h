// SPDX-License-Identifier: ISC
// Fails one allocation or one new thread, in the code that is linked with test_scarcity_dep. Other
// libraries are not affected. The run under the sanitizers finds what leaks.
#ifndef PINFOLD_TESTS_SCARCITY_H
#define PINFOLD_TESTS_SCARCITY_H

#include <stdbool.h>

/// Lets `count` of them succeed, on any thread, and fails the next.
__attribute__((visibility("default"))) void test_fail_after(long count);

/// Lets all succeed again, and returns whether one was failed.
__attribute__((visibility("default"))) bool test_stop_failing(void);

#endif
