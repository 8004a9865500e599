// SPDX-License-Identifier: ISC
// Which spectra one level stores, and which products make each output. Absent paths and silent
// partitions are not in it, and paths that share a response share its ranges.
#ifndef PINFOLD_LANE_SPECTRA_TABLE_H
#define PINFOLD_LANE_SPECTRA_TABLE_H

#include <pinfold/settings.h>

/// Consecutive partitions of one response, none of them silent.
typedef struct {
  uint32_t response;
  uint32_t first; ///< Within the level; partition p meets the input of p blocks ago.
  uint32_t count;
  size_t index; ///< How many partitions the ranges before it hold.
} SpectraRange;

typedef struct {
  uint32_t input; ///< An index into the table's `inputs`.
  uint32_t range;
} SpectraTerm;

/// 128 bits of a hash, which stand for the data.
typedef struct {
  uint64_t low, high;
} Digest;

typedef struct {
  const PinfoldFilter *filter; ///< Only valid while the level is being prepared.
  PinfoldLevel level;
  int64_t first_tap; ///< Of partition 0; negative where it starts inside the latency.

  uint32_t input_count, output_count; ///< The channels that this level touches,
  uint32_t *inputs, *outputs;         ///< and their numbers, ascending.
  /// Where the terms of each sum begin, and one past the last. There is a sum for each of
  /// `outputs`. A bank has one for each of its `rows` and each output, of one term at most, with no
  /// input.
  uint32_t *first_term;
  uint32_t rows;
  SpectraTerm *terms; ///< By output, then input, then partition.
  uint32_t range_count;
  SpectraRange *ranges;
  size_t stored;   ///< Partitions in all ranges.
  size_t products; ///< Partitions in all terms.
  /// The partitions from this one on are stored in two bytes a value. It starts as `partitions`.
  uint32_t compact_from;
  /// May be NULL. Reading adds to it, in any order, so that it stands for the taps once each stored
  /// partition has been read once.
  Digest *taps_read;
} SpectraTable;

static inline uint32_t spectra_table_sums(const SpectraTable *table) {
  return table->output_count * (table->rows ? table->rows : 1);
}

static inline uint32_t spectra_table_terms(const SpectraTable *table) {
  return table->first_term[spectra_table_sums(table)];
}

/// Lays out `level` of `filter` delayed by `latency`. Free the table whatever the result.
/// [not audio]
PinfoldStatus spectra_table_init(SpectraTable *table, const PinfoldFilter *filter,
                                 const PinfoldLevel *level, uint32_t latency, PinfoldError *why);

/// [owner]
void spectra_table_free(SpectraTable *table);

/// Stands for all of the table but its taps. [any thread]
Digest spectra_table_digest(const SpectraTable *table);

/// What `taps_read` would come to. [not audio]
PinfoldStatus spectra_table_digest_taps(const SpectraTable *table, Digest *digest,
                                        PinfoldError *why);

/// Reads the taps of `count` partitions of a range, from its partition `skip`. `digests` may be
/// NULL, and gets one for each. [not audio]
PinfoldStatus spectra_table_read(const SpectraTable *table, const SpectraRange *range,
                                 uint32_t skip, uint32_t count, float *taps, Digest *digests,
                                 PinfoldError *why);

#endif
