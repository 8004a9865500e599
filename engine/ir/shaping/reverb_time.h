// SPDX-License-Identifier: ISC
// Gives a reverb another time, and keeps its pitch, its direct sound and its reflections' places.
#ifndef PINFOLD_IR_SHAPING_REVERB_TIME_H
#define PINFOLD_IR_SHAPING_REVERB_TIME_H

#include <pinfold/shaping.h>

static inline bool reverb_time_is_set(const PinfoldShaping *shaping) {
  return shaping->reverb_time_ms != 0 || shaping->reverb_lows_percent != 0 ||
         shaping->reverb_highs_percent != 0;
}

/// Changes what follows frame `direct`. What is no reverb comes back as a reference to `filter`.
PinfoldStatus reverb_time_apply(PinfoldFilter *filter, const PinfoldShaping *shaping, size_t direct,
                                uint64_t memory, PinfoldFilter **timed, PinfoldError *why);

#endif
