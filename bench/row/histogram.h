// SPDX-License-Identifier: ISC
// Counts durations in bins that are under 1 % wide, so that a run of any length fits.
#ifndef PINFOLD_BENCH_HISTOGRAM_H
#define PINFOLD_BENCH_HISTOGRAM_H

#include <stddef.h>
#include <stdint.h>

#define HISTOGRAM_OCTAVE_BITS 7u
#define HISTOGRAM_BINS (32u << HISTOGRAM_OCTAVE_BITS)

typedef struct {
  uint64_t count, worst_ns;
  uint64_t bins[HISTOGRAM_BINS];
} Histogram;

void histogram_add(Histogram *histogram, uint64_t ns);

/// The shortest duration that falls in `bin`, which may be HISTOGRAM_BINS.
uint64_t histogram_edge_ns(size_t bin);

/// The duration that `share` of them all do not exceed; NaN if there are none.
double histogram_quantile_us(const Histogram *histogram, double share);

#endif
