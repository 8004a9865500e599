// SPDX-License-Identifier: ISC
// The JSON form of a run. Fields may be added; those that are there keep their meaning.
#ifndef PINFOLD_BENCH_RECORD_H
#define PINFOLD_BENCH_RECORD_H

#include "common/json.h"
#include "machine.h"
#include "row/row.h"

/// A row's figures over those of its yardsticks; NaN where there is none.
typedef struct {
  double p50_to_floor, p99_to_floor, p50_to_memcpy, cpu_to_zita;
} Ratios;

/// The machine, and an empty array for each kind of result.
json_t *record_document(const Machine *machine);

/// The document in a file. NULL, with a line on the console, if it holds none.
json_t *record_read(const char *path);

/// The fields of a row that say what was asked for.
json_t *record_spec(const char *section, const RowSpec *spec);

json_t *record_row(const char *section, const Row *row, const Ratios *ratios);

/// null unless `value` is finite; an integer if it is whole.
json_t *record_number(double value);

/// The back end that was asked for, or the yardstick.
const char *record_row_name(const RowSpec *spec);

const char *record_via_name(RowKind kind);
const char *record_signal_name(RowSignal signal);

#endif
