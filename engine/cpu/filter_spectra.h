// SPDX-License-Identifier: ISC
// The spectra of one level of a filter, in the order in which the sums read them.
#ifndef PINFOLD_CPU_FILTER_SPECTRA_H
#define PINFOLD_CPU_FILTER_SPECTRA_H

#include "cpu/fft.h"
#include "lane/spectra_table.h"

/// The partitions that are kept in one format, divided by the partition size, which the inverse
/// transform leaves in.
typedef struct {
  void *tiles;
  float *scales; ///< As in Products.
  Term *terms;   ///< One for each of the table's.
  size_t stored;
} SpectraStore;

typedef struct {
  const SpectraTable *table;
  Fft *fft;
  SpectraStore full, compact;
} FilterSpectra;

/// Free the spectra whatever the result. [not audio]
PinfoldStatus filter_spectra_init(FilterSpectra *spectra, const SpectraTable *table,
                                  PinfoldError *why);

/// [owner]
void filter_spectra_free(FilterSpectra *spectra);

#endif
