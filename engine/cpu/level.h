// SPDX-License-Identifier: ISC
// The three steps of one level's convolution, which the head and the lanes each put in their own
// order: take in the inputs, sum the products, give out the outputs. Channels count within the
// table's `inputs` and `outputs`. Different channels or sums may go to different threads.
#ifndef PINFOLD_CPU_LEVEL_H
#define PINFOLD_CPU_LEVEL_H

#include "cpu/filter_spectra.h"
#include "cpu/input_spectra.h"
#include "lane/history.h"

typedef struct {
  const SpectraTable *table;
  const History *history;
  Fft *fft;
  FilterSpectra filter;
  InputSpectra input;
  float *work; ///< A spectrum for each input or each output, whichever are more.
} CpuLevel;

/// Free the level whatever the result. [not audio]
PinfoldStatus cpu_level_init(CpuLevel *level, const SpectraTable *table, const History *history,
                             PinfoldError *why);

/// [owner]
void cpu_level_free(CpuLevel *level);

/// Where the history holds a block of an input. Block -1 is silence. [any thread]
const float *cpu_level_block(const CpuLevel *level, uint32_t input, int64_t block);

/// Stores the window that ends with `block`, for the inputs from `from` up to `to`. [owner]
void cpu_level_take(CpuLevel *level, uint64_t block, uint32_t from, uint32_t to);

/// Describes the sums over all partitions, into `work`. [owner]
Products cpu_level_products(const CpuLevel *level);

static inline size_t cpu_level_sum_count(const CpuLevel *level) {
  return (size_t)level->fft->twiddles.tiles * level->table->output_count;
}

/// Turns an output's sums in `work` into its block. [owner]
void cpu_level_give(CpuLevel *level, uint32_t output, float *block);

#endif
