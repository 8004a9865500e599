// SPDX-License-Identifier: ISC
// A row's instances, and the callback that calls them one after another.
#ifndef PINFOLD_BENCH_RIG_H
#define PINFOLD_BENCH_RIG_H

#include "row/churn.h"

typedef struct {
  const RowSpec *spec;
  Noise noise;
  Instance *instances;
  float *quiet_loops; ///< For silence or fading.
  size_t quiet_count;
  Churn *churn; ///< NULL while there is none.
  Tally tally;
  uint64_t callbacks;
  double resident_before; ///< The process's memory before the first subject was made.
} Rig;

typedef struct {
  int64_t start, end;
} Span;

/// Of all instances so far. NaN where they do not show it.
typedef struct {
  double misses, stand_ins;
} LateCounts;

/// Close it whatever the result.
PinfoldStatus rig_open(Rig *rig, const RowSpec *spec, PinfoldError *why);
void rig_close(Rig *rig);

/// Runs, flat out if it may, until the whole of each filter is at work on the row's signal.
PinfoldStatus rig_run_in(Rig *rig, PinfoldError *why);

/// Chooses the next callback's input, and what will be checked of it; calls every instance; checks.
/// `span` covers the calls alone.
PinfoldStatus rig_callback(Rig *rig, Span *span, PinfoldError *why);

/// Callbacks that are neither timed nor checked.
void rig_hurry(Rig *rig, uint32_t callbacks);

/// After silence or fading, checks the sound that follows.
PinfoldStatus rig_check_waking(Rig *rig, PinfoldError *why);

void rig_set_live(Rig *rig, bool live);
LateCounts rig_late_counts(const Rig *rig);

#endif
