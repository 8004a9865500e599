// SPDX-License-Identifier: ISC
#include "stream/wet/biquad.h"

#include "base/numbers.h"

#include <math.h>

#define LOWEST_HZ 1.0
#define HIGHEST_SHARE 0.49

static double tuning_of(double hz, uint32_t rate) {
  return tan(M_PI * fmin(fmax(hz, LOWEST_HZ) / rate, HIGHEST_SHARE));
}

Biquad biquad_cut(double hz, uint32_t rate, bool passes_high) {
  if (hz == 0 || (!passes_high && hz >= HIGHEST_SHARE * rate))
    return (Biquad){0};
  const double tuning = tuning_of(hz, rate);
  return passes_high ? (Biquad){tuning, M_SQRT2, 0, -M_SQRT2, -1}
                     : (Biquad){tuning, M_SQRT2, -1, 0, 1};
}

Biquad biquad_band(BiquadKind kind, double hz, double gain_db, double q, uint32_t rate) {
  if (gain_db == 0)
    return (Biquad){0};
  const double tuning = tuning_of(hz, rate), root = pow(10, gain_db / 40), gain = root * root;
  if (kind == BIQUAD_LOW_SHELF)
    return (Biquad){tuning / sqrt(root), 1 / q, 0, (root - 1) / q, gain - 1};
  if (kind == BIQUAD_HIGH_SHELF)
    return (Biquad){tuning * sqrt(root), 1 / q, gain - 1, (1 - root) * root / q, 1 - gain};
  return (Biquad){tuning, 1 / (q * root), 0, (gain - 1) / (q * root), 0};
}

size_t biquad_ringing(const Biquad *biquad) {
  if (biquad_is_off(biquad))
    return 0;
  const double g = biquad->tuning, k = biquad->damping, norm = 1 / (1 + k * g + g * g);
  const double product = (1 - k * g + g * g) * norm, mean = fabs(g * g - 1) * norm;
  const double radius = k < 2 ? sqrt(product) : mean + g * sqrt(k * k - 4) * norm;
  return 2 + (size_t)ceil(log(1e-6) / log(fmax(radius, 1e-6)));
}

double biquad_power(const Biquad *biquad, double tangent) {
  if (biquad_is_off(biquad))
    return 1;
  const double s = tangent / biquad->tuning, direct = 1 + biquad->direct;
  const double below_re = 1 - s * s, below_im = biquad->damping * s;
  const double re = direct * below_re + biquad->low, im = direct * below_im + biquad->band * s;
  return (re * re + im * im) / (below_re * below_re + below_im * below_im);
}

static inline double norm_of(const Biquad *biquad) {
  return 1 / (1 + biquad->tuning * (biquad->tuning + biquad->damping));
}

static inline SamplePair filter_frame(const Biquad *biquad, double norm, BiquadState *state,
                                      SamplePair in) {
  const SamplePair band = norm * state->band + norm * biquad->tuning * (in - state->low);
  const SamplePair low = state->low + biquad->tuning * band;
  state->band = 2 * band - state->band;
  state->low = 2 * low - state->low;
  return (1 + biquad->direct) * in + biquad->band * band + biquad->low * low;
}

void biquad_apply(const Biquad *biquad, float *taps, size_t length) {
  if (biquad_is_off(biquad))
    return;
  const double norm = norm_of(biquad), least = 1e-30; // Keeps clear of denormals.
  BiquadState state = {0};
  for (size_t i = 0; i < length; i++) {
    const double out = filter_frame(biquad, norm, &state, (SamplePair){taps[i]})[0];
    taps[i] = fabs(out) < least ? 0 : (float)out;
    if (fabs(state.band[0]) + fabs(state.low[0]) < least)
      state = (BiquadState){0};
  }
}

static bool is_same(const Biquad *a, const Biquad *b) {
  return a->direct == b->direct && a->band == b->band && a->low == b->low &&
         (biquad_is_off(a) || (a->tuning == b->tuning && a->damping == b->damping));
}

void biquad_glide(GlidingBiquad *gliding, const Biquad *target, uint32_t frames) {
  if (frames == 0) {
    *gliding = (GlidingBiquad){.now = *target, .target = *target};
    return;
  }
  if (is_same(&gliding->target, target))
    return;
  Biquad *from = &gliding->now, *to = &gliding->target;
  *to = *target;
  // A filter that is switched on or off fades where it is, and does not sweep.
  if (biquad_is_off(to))
    *to = (Biquad){.tuning = from->tuning, .damping = from->damping};
  else if (biquad_is_off(from))
    *from = (Biquad){.tuning = to->tuning, .damping = to->damping};
  const double share = 1.0 / frames;
  gliding->step =
      (Biquad){pow(to->tuning / from->tuning, share), (to->damping - from->damping) * share,
               (to->direct - from->direct) * share, (to->band - from->band) * share,
               (to->low - from->low) * share};
  gliding->frames_left = frames;
}

/// Returns the filter as it is afterwards. An odd channel comes as both of the pair.
static Biquad run_pair(const GlidingBiquad *gliding, BiquadState *kept, float *left, float *right,
                       uint32_t frames) {
  const Biquad step = gliding->step;
  Biquad biquad = gliding->now;
  BiquadState state = *kept;
  double norm = norm_of(&biquad);
  for (uint32_t i = 0; i < frames; i++) {
    if (i < gliding->frames_left) {
      biquad = i + 1 == gliding->frames_left
                   ? gliding->target
                   : (Biquad){biquad.tuning * step.tuning, biquad.damping + step.damping,
                              biquad.direct + step.direct, biquad.band + step.band,
                              biquad.low + step.low};
      norm = norm_of(&biquad);
    }
    const SamplePair out = filter_frame(&biquad, norm, &state, (SamplePair){left[i], right[i]});
    left[i] = (float)out[0];
    right[i] = (float)out[1];
  }
  *kept = biquad_is_off(&biquad) ? (BiquadState){0} : state;
  return biquad;
}

void biquad_run(GlidingBiquad *gliding, BiquadState *states, float *const *channels, uint32_t count,
                uint32_t frames) {
  if (gliding->frames_left == 0 && biquad_is_off(&gliding->now))
    return;
  Biquad after = gliding->now;
  for (uint32_t c = 0; c < count; c += 2)
    after = run_pair(gliding, &states[c / 2], channels[c], channels[MIN(c + 1, count - 1)], frames);
  gliding->now = after;
  gliding->frames_left -= MIN(frames, gliding->frames_left);
}
