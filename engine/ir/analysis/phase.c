// SPDX-License-Identifier: ISC
// Phase and group delay, at exact frequencies: a long delay turns the phase too fast for bins.
#include <pinfold/analysis.h>

#include "base/error.h"
#include "base/numbers.h"
#include "ir/analysis/visit.h"
#include "lane/filter.h"

#include <complex.h>
#include <math.h>

/// Below this share of a path's mean power, the rounding of its taps decides the phase.
#define NOTHING 1e-12

enum { AT_ONCE = 8 };

typedef struct {
  double first, step; ///< In radians a frame, and the ratio of each frequency to the last.
  double delay, ms_per_frame;
  size_t points;
  float *degrees, *group_delays_ms;
} Curve;

/// The transforms of the taps, and of the taps times their times, by Goertzel's recurrence.
static void transform(const Visit *visit, const double *angles, double complex *plain,
                      double complex *timed) {
  double factor[AT_ONCE], a1[AT_ONCE] = {0}, a2[AT_ONCE] = {0}, b1[AT_ONCE] = {0},
                          b2[AT_ONCE] = {0};
  for (size_t k = 0; k < AT_ONCE; k++)
    factor[k] = 2 * cos(angles[k]);
  for (size_t i = visit->length; i-- > 0;) {
    const double tap = visit->taps[i], timed_tap = tap * (double)i;
    for (size_t k = 0; k < AT_ONCE; k++) {
      const double a = tap - a2[k] + factor[k] * a1[k], b = timed_tap - b2[k] + factor[k] * b1[k];
      a2[k] = a1[k];
      a1[k] = a;
      b2[k] = b1[k];
      b1[k] = b;
    }
  }
  for (size_t k = 0; k < AT_ONCE; k++) {
    plain[k] = a1[k] - cexp(I * angles[k]) * a2[k];
    timed[k] = b1[k] - cexp(I * angles[k]) * b2[k];
  }
}

static void set_point(const Curve *curve, size_t point, double radians, double frames) {
  if (curve->degrees)
    curve->degrees[point] = (float)(radians * 180 / M_PI);
  if (curve->group_delays_ms)
    curve->group_delays_ms[point] = (float)(frames * curve->ms_per_frame);
}

static PinfoldStatus trace(void *context, const Visit *visit, PinfoldError *why) {
  (void)why;
  const Curve *curve = context;
  double energy = 0;
  for (size_t i = 0; i < visit->length; i++)
    energy += (double)visit->taps[i] * visit->taps[i];
  for (size_t first = 0; first < curve->points; first += AT_ONCE) {
    double angles[AT_ONCE];
    double complex plain[AT_ONCE], timed[AT_ONCE];
    for (size_t k = 0; k < AT_ONCE; k++)
      angles[k] = curve->first * pow(curve->step, (double)(first + k));
    transform(visit, angles, plain, timed);
    for (size_t k = 0; k < MIN(AT_ONCE, curve->points - first); k++)
      if (angles[k] <= M_PI && pow(cabs(plain[k]), 2) > NOTHING * energy)
        set_point(curve, first + k, carg(plain[k] * cexp(I * angles[k] * curve->delay)),
                  creal(timed[k] / plain[k]) - curve->delay);
  }
  return PINFOLD_OK;
}

PinfoldStatus pinfold_phase_curve(const PinfoldFilter *filter, uint32_t input, uint32_t output,
                                  float low_hz, float high_hz, double delay_frames, size_t points,
                                  float *degrees, float *group_delays_ms, PinfoldError *why) {
  if (!(low_hz > 0 && high_hz >= low_hz && isfinite(high_hz)))
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "a response needs rising frequencies above 0 Hz");
  if (input == PINFOLD_ALL || output == PINFOLD_ALL)
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "a phase belongs to one path");
  Curve curve = {.first = 2 * M_PI * low_hz / filter->rate,
                 .step = points > 1 ? pow((double)high_hz / low_hz, 1 / (double)(points - 1)) : 1,
                 .delay = delay_frames,
                 .ms_per_frame = 1000.0 / filter->rate,
                 .points = points};
  curve.degrees = degrees;
  curve.group_delays_ms = group_delays_ms;
  for (size_t p = 0; p < points; p++)
    set_point(&curve, p, NAN, NAN);
  return visit_paths(filter, input, output, trace, &curve, why);
}
