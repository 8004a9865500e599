// SPDX-License-Identifier: ISC
// Notices when a thread allocates, frees, takes a lock or opens a file, in any library.
#ifndef PINFOLD_TESTS_GUARD_H
#define PINFOLD_TESTS_GUARD_H

#include <stdbool.h>

/// False under a sanitizer, which needs those functions for itself.
extern const bool guard_works;

void guard_begin(void);

/// The first such function that this thread called since guard_begin; NULL if there was none.
const char *guard_end(void);

#endif
