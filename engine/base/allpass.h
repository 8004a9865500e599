// SPDX-License-Identifier: ISC
// A delay that need not be whole, nor the same at every frequency. [any thread]
#ifndef PINFOLD_BASE_ALLPASS_H
#define PINFOLD_BASE_ALLPASS_H

#include <stdint.h>

#define MAX_ALLPASS_ORDER 6u

/// `delay` whole frames, and then a recursive part. All zeros passes audio as it is.
typedef struct {
  uint32_t delay, order;
  uint32_t ringing; ///< The frames after those in which it dies away.
  double
      a[MAX_ALLPASS_ORDER]; ///< The denominator after its leading 1. The numerator is its mirror.
} Allpass;

typedef struct {
  double sums[MAX_ALLPASS_ORDER + 1];
} AllpassState;

/// The recursive part, in transposed direct form II.
static inline double allpass_step(const Allpass *allpass, AllpassState *state, double in) {
  const uint32_t order = allpass->order;
  const double *a = allpass->a;
  const double out = (order ? a[order - 1] : 1) * in + state->sums[0];
  for (uint32_t k = 0; k < order; k++)
    state->sums[k] = (k + 1 < order ? a[order - 2 - k] : 1) * in - a[k] * out + state->sums[k + 1];
  return out;
}

#endif
