// SPDX-License-Identifier: ISC
// A level's partitions in one format, and copying those that a new filter has in common with an
// earlier one. [not audio]
#ifndef PINFOLD_CPU_SPECTRA_STORE_H
#define PINFOLD_CPU_SPECTRA_STORE_H

#include "cpu/fft.h"
#include "lane/spectra_table.h"

/// The spectra are divided by the partition size, which the inverse transform leaves in.
typedef struct {
  void *tiles;
  float *scales;   ///< As in Products.
  Term *terms;     ///< One for each of the table's.
  Digest *digests; ///< Of each partition's taps.
  size_t stored;
} SpectraStore;

void spectra_store_free(const SpectraStore *store);

typedef struct {
  const Fft *fft;
  const SpectraStore *from;
  SpectraStore *to;
  uint32_t *places; ///< A hash table of `from`'s partitions, each plus 1. NULL if it has none.
  size_t mask;
  /// Partitions that follow each other in both stores, which are quicker to copy together.
  size_t run_from, run_to, run_count;
} StoreCopier;

/// The stores have one format; `from` may be NULL. False for want of memory. End it either way.
bool store_copier_begin(StoreCopier *copier, const Fft *fft, const SpectraStore *from,
                        SpectraStore *to);

/// Whether the partition at `index`, whose digest is in place, will be copied.
bool store_copier_takes(StoreCopier *copier, size_t index);

void store_copier_end(StoreCopier *copier);

#endif
