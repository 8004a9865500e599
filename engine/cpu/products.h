// SPDX-License-Identifier: ISC
// A filter's spectra times a delay line, and the way back to samples. Channels count within the
// table's `inputs` and `outputs`. [any thread]
#ifndef PINFOLD_CPU_PRODUCTS_H
#define PINFOLD_CPU_PRODUCTS_H

#include "cpu/delay_line.h"
#include "cpu/filter_spectra.h"

/// Describes the sums for the line's newest window, over all partitions.
static inline Products products_of(const FilterSpectra *filter, const DelayLine *line,
                                   float *sums) {
  return (Products){.filter = filter->tiles,
                    .input = line->tiles,
                    .terms = filter->terms,
                    .first_term = filter->table->first_term,
                    .sounding = line->sounding,
                    .wanted = {0, line->depth},
                    .stored = filter->table->stored,
                    .tiles = line->fft->twiddles.tiles,
                    .outputs = filter->table->output_count,
                    .depth = line->depth,
                    .newest = line->newest,
                    .sums = sums};
}

static inline size_t products_sum_count(const Products *products) {
  return (size_t)products->tiles * products->outputs;
}

/// Turns an output's sums into its block, which spoils them.
void products_to_block(const Products *products, const Fft *fft, uint32_t output, float *block);

#endif
