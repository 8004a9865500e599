// SPDX-License-Identifier: ISC
#ifndef PINFOLD_BENCH_REPORT_H
#define PINFOLD_BENCH_REPORT_H

#include "common/json.h"

/// Writes a run's document as one HTML page that needs no other file and runs no script.
void report_write(FILE *to, const json_t *document);

#endif
