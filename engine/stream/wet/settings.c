// SPDX-License-Identifier: ISC
#include "stream/wet/settings.h"

#include "base/numbers.h"

LayerMix layer_mix(const WetSettings *settings, uint32_t present, uint32_t layer,
                   uint32_t outputs) {
  const LayerSettings *own = &settings->layers[layer];
  double earliest = MIN(own->delay, 0);
  bool has_solo = false;
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++) {
    if (present >> l & 1) {
      earliest = MIN(earliest, settings->layers[l].delay);
      has_solo = has_solo || settings->layers[l].solo;
    }
  }
  const float gain = has_solo && !own->solo ? 0 : own->gain;
  const float pan = outputs == 2 ? own->pan : 0;
  return (LayerMix){own->delay - earliest, {gain * MIN(1 - pan, 1), gain * MIN(1 + pan, 1)}};
}

bool wet_settings_delay_layers(const WetSettings *settings) {
  bool delays = false;
  for (uint32_t l = 0; l < PINFOLD_LAYERS; l++)
    delays = delays || settings->layers[l].delay != 0;
  return delays;
}

bool wet_settings_are_plain(const WetSettings *settings) {
  const LayerSettings *first = settings->layers;
  bool plain = first->delay <= 0 && first->gain == 1 && first->pan == 0 &&
               settings->crossfeed == 0 && settings->predelay == 0;
  for (uint32_t b = 0; b < WET_BIQUADS; b++)
    plain = plain && biquad_is_off(&settings->biquads[b]);
  return plain;
}
