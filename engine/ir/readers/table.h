// SPDX-License-Identifier: ISC
// Rows of numbers in text, as programs and spreadsheets of any country write them.
#ifndef PINFOLD_IR_READERS_TABLE_H
#define PINFOLD_IR_READERS_TABLE_H

#include "ir/readers/heading.h"

#include <pinfold/status.h>

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  double *values; ///< Row after row. A list that was wrapped is one row.
  size_t rows, columns;
  size_t count;
  bool wrapped;          ///< The first row ends in a comma, as in a list that goes on.
  size_t doubtful_title; ///< The line of the last title, if it may be a mistyped number; else 0.
  Heading heading;
} Table;

/// Overwrites `text`. The caller frees `values`, also on failure. `name` is for errors.
PinfoldStatus table_read(Table *table, const char *name, char *text, PinfoldError *why);

#endif
