// SPDX-License-Identifier: ISC
// The rows that another build measured on this machine, for targets that are relative to it.
#ifndef PINFOLD_BENCH_AGAINST_H
#define PINFOLD_BENCH_AGAINST_H

#include "common/json.h"
#include "row/row.h"

/// Adds the rows of that JSON file to the array `rows`, if its machine is that of the document
/// `own`. False, with a line on the console, if not.
bool against_read(json_t *rows, const char *path, const json_t *own);

/// The least CPU time among the `rows` that did the work of `spec`; NaN if none did.
double against_cpu_percent(const json_t *rows, const RowSpec *spec);

#endif
