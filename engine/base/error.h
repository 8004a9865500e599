// SPDX-License-Identifier: ISC
#ifndef PINFOLD_BASE_ERROR_H
#define PINFOLD_BASE_ERROR_H

#include <pinfold/status.h>

/// Formats one line into `why`, which may be NULL. Control characters become spaces, and a line
/// that is too long loses its middle. [not audio]
__attribute__((format(printf, 2, 3))) void error_format(PinfoldError *why, const char *format, ...);

/// Sets `why` and gives `status`. A macro, so that static analysis sees the result.
#define FAIL(why, status, ...) (error_format((why), __VA_ARGS__), (status))

#define FAIL_NO_MEMORY(why) FAIL((why), PINFOLD_NO_MEMORY, "out of memory")

#endif
