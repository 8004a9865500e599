// SPDX-License-Identifier: ISC
// The CPU's copy of a GPU's first partitions, for when they are late.
#ifndef PINFOLD_STREAM_STANDBY_H
#define PINFOLD_STREAM_STANDBY_H

#include "cpu/head.h"
#include "plan/choice.h"

/// A bank has a part for the GPU's head and one for its first lane, as each fades in its own time.
/// Any other filter has one for both.
enum { STANDBY_PARTS = 2 };

/// A filter's side of it, which never changes.
typedef struct {
  uint32_t part_count;
  SpectraTable tables[STANDBY_PARTS];
  HeadSpectra *spectra[STANDBY_PARTS];
  uint32_t covered_lanes; ///< Beside a head: the first lane, or none.
  bool is_exact;          ///< It has all of their taps, not only the first ones.
} StandbyFilter;

/// Takes a zeroed one, and lays out as many of the shortest partitions of the GPU's `tables` as the
/// CPU can take over at a moment's notice. Free it whatever the result. [not audio]
PinfoldStatus standby_filter_begin(StandbyFilter *standby, const PinfoldFilter *filter,
                                   const Choice *choice, const SpectraTable *tables,
                                   uint32_t table_count, PinfoldError *why);

/// Makes the spectra. [not audio]
PinfoldStatus standby_filter_complete(StandbyFilter *standby, PinfoldError *why);

/// [owner]
void standby_filter_free(StandbyFilter *standby);

/// A stream's side.
typedef struct Standby Standby;

/// `filter` has parts. It and `history` outlive the standby. Free that whatever the result.
/// [not audio]
PinfoldStatus standby_new(const StandbyFilter *filter, const History *history, uint32_t outputs,
                          Standby **standby, PinfoldError *why);

/// NULL is ignored. [owner]
void standby_free(Standby *standby);

/// Forgets all input. [audio thread]
void standby_clear(Standby *standby);

/// Adds one part's output, for frames that lie in one of its blocks. `transition` is that block's,
/// or NULL unless it is a bank. [audio thread]
void standby_add(Standby *standby, uint32_t part, const Transition *transition, uint64_t frame,
                 uint32_t frames, float *const *out);

#endif
