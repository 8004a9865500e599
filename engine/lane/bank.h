// SPDX-License-Identifier: ISC
// The inside of a filter that is a bank. Its taps are rows, each from one input to every output,
// and a map says which rows an input takes.
#ifndef PINFOLD_LANE_BANK_H
#define PINFOLD_LANE_BANK_H

#include "lane/filter.h"
#include "lane/selection.h"

/// Writes what an input takes: the sets of `weights`, or with none what `motion` says. Returns how
/// many parts that is. [any thread]
uint32_t row_map_choose(const RowMap *map, const PinfoldMotion *motion, uint32_t input,
                        const PinfoldWeight *weights, uint32_t count,
                        SelectedRow parts[MAX_INPUT_PARTS]);

/// Makes a bank of `rows`, a filter with an input for each. It takes its own references. To change
/// a bank's taps, change its rows and make another with the same map. [not audio]
PinfoldStatus bank_of_rows(PinfoldFilter *rows, RowMap *map, PinfoldFilter **bank,
                           PinfoldError *why);

#endif
