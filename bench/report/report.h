// SPDX-License-Identifier: ISC
#ifndef PINFOLD_BENCH_REPORT_H
#define PINFOLD_BENCH_REPORT_H

#include "common/json.h"

#include <stdbool.h>

/// Writes a run's document as one HTML page that needs no other file and runs no script.
void report_write(FILE *to, const json_t *document);

/// Whether the document has rows for a chart of CPU against instances.
bool report_has_chart(const json_t *document);

/// Writes that chart, which it must have, as an SVG file.
void report_write_chart(FILE *to, const json_t *document);

#endif
