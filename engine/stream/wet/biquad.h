// SPDX-License-Identifier: ISC
// Second-order filters in state-variable form, which stays quiet while it is being retuned.
// [any thread]
#ifndef PINFOLD_STREAM_WET_BIQUAD_H
#define PINFOLD_STREAM_WET_BIQUAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// 1 + direct + (band s + low) / (s² + damping s + 1), with s = i tan(π f / rate) / tuning.
/// All zeros is off.
typedef struct {
  double tuning, damping;
  double direct, band, low;
} Biquad;

typedef enum { BIQUAD_LOW_SHELF, BIQUAD_BELL, BIQUAD_HIGH_SHELF } BiquadKind;

/// A Butterworth filter; off at 0 Hz.
Biquad biquad_cut(double hz, uint32_t rate, bool passes_high);

Biquad biquad_band(BiquadKind kind, double hz, double gain_db, double q, uint32_t rate);

static inline bool biquad_is_off(const Biquad *biquad) {
  return biquad->direct == 0 && biquad->band == 0 && biquad->low == 0;
}

/// The frames in which it dies away by 120 dB; 0 if it is off.
size_t biquad_ringing(const Biquad *biquad);

/// Its gain as power, where tan(π f / rate) is `tangent`.
double biquad_power(const Biquad *biquad, double tangent);

/// Filters `taps`, which end in enough zeros.
void biquad_apply(const Biquad *biquad, float *taps, size_t length);

/// Of two channels.
typedef double SamplePair __attribute__((vector_size(2 * sizeof(double))));
typedef struct {
  SamplePair band, low;
} BiquadState;

/// A filter on its way from one tuning to another.
typedef struct {
  Biquad now, target;
  Biquad step; ///< For each frame; a ratio for the tuning, and a difference for the rest.
  uint32_t frames_left;
} GlidingBiquad;

void biquad_glide(GlidingBiquad *gliding, const Biquad *target, uint32_t frames);

/// Filters channels in place. `states` has one for each two.
void biquad_run(GlidingBiquad *gliding, BiquadState *states, float *const *channels, uint32_t count,
                uint32_t frames);

#endif
