// SPDX-License-Identifier: ISC
// What is done to the wet signal, in frames and linear gains. [any thread]
#ifndef PINFOLD_STREAM_WET_SETTINGS_H
#define PINFOLD_STREAM_WET_SETTINGS_H

#include "stream/wet/biquad.h"

#include <pinfold/live.h>

/// The most by which a layer's delay may differ from zero, and the longest predelay.
enum { LAYER_DELAY_MS = 50, PREDELAY_MS = 10000 };
/// The low cut, the high cut, and then the equaliser.
enum { CUTS = 2, WET_BIQUADS = CUTS + PINFOLD_BANDS };

typedef struct {
  double delay;
  float gain;
  float pan; ///< From -1 to 1.
  bool solo;
} LayerSettings;

typedef struct {
  LayerSettings layers[PINFOLD_LAYERS];
  float crossfeed; ///< The share of the other output in each of two.
  Biquad biquads[WET_BIQUADS];
  uint32_t predelay;
} WetSettings;

/// What a layer gets among the others.
typedef struct {
  double delay;
  float gains[2]; ///< For even and odd outputs.
} LayerMix;

/// `present` has a bit for each layer that has a filter.
LayerMix layer_mix(const WetSettings *settings, uint32_t present, uint32_t layer, uint32_t outputs);

/// Whether any layer has a delay.
bool wet_settings_delay_layers(const WetSettings *settings);

/// Whether they leave the first layer, if it is alone, as it is.
bool wet_settings_are_plain(const WetSettings *settings);

#endif
