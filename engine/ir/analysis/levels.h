// SPDX-License-Identifier: ISC
// Levels of a whole matrix, which normalising brings to 0 dB.
#ifndef PINFOLD_IR_ANALYSIS_LEVELS_H
#define PINFOLD_IR_ANALYSIS_LEVELS_H

#include <pinfold/analysis.h>

#include <math.h>

/// A level counts this band alone, so it is the same at every sample rate.
#define AUDIBLE_HZ 20000.0

static inline float decibels(double power) {
  return power > 0 ? fmaxf((float)(10 * log10(power)), PINFOLD_SILENCE_DB) : PINFOLD_SILENCE_DB;
}

/// The highest of pinfold_output_gains.
PinfoldStatus highest_output_gain(const PinfoldFilter *filter, float *gain_db, PinfoldError *why);

#endif
