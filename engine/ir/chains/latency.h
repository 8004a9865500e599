// SPDX-License-Identifier: ISC
// A filter's own delay. It leaves out what resampling added, which the dry signal has already.
#ifndef PINFOLD_IR_CHAINS_LATENCY_H
#define PINFOLD_IR_CHAINS_LATENCY_H

#include "lane/filter.h"

typedef struct {
  uint32_t peak;   ///< The frame of the largest tap.
  uint32_t centre; ///< That about which its path is symmetric, or a peak in its middle; else 0.
} OwnDelay;

/// Reads every path. `designed` is the length without what recursive filters ring on.
PinfoldStatus latency_measure(const PinfoldFilter *filter, size_t designed, OwnDelay *delay,
                              PinfoldError *why);

#endif
