// SPDX-License-Identifier: ISC
// What the tests share. None of it uses the engine. A helper that cannot do its job, for want of
// memory or of a file, prints why and ends the test program with a failure.
#ifndef PINFOLD_TESTS_SUPPORT_H
#define PINFOLD_TESTS_SUPPORT_H

#include "support/audio.h"
#include "support/files.h"
#include "support/random.h"
#include "support/reference.h"
#include "support/wait.h"

// cmocka.h needs these first.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/// Fails the test case unless an error in dB is at most `limit`. NaN fails.
#define assert_db_below(error, limit)                                                              \
  do {                                                                                             \
    const double error_in_db = (error);                                                            \
    if (!(error_in_db <= (limit))) {                                                               \
      fail_msg("the error is %.1f dB, above %.1f dB", error_in_db, (double)(limit));               \
    }                                                                                              \
  } while (0)

/// Skips the test case, with the line that scripts/test shows.
#define skip_because(reason)                                                                       \
  do {                                                                                             \
    print_message("SKIP: %s\n", (reason));                                                         \
    skip();                                                                                        \
  } while (0)

#endif
