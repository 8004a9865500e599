// SPDX-License-Identifier: ISC
#include "row/histogram.h"

#include "base/numbers.h"

#include <math.h>

#define OCTAVE (UINT64_C(1) << HISTOGRAM_OCTAVE_BITS)

void histogram_add(Histogram *histogram, uint64_t ns) {
  const unsigned shift = (unsigned)(63 - __builtin_clzll(ns | OCTAVE)) - HISTOGRAM_OCTAVE_BITS;
  const uint64_t bin = shift * OCTAVE + (ns >> shift);
  histogram->bins[MIN(bin, HISTOGRAM_BINS - 1)]++;
  histogram->count++;
  histogram->worst_ns = MAX(histogram->worst_ns, ns);
}

uint64_t histogram_edge_ns(size_t bin) {
  return bin < OCTAVE ? bin : (OCTAVE + bin % OCTAVE) << (bin / OCTAVE - 1);
}

double histogram_quantile_us(const Histogram *histogram, double share) {
  if (!histogram->count)
    return NAN;
  const double rank = fmax(1, ceil(share * (double)histogram->count));
  const double worst = (double)histogram->worst_ns;
  if (rank >= (double)histogram->count)
    return worst / 1000;
  size_t bin = 0;
  for (uint64_t below = histogram->bins[0]; (double)below < rank; below += histogram->bins[bin])
    bin++;
  const double middle = (double)(histogram_edge_ns(bin) + histogram_edge_ns(bin + 1) - 1) / 2;
  return fmin(middle, worst) / 1000;
}
