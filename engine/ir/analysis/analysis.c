// SPDX-License-Identifier: ISC
#include <pinfold/analysis.h>

#include "base/error.h"
#include "base/numbers.h"
#include "ir/analysis/decay.h"
#include "ir/analysis/levels.h"
#include "ir/analysis/spectrum.h"
#include "ir/analysis/visit.h"
#include "lane/filter.h"

#include <math.h>
#include <stdlib.h>

enum { DECAY_PARTS = 8192 };

static double energy_of(const float *taps, size_t first, size_t end) {
  double energy = 0;
  for (size_t i = first; i < end; i++)
    energy += (double)taps[i] * taps[i];
  return energy;
}

/// The first `frames` taps, cut into `count` equal parts.
typedef struct {
  size_t frames, count;
  double *energy;          ///< In each part, and then in all that follows.
  float *lowest, *highest; ///< In each part.
} Parts;

static size_t part_start(const Parts *parts, size_t part) {
  return (size_t)((double)part * (double)parts->frames / (double)parts->count);
}

static PinfoldStatus add_energy(void *context, const Visit *visit, PinfoldError *why) {
  (void)why;
  const Parts *parts = context;
  for (size_t p = 0; p <= parts->count && part_start(parts, p) < visit->length; p++) {
    const size_t end = p < parts->count ? part_start(parts, p + 1) : SIZE_MAX;
    parts->energy[p] +=
        visit->paths * energy_of(visit->taps, part_start(parts, p), MIN(end, visit->length));
  }
  return PINFOLD_OK;
}

typedef struct {
  PinfoldAnalysis *analysis;
  double nyquist;
  Spectrum spectrum;
  Parts parts;
  double *levels; ///< As power, by response.
} Survey;

static PinfoldStatus survey_path(void *context, const Visit *visit, PinfoldError *why) {
  Survey *survey = context;
  PinfoldAnalysis *analysis = survey->analysis;
  analysis->length = MAX(analysis->length, visit->length);
  for (size_t i = 0; i < visit->length; i++) {
    if (fabsf(visit->taps[i]) > analysis->peak) {
      analysis->peak = fabsf(visit->taps[i]);
      analysis->peak_position = i;
    }
  }
  const PinfoldStatus status = spectrum_take(&survey->spectrum, visit->taps, visit->length, why);
  if (status)
    return status;
  double where;
  const float gain = decibels(spectrum_peak(&survey->spectrum, &where));
  if (gain > analysis->peak_gain_db) {
    analysis->peak_gain_db = gain;
    analysis->peak_gain_hz = (float)(where * survey->nyquist);
  }
  survey->levels[visit->response] =
      spectrum_mean(&survey->spectrum, 0, AUDIBLE_HZ / survey->nyquist);
  return add_energy(&survey->parts, visit, why);
}

static double loudest_output(const PinfoldFilter *filter, uint32_t input, uint32_t output,
                             const double *levels) {
  double loudest = 0;
  for (uint32_t o = 0; o < filter->outputs; o++) {
    double sum = 0;
    for (uint32_t i = 0; i < filter->inputs; i++)
      if (is_chosen(filter, i, o, input, output))
        sum += levels[filter_response_of(filter, i, o)];
    loudest = fmax(loudest, sum);
  }
  return loudest;
}

PinfoldStatus pinfold_analyse(const PinfoldFilter *filter, uint32_t input, uint32_t output,
                              PinfoldAnalysis *analysis, PinfoldError *why) {
  *analysis = (PinfoldAnalysis){.peak_gain_db = PINFOLD_SILENCE_DB};
  double *sums = calloc(DECAY_PARTS + 1 + filter->response_count, sizeof *sums);
  if (!sums)
    return FAIL_NO_MEMORY(why);
  const size_t part = divide_up(pinfold_filter_length(filter), DECAY_PARTS);
  Survey survey = {.analysis = analysis,
                   .nyquist = filter->rate / 2.0,
                   .parts = {.frames = part * DECAY_PARTS, .count = DECAY_PARTS, .energy = sums},
                   .levels = sums + DECAY_PARTS + 1};
  const PinfoldStatus status = visit_paths(filter, input, output, survey_path, &survey, why);
  analysis->level_db = decibels(loudest_output(filter, input, output, survey.levels));
  analysis->decay_seconds =
      (float)(decay_in_parts(sums, DECAY_PARTS) * (double)part / filter->rate);
  spectrum_clear(&survey.spectrum);
  free(sums);
  return status;
}

static PinfoldStatus note_level(void *context, const Visit *visit, PinfoldError *why) {
  (void)why;
  ((float *)context)[visit->response] = decibels(energy_of(visit->taps, 0, visit->length));
  return PINFOLD_OK;
}

