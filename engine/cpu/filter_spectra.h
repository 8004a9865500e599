// SPDX-License-Identifier: ISC
// The spectra of one level of a filter, in the order in which the sums read them.
#ifndef PINFOLD_CPU_FILTER_SPECTRA_H
#define PINFOLD_CPU_FILTER_SPECTRA_H

#include "cpu/spectra_store.h"

typedef struct {
  const SpectraTable *table;
  Fft *fft;
  SpectraStore full, compact;
} FilterSpectra;

/// A partition whose taps are among those of `earlier`, which may be NULL, is copied from there and
/// not transformed. Free the spectra whatever the result. [not audio]
PinfoldStatus filter_spectra_init(FilterSpectra *spectra, const SpectraTable *table,
                                  const FilterSpectra *earlier, PinfoldError *why);

/// [owner]
void filter_spectra_free(FilterSpectra *spectra);

#endif
