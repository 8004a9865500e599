// SPDX-License-Identifier: ISC
// Shaping as the loader uses it: within a limit on memory.
#ifndef PINFOLD_IR_SHAPING_SHAPING_H
#define PINFOLD_IR_SHAPING_SHAPING_H

#include <pinfold/shaping.h>

/// As pinfold_shape, for a checked `shaping`, holding at most `memory` bytes of taps.
PinfoldStatus shape_filter(PinfoldFilter *filter, const PinfoldShaping *shaping, uint64_t memory,
                           PinfoldFilter **shaped, PinfoldError *why);

/// The level that `by` brings to 0 dB.
PinfoldStatus shaping_measure(const PinfoldFilter *filter, PinfoldNormalise by, float *level_db,
                              PinfoldError *why);

#endif
