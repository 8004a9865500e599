// SPDX-License-Identifier: ISC
// Shaping as the loader uses it: checked before any file is read, and applied within its memory.
#ifndef PINFOLD_IR_SHAPE_H
#define PINFOLD_IR_SHAPE_H

#include <pinfold/shaping.h>

/// Refuses a field that is out of its range.
PinfoldStatus shaping_check(const PinfoldShaping *shaping, PinfoldError *why);

/// As pinfold_shape, for a checked `shaping`, holding at most `memory` bytes of taps.
PinfoldStatus shape_filter(PinfoldFilter *filter, const PinfoldShaping *shaping, uint64_t memory,
                           PinfoldFilter **shaped, PinfoldError *why);

#endif
