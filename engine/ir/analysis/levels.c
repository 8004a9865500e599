// SPDX-License-Identifier: ISC
#include "ir/analysis/levels.h"

#include "base/error.h"
#include "base/numbers.h"
#include "ir/analysis/spectrum.h"
#include "ir/analysis/visit.h"
#include "lane/filter.h"

#include <stdlib.h>

#define LOWEST_AUDIBLE_HZ 20.0

enum { LOUDNESS_BANDS = 240 };

/// The magnitudes of one output's paths, added bin by bin.
typedef struct {
  Spectrum spectrum;
  double *magnitudes;
} Sum;

static PinfoldStatus find_length(void *context, const Visit *visit, PinfoldError *why) {
  (void)why;
  size_t *longest = context, length = visit->length;
  while (length > *longest && visit->taps[length - 1] == 0)
    length--;
  *longest = MAX(*longest, length);
  return PINFOLD_OK;
}

static PinfoldStatus add_magnitudes(void *context, const Visit *visit, PinfoldError *why) {
  Sum *sum = context;
  const PinfoldStatus status = spectrum_take(&sum->spectrum, visit->taps, visit->length, why);
  if (status)
    return status;
  if (!sum->magnitudes)
    sum->magnitudes = calloc(sum->spectrum.bins + 1, sizeof *sum->magnitudes);
  if (!sum->magnitudes)
    return FAIL_NO_MEMORY(why);
  const double scale = visit->paths * sqrt(sum->spectrum.scale);
  for (size_t k = 0; k <= sum->spectrum.bins; k++)
    sum->magnitudes[k] += scale * sqrtf(sum->spectrum.power[k]);
  return PINFOLD_OK;
}

/// As power. Leaves the sum in the spectrum.
static double peak_of(Sum *sum, double *where) {
  if (!sum->magnitudes)
    return 0;
  Spectrum *spectrum = &sum->spectrum;
  double highest = 0;
  for (size_t k = 0; k <= spectrum->bins; k++)
    highest = fmax(highest, sum->magnitudes[k]);
  if (highest == 0)
    return 0;
  spectrum->scale = highest * highest;
  for (size_t k = 0; k <= spectrum->bins; k++)
    spectrum->power[k] = (float)(sum->magnitudes[k] * sum->magnitudes[k] / spectrum->scale);
  return spectrum_peak(spectrum, where);
}

PinfoldStatus pinfold_output_gains(const PinfoldFilter *filter, float *gains_db, float *hz,
                                   PinfoldError *why) {
  PinfoldStatus status = PINFOLD_OK;
  Sum sum = {0};
  for (uint32_t o = 0; !status && o < filter->outputs; o++) {
    sum.spectrum.least_length = 0;
    status = visit_paths(filter, PINFOLD_ALL, o, find_length, &sum.spectrum.least_length, why);
    if (!status)
      status = visit_paths(filter, PINFOLD_ALL, o, add_magnitudes, &sum, why);
    double where = 0;
    gains_db[o] = decibels(status ? 0 : peak_of(&sum, &where));
    if (hz)
      hz[o] = (float)(where * filter->rate / 2);
    free(sum.magnitudes);
    sum.magnitudes = NULL;
  }
  spectrum_clear(&sum.spectrum);
  return status;
}

PinfoldStatus highest_output_gain(const PinfoldFilter *filter, float *gain_db, PinfoldError *why) {
  float *gains_db = calloc(filter->outputs, sizeof *gains_db);
  if (!gains_db)
    return FAIL_NO_MEMORY(why);
  const PinfoldStatus status = pinfold_output_gains(filter, gains_db, NULL, why);
  *gain_db = PINFOLD_SILENCE_DB;
  for (uint32_t o = 0; o < filter->outputs; o++)
    *gain_db = fmaxf(*gain_db, gains_db[o]);
  free(gains_db);
  return status;
}

/// As power, from the analogue forms of BS.1770's shelf and high-pass filter.
static double k_weight(double hz) {
  const double shelf = pow(hz / 1681.97, 2), high_pass = pow(hz / 38.135, 2);
  const double treble = pow(10, 4.0 / 20);
  return (1 + pow(treble * shelf, 2)) / (1 + shelf * shelf) * pow(high_pass / (1 + high_pass), 2);
}

/// Pink noise has the same power in each of these bands, whose edges are shares of half the rate.
typedef struct {
  double edges[LOUDNESS_BANDS + 1], weights[LOUDNESS_BANDS];
  double power;
  Spectrum spectrum;
} Loudness;

static PinfoldStatus add_loudness(void *context, const Visit *visit, PinfoldError *why) {
  Loudness *sum = context;
  const PinfoldStatus status = spectrum_take(&sum->spectrum, visit->taps, visit->length, why);
  for (size_t b = 0; !status && b < LOUDNESS_BANDS; b++)
    sum->power += visit->paths * sum->weights[b] *
                  spectrum_mean(&sum->spectrum, sum->edges[b], sum->edges[b + 1]);
  return status;
}

PinfoldStatus pinfold_loudness(const PinfoldFilter *filter, float *loudness_db, PinfoldError *why) {
  const double nyquist = filter->rate / 2.0;
  const double step = pow(fmin(AUDIBLE_HZ, nyquist) / LOWEST_AUDIBLE_HZ, 1.0 / LOUDNESS_BANDS);
  Loudness sum = {.edges = {LOWEST_AUDIBLE_HZ / nyquist}};
  double noise = 0, bypass = 0;
  for (size_t b = 0; b < LOUDNESS_BANDS; b++) {
    sum.edges[b + 1] = sum.edges[b] * step;
    sum.weights[b] = k_weight(sum.edges[b] * sqrt(step) * nyquist);
    noise += sum.weights[b];
  }
  for (uint32_t o = 0; o < filter->outputs; o++)
    for (uint32_t i = 0; i < filter->inputs; i++)
      bypass += pow(filter_dry_gain(filter->inputs, filter->outputs, i, o), 2);
  const PinfoldStatus status =
      visit_paths(filter, PINFOLD_ALL, PINFOLD_ALL, add_loudness, &sum, why);
  *loudness_db = decibels(sum.power / (noise * bypass));
  spectrum_clear(&sum.spectrum);
  return status;
}
