// SPDX-License-Identifier: ISC
#include "ir/blend/leveller.h"

#include "base/error.h"
#include "base/numbers.h"
#include "ir/analysis/spectrum.h"
#include "ir/analysis/visit.h"
#include "ir/shaping/generator.h"
#include "ir/shaping/shaping.h"
#include "stream/wet/biquad.h"

#include <pinfold/analysis.h>

#include <math.h>
#include <stdlib.h>

enum { BANDS_PER_OCTAVE = 8, BANDS = 14 * BANDS_PER_OCTAVE, WIDTHS = 3 };
#define AUDIBLE_HZ 20000.0

struct Survey {
  double tangents[BANDS]; ///< Of the middle of each band, as biquad_power takes it.
  bool has_width[WIDTHS];
  double power[WIDTHS][BANDS];
};

typedef struct {
  double *power;
  bool by_energy;
  double top; ///< As a share of half the rate.
  Spectrum spectrum;
} Pass;

/// The bands go down from the top.
static double edge_of(double top, double band) {
  return band < BANDS ? top * exp2(-band / BANDS_PER_OCTAVE) : 0;
}

static PinfoldStatus add_path(void *context, const Visit *visit, PinfoldError *why) {
  Pass *pass = context;
  const Spectrum *spectrum = &pass->spectrum;
  const PinfoldStatus status = spectrum_take(&pass->spectrum, visit->taps, visit->length, why);
  for (uint32_t b = 0; !status && b < BANDS; b++) {
    const double low = edge_of(pass->top, b + 1), high = edge_of(pass->top, b);
    if (pass->by_energy) {
      pass->power[b] += visit->paths * (high - low) * spectrum_mean(spectrum, low, high);
      continue;
    }
    const double bins = (double)spectrum->bins;
    float highest = 0;
    for (size_t k = (size_t)round(low * bins), last = (size_t)round(high * bins); k <= last; k++)
      highest = MAX(highest, spectrum->power[k]);
    pass->power[b] = MAX(pass->power[b], highest * spectrum->scale);
  }
  return status;
}

static PinfoldStatus survey_width(Survey *survey, PinfoldFilter *filter, bool by_energy,
                                  uint32_t width, PinfoldError *why) {
  if (survey->has_width[width])
    return PINFOLD_OK;
  Pass pass = {survey->power[width], by_energy,
               .top = by_energy ? MIN(2 * AUDIBLE_HZ / pinfold_filter_rate(filter), 1) : 1};
  for (uint32_t b = 0; b < BANDS; b++) {
    survey->tangents[b] = tan(M_PI / 2 * edge_of(pass.top, b + 0.5));
    pass.power[b] = 0;
  }
  const PinfoldShaping shaping = {.width_percent = 100 * ((float)width - 1)};
  PinfoldFilter *widened;
  PinfoldStatus status = pinfold_shape(filter, &shaping, &widened, why);
  if (!status)
    status = visit_paths(widened, PINFOLD_ALL, PINFOLD_ALL, add_path, &pass, why);
  pinfold_filter_unref(widened);
  spectrum_clear(&pass.spectrum);
  survey->has_width[width] = !status;
  return status;
}

/// Power is a parabola in the width, so three widths give all.
static double estimate(const Survey *survey, const PinfoldShaping *live, bool by_energy,
                       uint32_t rate) {
  const Biquad low = biquad_cut(live->low_cut_hz, rate, true);
  const Biquad high = biquad_cut(live->high_cut_hz, rate, false);
  const double w = live->width_percent / 100.0;
  double level = 0;
  for (uint32_t b = 0; b < BANDS; b++) {
    const double widened = survey->power[0][b] * w * (w - 1) / 2 +
                           survey->power[1][b] * (1 - w * w) +
                           survey->power[2][b] * w * (w + 1) / 2;
    const double power = widened * biquad_power(&low, survey->tangents[b]) *
                         biquad_power(&high, survey->tangents[b]);
    level = by_energy ? level + power : MAX(level, power);
  }
  return level;
}

static PinfoldStatus estimate_change(Leveller *leveller, PinfoldFilter *filter, bool by_energy,
                                     const PinfoldShaping *live, double *change_db,
                                     PinfoldError *why) {
  if (!leveller->survey && !(leveller->survey = calloc(1, sizeof(Survey))))
    return FAIL_NO_MEMORY(why);
  const bool has_width = live->width_percent != 0 || leveller->measured.width_percent != 0;
  PinfoldStatus status = PINFOLD_OK;
  for (uint32_t width = 0; !status && width < WIDTHS; width++)
    if (width == 1 || has_width)
      status = survey_width(leveller->survey, filter, by_energy, width, why);
  const uint32_t rate = pinfold_filter_rate(filter);
  const double before = estimate(leveller->survey, &leveller->measured, by_energy, rate);
  const double now = estimate(leveller->survey, live, by_energy, rate);
  *change_db = before > 0 && now > 0 ? 10 * log10(before / now) : 0;
  return status;
}

static PinfoldStatus measure(Leveller *leveller, PinfoldFilter *filter, PinfoldNormalise by,
                             const PinfoldShaping *live, PinfoldError *why) {
  PinfoldFilter *shaped;
  float level_db = 0;
  PinfoldStatus status = pinfold_shape(filter, live, &shaped, why);
  if (!status && shaped != filter)
    status = shaping_measure(shaped, by, &level_db, why);
  pinfold_filter_unref(shaped);
  if (!status) {
    leveller->measured = *live;
    leveller->gain_db = level_db > PINFOLD_SILENCE_DB ? -level_db : 0;
  }
  return status;
}

PinfoldStatus leveller_gain(Leveller *leveller, PinfoldFilter *filter,
                            const PinfoldShaping *shaping, bool exact, float *gain,
                            PinfoldError *why) {
  *gain = 1;
  if (!levels_follow(shaping))
    return PINFOLD_OK;
  // Predelay changes the length of the spectrum, and so where its peak is found.
  const bool by_energy = shaping->normalise == PINFOLD_NORMALISE_ENERGY;
  const PinfoldShaping live = {.low_cut_hz = shaping->low_cut_hz,
                               .high_cut_hz = shaping->high_cut_hz,
                               .width_percent =
                                   pinfold_filter_outputs(filter) == 2 ? shaping->width_percent : 0,
                               .predelay_ms = shaping->predelay_ms};
  const PinfoldShaping *measured = &leveller->measured;
  const bool sounds_same = live.low_cut_hz == measured->low_cut_hz &&
                           live.high_cut_hz == measured->high_cut_hz &&
                           live.width_percent == measured->width_percent;
  double change_db = 0;
  const bool measures = exact && (!sounds_same || live.predelay_ms != measured->predelay_ms);
  // A bank is levelled by its first choice, so the other sets need not be shaped.
  PinfoldFilter *still = NULL;
  PinfoldStatus status =
      filter->map && (measures || !sounds_same) ? generator_fix(filter, &still, why) : PINFOLD_OK;
  filter = still ? still : filter;
  if (!status && measures)
    status = measure(leveller, filter, shaping->normalise, &live, why);
  else if (!status && !sounds_same)
    status = estimate_change(leveller, filter, by_energy, &live, &change_db, why);
  pinfold_filter_unref(still);
  *gain = (float)pow(10, (leveller->gain_db + change_db) / 20);
  return status;
}

void leveller_clear(Leveller *leveller) {
  free(leveller->survey);
  *leveller = (Leveller){0};
}
