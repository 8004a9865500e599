// SPDX-License-Identifier: ISC
// Head-tracked programs as a user runs them, on JACK. Each job fails with PINFOLD_UNAVAILABLE where
// a program is not installed.
#ifndef PINFOLD_BENCH_CLIENTS_H
#define PINFOLD_BENCH_CLIENTS_H

#include "row/row.h"

typedef struct {
  RowSpec spec; ///< Of a bank, with its `scratch`.
  bool is_ssr;
} ClientTask;

/// A ChildJob from a ClientTask to a double: the share of a core that the bank takes, in per cent.
/// Pinfold's head moves as the spec says, and SSR's stays still.
PinfoldStatus client_measure_cpu(const void *task, void *result, PinfoldError *why);

typedef struct {
  double median_ms, worst_ms;
} Lag;

/// A ChildJob from a ClientTask to a Lag: from an OSC message until the direct sound at the output
/// of `pinfold jack` is wholly the new one.
PinfoldStatus client_measure_lag(const void *task, void *result, PinfoldError *why);

#endif