PinfoldStatus pinfold_path_levels(const PinfoldFilter *filter, float *levels_db,
                                  PinfoldError *why) {
  float *by_response = calloc(filter->response_count + 1, sizeof *by_response);
  if (!by_response)
    return FAIL_NO_MEMORY(why);
  const PinfoldStatus status =
      visit_paths(filter, PINFOLD_ALL, PINFOLD_ALL, note_level, by_response, why);
  for (uint32_t i = 0; i < filter->inputs; i++) {
    for (uint32_t o = 0; o < filter->outputs; o++) {
      const uint32_t response = filter_response_of(filter, i, o);
      *levels_db++ = response == NO_RESPONSE ? PINFOLD_SILENCE_DB : by_response[response];
    }
  }
  free(by_response);
  return status;
}

static PinfoldStatus add_extremes(void *context, const Visit *visit, PinfoldError *why) {
  (void)why;
  const Parts *parts = context;
  for (size_t p = 0; p < parts->count; p++) {
    // Where there are more parts than taps, each still shows one.
    const size_t first = part_start(parts, p), end = MAX(part_start(parts, p + 1), first + 1);
    float lowest = parts->lowest[p], highest = parts->highest[p];
    for (size_t i = first; i < MIN(end, visit->length); i++) {
      lowest = MIN(lowest, visit->taps[i]);
      highest = MAX(highest, visit->taps[i]);
    }
    parts->lowest[p] = lowest;
    parts->highest[p] = highest;
  }
  return PINFOLD_OK;
}

PinfoldStatus pinfold_waveform_curve(const PinfoldFilter *filter, uint32_t input, uint32_t output,
                                     size_t frames, size_t points, float *lowest, float *highest,
                                     PinfoldError *why) {
  for (size_t p = 0; p < points; p++) {
    lowest[p] = INFINITY;
    highest[p] = -INFINITY;
  }
  Parts parts = {.frames = frames, .count = points, .lowest = lowest, .highest = highest};
  const PinfoldStatus status = visit_paths(filter, input, output, add_extremes, &parts, why);
  for (size_t p = 0; p < points; p++)
    if (lowest[p] > highest[p])
      lowest[p] = highest[p] = 0;
  return status;
}

PinfoldStatus pinfold_decay_curve(const PinfoldFilter *filter, uint32_t input, uint32_t output,
                                  size_t frames, size_t points, float *levels_db,
                                  PinfoldError *why) {
  if (!points)
    return PINFOLD_OK;
  double *energy = calloc(points + 1, sizeof *energy);
  if (!energy)
    return FAIL_NO_MEMORY(why);
  Parts parts = {.frames = frames, .count = points, .energy = energy};
  const PinfoldStatus status = visit_paths(filter, input, output, add_energy, &parts, why);
  for (size_t p = points; p-- > 0;)
    energy[p] += energy[p + 1];
  for (size_t p = 0; p < points; p++)
    levels_db[p] = decibels(energy[0] > 0 ? energy[p] / energy[0] : 0);
  free(energy);
  return status;
}

/// Frequencies as shares of half the rate.
typedef struct {
  double first, step, reach;
  size_t count;
  double *power;
  double paths;
  Spectrum spectrum;
} Bands;

static PinfoldStatus add_response(void *context, const Visit *visit, PinfoldError *why) {
  Bands *bands = context;
  const PinfoldStatus status = spectrum_take(&bands->spectrum, visit->taps, visit->length, why);
  double centre = bands->first;
  for (size_t b = 0; !status && b < bands->count; b++, centre *= bands->step)
    bands->power[b] += visit->paths * spectrum_mean(&bands->spectrum, centre / bands->reach,
                                                    centre * bands->reach);
  bands->paths += visit->paths;
  return status;
}

PinfoldStatus pinfold_response_curve(const PinfoldFilter *filter, uint32_t input, uint32_t output,
                                     float low_hz, float high_hz, float octaves, size_t points,
                                     float *gains_db, PinfoldError *why) {
  if (!(low_hz > 0 && high_hz >= low_hz && isfinite(high_hz) && octaves >= 0 && octaves <= 32))
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "a response needs rising frequencies above 0 Hz");
  const double step = points > 1 ? pow((double)high_hz / low_hz, 1 / (double)(points - 1)) : 1;
  Bands bands = {.first = 2.0 * low_hz / filter->rate,
                 .step = step,
                 .reach = octaves > 0 ? exp2(octaves / 2.0) : sqrt(step),
                 .count = points,
                 .power = calloc(points + 1, sizeof(double))};
  if (!bands.power)
    return FAIL_NO_MEMORY(why);
  const PinfoldStatus status = visit_paths(filter, input, output, add_response, &bands, why);
  for (size_t b = 0; b < points; b++)
    gains_db[b] = decibels(bands.power[b] / fmax(bands.paths, 1));
  spectrum_clear(&bands.spectrum);
  free(bands.power);
  return status;
}
