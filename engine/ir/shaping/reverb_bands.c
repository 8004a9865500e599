// SPDX-License-Identifier: ISC
#include "ir/shaping/reverb_bands.h"

#include "base/error.h"
#include "base/numbers.h"
#include "ir/analysis/decay.h"
#include "ir/analysis/visit.h"

#include <pinfold/analysis.h>

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define STEP_SECONDS 0.004
#define SHORTEST_REVERB_SECONDS 0.15
#define LOWEST_CROSSOVER_HZ 125.0
#define DB (M_LN10 / 10) // As a level.

/// A Butterworth low-pass filter of the fourth order. `tangent` is that of half its frequency.
static void low_pass(double tangent, float *taps, size_t length, ptrdiff_t stride) {
  double gain[2], a1[2], a2[2], s1[2] = {0}, s2[2] = {0};
  for (int s = 0; s < 2; s++) {
    const double damping = 2 * cos(M_PI * (2 * s + 1) / 8) * tangent, square = tangent * tangent;
    gain[s] = square / (1 + damping + square);
    a1[s] = 2 * (square - 1) / (1 + damping + square);
    a2[s] = (1 - damping + square) / (1 + damping + square);
  }
  for (ptrdiff_t i = 0; i < (ptrdiff_t)length; i++) {
    double value = taps[i * stride] + 1e-30; // Keeps clear of denormals.
    for (int s = 0; s < 2; s++) {
      const double in = gain[s] * value;
      value = in + s1[s];
      s1[s] = 2 * in + s2[s] - a1[s] * value;
      s2[s] = in - a2[s] * value;
    }
    taps[i * stride] = (float)value;
  }
}

void reverb_split(unsigned band, uint32_t rate, float *rest, float *taps, size_t length) {
  const double share = ldexp(LOWEST_CROSSOVER_HZ, (int)band) / rate;
  memcpy(taps, rest, length * sizeof *taps);
  if (band + 1 < REVERB_BANDS && share < 0.45) {
    low_pass(tan(M_PI * share), taps, length, 1);
    low_pass(tan(M_PI * share), taps + length - 1, length, -1);
  }
  for (size_t i = 0; i < length; i++)
    rest[i] -= taps[i];
}

typedef struct {
  Reverb *reverb;
  uint32_t rate;
  double brought[REVERB_BANDS]; ///< Each band times the whole. They add up to its energy.
  size_t sounding;              ///< The steps up to the last tap that is not zero.
} Survey;

static PinfoldStatus add_path(void *context, const Visit *visit, PinfoldError *why) {
  Survey *survey = context;
  const Reverb *reverb = survey->reverb;
  size_t length = visit->length;
  while (length && visit->taps[length - 1] == 0)
    length--;
  if (length <= reverb->direct)
    return PINFOLD_OK;
  survey->sounding = MAX(survey->sounding, divide_up(length - reverb->direct, reverb->step));
  float *rest = malloc(2 * length * sizeof *rest);
  if (!rest)
    return FAIL_NO_MEMORY(why);
  float *taps = rest + length;
  memcpy(rest, visit->taps, length * sizeof *rest);
  for (unsigned b = 0; b < REVERB_BANDS; b++) {
    reverb_split(b, survey->rate, rest, taps, length);
    double *energy = reverb->bands[b].energy;
    for (size_t at = reverb->direct; at < length; at += reverb->step) {
      double own = 0, brought = 0;
      for (size_t i = at; i < MIN(at + reverb->step, length); i++) {
        own += (double)taps[i] * taps[i];
        brought += (double)taps[i] * visit->taps[i];
      }
      *energy++ += visit->paths * own;
      survey->brought[b] += visit->paths * brought;
    }
  }
  free(rest);
  return PINFOLD_OK;
}

/// Gives each step the mean of those within `reach`. `later` has room for `steps` + 1 values.
static void smooth(ReverbBand *band, size_t steps, size_t reach, double *later) {
  later[steps] = 0;
  for (size_t s = steps; s-- > 0;)
    later[s] = later[s + 1] + band->energy[s];
  for (size_t s = reach; s + reach < steps; s++)
    band->levels[s] =
        log((later[s - reach] - later[s + reach + 1]) / (double)(2 * reach + 1) + DBL_MIN);
}

