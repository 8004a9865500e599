// SPDX-License-Identifier: ISC
// A filter's spectra times a delay line, and the way back to samples. Channels count within the
// table's `inputs` and `outputs`. [any thread]
#ifndef PINFOLD_CPU_PRODUCTS_H
#define PINFOLD_CPU_PRODUCTS_H

#include "cpu/delay_line.h"
#include "cpu/filter_spectra.h"

/// Describes the sums for the line's newest window, over all partitions of a store.
static inline Products products_of(const FilterSpectra *filter, const SpectraStore *store,
                                   const DelayLine *line, float *sums) {
  return (Products){.filter = store->tiles,
                    .scales = store->scales,
                    .input = line->tiles,
                    .terms = store->terms,
                    .first_term = filter->table->first_term,
                    .sounding = line->sounding,
                    .wanted = {0, line->depth},
                    .stored = store->stored,
                    .tiles = line->fft->twiddles.tiles,
                    .outputs = filter->table->output_count,
                    .depth = line->depth,
                    .newest = line->newest,
                    .sums = sums};
}

static inline size_t products_sum_count(const Products *products) {
  return (size_t)products->tiles * products->outputs;
}

/// Whether any of an output's products meets sound.
bool products_sound(const Products *products, uint32_t output);

/// Turns an output's sums into its block, which spoils them. Unless it `sounds`, that is zeros.
void products_to_block(const Products *products, const Fft *fft, uint32_t output, bool sounds,
                       float *block);

#endif
