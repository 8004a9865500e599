// SPDX-License-Identifier: ISC
// The resampler has minimum phase, so its delay is no whole number of frames, and grows with the
// frequency. An all-pass filter gives the same delay to what was not resampled.
#ifndef PINFOLD_IR_SHAPING_LAG_H
#define PINFOLD_IR_SHAPING_LAG_H

#include "ir/shaping/resample.h"
#include "lane/filter.h"

/// What `trim` takes for silence.
#define SILENCE_BELOW_PEAK 1e-3F

/// Sets the lag of `dry` to what it was, and then `resampling`.
PinfoldStatus lag_resample(DryMatch *dry, const Resampling *resampling, PinfoldError *why);

/// Sets it to what it was, and then that of `other`, at the same rate.
PinfoldStatus lag_add(DryMatch *dry, const DryMatch *other, PinfoldError *why);

/// Follows a filter that loses `frames` of silence from its start.
PinfoldStatus lag_trim(DryMatch *dry, size_t frames, PinfoldError *why);

/// The frames by which `lag` lengthens a response.
static inline size_t lag_length(const Allpass *lag) {
  return (size_t)lag->delay + lag->ringing;
}

/// Delays `taps`, which end in enough zeros.
void lag_apply(const Allpass *lag, float *taps, size_t length);

#endif
