// SPDX-License-Identifier: ISC
// Rows as text. A brief table fits 80 columns.
#ifndef PINFOLD_BENCH_TABLE_H
#define PINFOLD_BENCH_TABLE_H

#include "record.h"

void table_header(FILE *to, bool brief);
void table_row(FILE *to, const Row *row, const Ratios *ratios, bool brief);
void table_plan(FILE *to, const PinfoldPlan *plan);

/// The decimals that show `value` to about three figures; none if it is whole.
int table_decimals(double value);

#endif
