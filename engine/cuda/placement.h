// SPDX-License-Identifier: ISC
// Which of a filter's partitions go on the device, and which are read across the bus. For any
// thread but audio.
#ifndef PINFOLD_CUDA_PLACEMENT_H
#define PINFOLD_CUDA_PLACEMENT_H

#include "cuda/memory.h"

/// Consecutive partitions of a level.
typedef struct {
  uint32_t from, to;
} Ages;

/// The part of a range that lies in `ages`.
static inline Ages ages_of_range(const SpectraRange *range, Ages ages) {
  const uint32_t from = MAX(range->first, ages.from);
  return (Ages){from, MAX(MIN(range->first + range->count, ages.to), from)};
}

/// The partitions of a level that are stored in one way. `split` is the first that is mapped.
Ages ages_stored(const SpectraTable *table, uint32_t split, Residence residence,
                 SpectrumFormat format);

/// How many of the level's stored partitions lie in `ages`.
size_t count_stored(const SpectraTable *table, Ages ages);

/// The entries in a level's table of products. A bank's has those of every row.
size_t count_listed(const SpectraTable *table);

/// The bytes of one partition.
static inline size_t spectrum_bytes(const SpectraTable *table, SpectrumFormat format) {
  return (size_t)tile_words(format, log2_of(table->level.partition) - 1) * WORD_BYTES;
}

typedef struct {
  uint32_t splits[PINFOLD_MAX_LEVELS];
  size_t mapped_bytes;
  double link_rate; ///< The bytes a second that a stream then reads across the bus.
} Placement;

/// Finds room for `count` tables, and adds the `link_rate` that it leaves there to the device's. It
/// fails as Executor.spectra_new does. `outgoing_rate` is that of the request's outgoing spectra.
PinfoldStatus placement_find(Gpu *gpu, const SpectraRequest *request, uint32_t count,
                             size_t stage_bytes, double outgoing_rate, Placement *placement,
                             PinfoldError *why);

#endif
