// SPDX-License-Identifier: ISC
// render --batch: a list of files, on all cores. [main thread]
#ifndef PINFOLD_CLI_BATCH_H
#define PINFOLD_CLI_BATCH_H

#include "rendering.h"

enum { MOST_JOBS = 1024 };

/// Whether every row was rendered. `jobs` may be 0, for one on each core.
bool batch_run(const char *list, const RenderFlags *flags, uint32_t jobs);

#endif