/// Whether the decay has all but stopped after step `at`, as at a noise floor that is faded out.
static bool levels_off(const double *levels, size_t first, size_t at, size_t ahead) {
  const double fallen = levels[first] - levels[at];
  return fallen > 20 * DB &&
         levels[at] - levels[ahead] < fallen / (double)(at - first) * (double)(ahead - at) / 3;
}

static void find_clean_part(ReverbBand *band, size_t steps, double whole_time, double *scratch) {
  memcpy(scratch, band->energy, steps * sizeof *scratch);
  const double own_time = decay_in_parts(scratch, steps);
  const double time = own_time > 0 ? fmin(own_time, 2 * whole_time) : whole_time;
  // The mean is taken over a fall of about 10 dB, and never holds the direct sound.
  const size_t reach = MAX(MIN((size_t)(time / 12), steps / 10), 1), end = steps - reach;
  smooth(band, steps, reach, scratch);
  double *levels = band->levels;
  size_t first = reach + 2, rise = first;
  double top = -INFINITY;
  for (size_t s = first; s < end; s++)
    top = fmax(top, levels[s]);
  while (levels[rise] < top - 6 * DB)
    rise++;
  const size_t origin = rise > first ? rise + reach : 0;
  first += origin;
  if (first >= end)
    return;
  // The curve passes over the gaps between echoes.
  for (size_t s = end - 1; s-- > first;)
    levels[s] = fmax(levels[s], levels[s + 1]);
  const double floor = log(mean_of(band->energy, steps - steps / 10, steps) + DBL_MIN);
  const double lowest = fmax(floor + 10 * DB, levels[first] - 60 * DB);
  size_t clean = first;
  while (clean + 1 < end && levels[clean + 1] > lowest &&
         !levels_off(levels, first, clean, MIN(clean + 2 * reach, end - 1)))
    clean++;
  if (clean < first + 4 || levels[first] - levels[clean] < 3 * DB)
    return;
  band->origin = origin;
  band->first = first;
  band->clean = clean;
  band->slope = (levels[first] - levels[clean]) / (double)(clean - first);
}

PinfoldStatus reverb_measure(const PinfoldFilter *filter, size_t direct, Reverb *reverb,
                             PinfoldError *why) {
  const uint32_t rate = pinfold_filter_rate(filter);
  const size_t step = (size_t)ceil(STEP_SECONDS * rate);
  const size_t room = divide_up(pinfold_filter_length(filter) - direct, step) + 1;
  *reverb = (Reverb){.direct = direct,
                     .step = step,
                     .memory = calloc((2 * REVERB_BANDS + 1) * room, sizeof(double))};
  double *scratch = reverb->memory;
  if (!scratch)
    return FAIL_NO_MEMORY(why);
  for (size_t b = 0; b < REVERB_BANDS; b++)
    reverb->bands[b] = (ReverbBand){.energy = scratch + (2 * b + 1) * room,
                                    .levels = scratch + (2 * b + 2) * room};
  Survey survey = {.reverb = reverb, .rate = rate};
  const PinfoldStatus status =
      visit_paths(filter, PINFOLD_ALL, PINFOLD_ALL, add_path, &survey, why);
  reverb->steps = survey.sounding;
  for (size_t b = 0; b < REVERB_BANDS; b++) {
    ReverbBand *band = &reverb->bands[b];
    const double own = mean_of(band->energy, 0, room) * (double)room;
    band->overlap = own > 0 ? fmin(fmax(survey.brought[b] / own, 1), 2) : 1;
    for (size_t s = 0; s < reverb->steps; s++)
      scratch[s] += band->overlap * band->energy[s];
  }
  const double time = decay_in_parts(scratch, reverb->steps);
  if (status || time * (double)step < SHORTEST_REVERB_SECONDS * rate)
    return status;
  for (size_t b = 0; b < REVERB_BANDS; b++) {
    find_clean_part(&reverb->bands[b], reverb->steps, time, scratch);
    reverb->time = reverb->bands[b].clean ? time : reverb->time;
  }
  return PINFOLD_OK;
}

void reverb_clear(Reverb *reverb) {
  free(reverb->memory);
  reverb->memory = NULL;
}

double reverb_level(const ReverbBand *band, double time) {
  const double held = fmin(fmax(time, (double)band->first), (double)band->clean);
  const size_t step = MIN((size_t)held, band->clean - 1);
  const double *levels = band->levels + step;
  return levels[0] + (levels[1] - levels[0]) * (held - (double)step) - band->slope * (time - held);
}
