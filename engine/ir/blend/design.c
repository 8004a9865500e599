// SPDX-License-Identifier: ISC
#include "ir/blend/design.h"

#include <pinfold/analysis.h>

#include <math.h>

bool pinfold_shaping_is_live(PinfoldShapeId id) {
  return id == PINFOLD_SHAPE_GAIN || id == PINFOLD_SHAPE_PREDELAY || id == PINFOLD_SHAPE_LOW_CUT ||
         id == PINFOLD_SHAPE_HIGH_CUT || id == PINFOLD_SHAPE_WIDTH;
}

PinfoldShaping shaping_part(const PinfoldShaping *shaping, bool live) {
  PinfoldShaping part = live ? (PinfoldShaping){0} : *shaping;
  for (PinfoldShapeId id = 0; id < PINFOLD_SHAPE_COUNT; id++)
    if (pinfold_shaping_is_live(id))
      pinfold_shaping_set(&part, id, live ? pinfold_shaping_get(shaping, id) : 0);
  return part;
}

static LayerSettings design_layer(const PinfoldLive *live, uint32_t layer, uint32_t rate) {
  float values[PINFOLD_LAYER_CHANNEL];
  for (uint32_t control = 0; control < PINFOLD_LAYER_CHANNEL; control++)
    values[control] = pinfold_live_get(live, PINFOLD_LIVE_LAYER(layer, control));
  const float gain =
      values[PINFOLD_LAYER_MUTE] != 0 ? 0 : powf(10, values[PINFOLD_LAYER_GAIN] / 20);
  return (LayerSettings){.delay = (double)values[PINFOLD_LAYER_DELAY] * rate / 1000,
                         .gain = values[PINFOLD_LAYER_INVERT] != 0 ? -gain : gain,
                         .pan = values[PINFOLD_LAYER_PAN] / 100,
                         .solo = values[PINFOLD_LAYER_SOLO] != 0};
}

static Biquad design_band(const PinfoldLive *live, uint32_t band, uint32_t rate) {
  const BiquadKind kind = band == 0                   ? BIQUAD_LOW_SHELF
                          : band == PINFOLD_BANDS - 1 ? BIQUAD_HIGH_SHELF
                                                      : BIQUAD_BELL;
  return biquad_band(kind, pinfold_live_get(live, PINFOLD_LIVE_BAND(band, PINFOLD_BAND_HZ)),
                     pinfold_live_get(live, PINFOLD_LIVE_BAND(band, PINFOLD_BAND_GAIN)),
                     pinfold_live_get(live, PINFOLD_LIVE_BAND(band, PINFOLD_BAND_Q)), rate);
}

WetSettings wet_design(const PinfoldShaping *shaping, const PinfoldLive *live, uint32_t rate) {
  WetSettings settings = {.crossfeed = -shaping->width_percent / 200,
                          .biquads = {biquad_cut(shaping->low_cut_hz, rate, true),
                                      biquad_cut(shaping->high_cut_hz, rate, false)},
                          .predelay =
                              (uint32_t)llround((double)shaping->predelay_ms * rate / 1000)};
  for (uint32_t band = 0; band < PINFOLD_BANDS; band++)
    settings.biquads[CUTS + band] = design_band(live, band, rate);
  for (uint32_t layer = 0; layer < PINFOLD_LAYERS; layer++)
    settings.layers[layer] = design_layer(live, layer, rate);
  return settings;
}

void pinfold_tone_curve(const PinfoldShaping *shaping, const PinfoldLive *live, uint32_t rate,
                        const float *hz, size_t points, float *gains_db) {
  const WetSettings settings =
      wet_design(shaping ? shaping : &(PinfoldShaping){0}, live ? live : &(PinfoldLive){0}, rate);
  for (size_t p = 0; p < points; p++) {
    const double tangent = tan(M_PI * fmin((double)hz[p] / rate, 0.5));
    double power = 1;
    for (uint32_t b = 0; b < WET_BIQUADS; b++)
      power *= biquad_power(&settings.biquads[b], tangent);
    gains_db[p] = fmaxf((float)(10 * log10(power)), PINFOLD_SILENCE_DB);
  }
}
