// SPDX-License-Identifier: ISC
// Takes a response to another rate, with its gain at each frequency kept.
#ifndef PINFOLD_IR_SHAPING_RESAMPLE_H
#define PINFOLD_IR_SHAPING_RESAMPLE_H

#include <pinfold/status.h>

#include <stddef.h>
#include <stdint.h>

typedef struct {
  double from, to; ///< Rates.
  uint32_t lead;   ///< Output frames before the old first tap, for the filter's ringing.
} Resampling;

/// A lead of this many frames of the lower rate holds all the ringing.
#define RESAMPLE_FULL_LEAD 7u

/// After this many, it has died away.
#define RESAMPLE_RINGING 224u

/// At most 0.25 ms, but for going up from below 16 kHz, where that would cut into the first tap.
uint32_t resample_lead(uint32_t from, uint32_t to);

/// The taps that `length` become, with the ringing at both ends.
uint64_t resample_length(const Resampling *resampling, uint64_t length);

/// Adds the result to `out`, which has room for resample_length taps.
PinfoldStatus resample_add(const Resampling *resampling, const float *in, size_t length, float *out,
                           PinfoldError *why);

#endif
