// SPDX-License-Identifier: ISC
#include "ir/shaping/lag.h"

#include "base/error.h"
#include "base/samples.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { POINTS = 64, ORDER = MAX_ALLPASS_ORDER };

/// Of the band. Above that the resampler's phase turns too fast to follow.
#define FITTED_SHARE 0.85

/// A phase, unwrapped, at frequencies in radians a frame.
typedef struct {
  double frequency[POINTS], phase[POINTS];
} Target;

static Target measure(const float *taps, size_t length, double advance, double band) {
  Target target;
  double before = 0;
  for (size_t p = 0; p < POINTS; p++) {
    const double frequency = M_PI * band * FITTED_SHARE * (double)(p + 1) / POINTS;
    const double complex step = cexp(-I * frequency);
    double complex sum = 0;
    for (size_t i = length; i-- > 0;)
      sum = sum * step + taps[i];
    // Each point is expected on the line through the last one and zero.
    const double expected = p ? before * (double)(p + 1) / (double)p : 0;
    before = expected + remainder(carg(sum) - expected, 2 * M_PI);
    target.frequency[p] = frequency;
    target.phase[p] = before + advance * frequency;
  }
  return target;
}

/// Least squares. The filter has the phase where the sum of a[k] sin(k w - b) is zero, with b half
/// of what the phase leads a delay of all its frames by.
static void solve(Allpass *allpass, const Target *target) {
  const uint32_t order = allpass->order;
  double rows[ORDER][ORDER + 1] = {{0}};
  for (size_t p = 0; p < POINTS; p++) {
    const double w = target->frequency[p],
                 b = (target->phase[p] + (allpass->delay + order) * w) / 2;
    double terms[ORDER + 1];
    for (uint32_t k = 0; k < order; k++)
      terms[k] = sin((k + 1) * w - b);
    terms[order] = sin(b);
    for (uint32_t r = 0; r < order; r++)
      for (uint32_t k = 0; k <= order; k++)
        rows[r][k] += terms[r] * terms[k];
  }
  for (uint32_t pivot = 0; pivot < order; pivot++) {
    for (uint32_t r = 0; r < order; r++) {
      const double factor = r == pivot ? 0 : rows[r][pivot] / rows[pivot][pivot];
      for (uint32_t k = pivot; k <= order; k++)
        rows[r][k] -= factor * rows[pivot][k];
    }
  }
  for (uint32_t k = 0; k < order; k++)
    allpass->a[k] = rows[k][order] / rows[k][k];
}

/// The sum of squares, in radians.
static double error_of(const Allpass *allpass, const Target *target) {
  double error = 0;
  for (size_t p = 0; p < POINTS; p++) {
    const double w = target->frequency[p];
    const double complex step = cexp(-I * w);
    double complex sum = 0;
    for (uint32_t k = allpass->order; k-- > 0;)
      sum = (sum + allpass->a[k]) * step;
    const double phase = -w * (allpass->delay + allpass->order) - 2 * carg(1 + sum);
    error += pow(remainder(phase - target->phase[p], 2 * M_PI), 2);
  }
  return error;
}

/// Sets `ringing`. False if the filter is unstable, or outlasts the resampler's own tail.
static bool dies_away(Allpass *allpass, double band) {
  AllpassState state = {0};
  double energy = 0;
  for (allpass->ringing = 0; allpass->ringing < RESAMPLE_RINGING / band; allpass->ringing++) {
    energy += pow(allpass_step(allpass, &state, allpass->ringing == 0), 2);
    double rest = 0;
    for (uint32_t k = 0; k < allpass->order; k++)
      rest += fabs(state.sums[k]);
    if (rest < 1e-7 * band && fabs(energy - 1) < 1e-6)
      return true;
  }
  return false;
}

/// Tries each order with each whole delay.
static Allpass fit(const Target *target, double band) {
  const double most = fmax(-target->phase[0] / target->frequency[0], 0) + 1;
  Allpass best = {0};
  double least = error_of(&best, target);
  for (uint32_t order = 0; order <= ORDER; order++) {
    for (uint32_t delay = 0; delay <= most; delay++) {
      Allpass trial = {.delay = delay, .order = order};
      solve(&trial, target);
      const double error = error_of(&trial, target);
      if (error < least && dies_away(&trial, band)) {
        best = trial;
        least = error;
      }
    }
  }
  return best;
}

void lag_apply(const Allpass *lag, float *taps, size_t length) {
  memmove(taps + lag->delay, taps, (length - lag->delay) * sizeof *taps);
  memset(taps, 0, lag->delay * sizeof *taps);
  AllpassState state = {0};
  size_t quiet = 0;
  for (size_t i = lag->delay; i < length; i++) {
    quiet = taps[i] == 0 ? quiet + 1 : 0;
    if (quiet > lag->ringing) // Keeps clear of denormals.
      state = (AllpassState){0};
    taps[i] = (float)allpass_step(lag, &state, taps[i]);
  }
}

/// The lag's response to an impulse, in `length` taps; NULL if there is no memory.
static float *response_of(const Allpass *lag, size_t length) {
  float *taps = calloc(length, sizeof *taps);
  if (taps) {
    taps[0] = 1;
    lag_apply(lag, taps, length);
  }
  return taps;
}

static void follow(DryMatch *dry, const float *taps, size_t length, double advance) {
  const Target target = measure(taps, length, advance, dry->band);
  dry->lag = fit(&target, dry->band);
}

static float band_of(const DryMatch *dry) {
  return dry->band > 0 ? dry->band : 1;
}

PinfoldStatus lag_resample(DryMatch *dry, const Resampling *resampling, PinfoldError *why) {
  const size_t length = lag_length(&dry->lag) + 1, new_length = resample_length(resampling, length);
  float *taps = response_of(&dry->lag, length), *resampled = calloc(new_length, sizeof *resampled);
  PinfoldStatus status = PINFOLD_NO_MEMORY;
  if (taps && resampled)
    status = resample_add(resampling, taps, length, resampled, why);
  if (!status) {
    dry->band = (float)fmin(band_of(dry) * resampling->from / resampling->to, 1);
    dry->onset = (uint32_t)samples_onset(resampled, new_length, SILENCE_BELOW_PEAK);
    follow(dry, resampled, new_length, 0);
  }
  free(taps);
  free(resampled);
  return status ? FAIL_NO_MEMORY(why) : PINFOLD_OK;
}

static PinfoldStatus refit(DryMatch *dry, const Allpass *more, uint32_t advance,
                           PinfoldError *why) {
  const size_t length = lag_length(&dry->lag) + lag_length(more) + 1;
  float *taps = response_of(&dry->lag, length);
  if (!taps)
    return FAIL_NO_MEMORY(why);
  lag_apply(more, taps, length);
  follow(dry, taps, length, advance);
  free(taps);
  return PINFOLD_OK;
}

PinfoldStatus lag_add(DryMatch *dry, const DryMatch *other, PinfoldError *why) {
  if (dry->band == 0) {
    *dry = *other;
    return PINFOLD_OK;
  }
  dry->band = fminf(dry->band, other->band);
  dry->onset += other->lag.delay;
  return refit(dry, &other->lag, 0, why);
}

PinfoldStatus lag_trim(DryMatch *dry, size_t frames, PinfoldError *why) {
  // The rest of what is cut was the file's own silence, which the dry signal never had.
  const uint32_t advance = (uint32_t)MIN(frames, dry->onset);
  dry->onset -= advance;
  return advance ? refit(dry, &(Allpass){0}, advance, why) : PINFOLD_OK;
}
