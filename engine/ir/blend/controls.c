// SPDX-License-Identifier: ISC
// The one table of live controls, from which flags, ports and knobs are made.
#include <pinfold/live.h>

#include "base/error.h"
#include "base/numbers.h"
#include "ir/shaping/parameters.h"
#include "stream/wet/settings.h"

#include <math.h>

#define NUMBER(low, high, logarithmic) PINFOLD_PARAMETER_NUMBER, low, high, high, logarithmic, NULL
#define TOGGLE PINFOLD_PARAMETER_TOGGLE, 0, 1, 1, false, NULL

// clang-format off
#define BAND(name, symbol, label, hz, q) \
  {{name "-freq", symbol "_freq", label " frequency", "Hz", "Where the " label " acts", NUMBER(20, 20000, true)}, hz}, \
  {{name "-gain", symbol "_gain", label " gain", "dB", "Boost or cut of the " label, NUMBER(-24, 24, false)}, 0}, \
  {{name "-q", symbol "_q", label " Q", "", "Sharpness of the " label, NUMBER(0.1F, 10, true)}, q}

#define OF_LAYER(n, name, label) "layer" #n "-" name, "layer" #n "_" name, "Layer " #n " " label
#define LAYER(n) \
  {{OF_LAYER(n, "gain", "level"), "dB", "Level of the layer", NUMBER(-60, 24, false)}, 0}, \
  {{OF_LAYER(n, "pan", "pan"), "%", "Balance of the layer; -100 is left", NUMBER(-100, 100, false)}, 0}, \
  {{OF_LAYER(n, "delay", "delay"), "ms", "Delay against the other layers", NUMBER(-LAYER_DELAY_MS, LAYER_DELAY_MS, false)}, 0}, \
  {{OF_LAYER(n, "invert", "invert"), "", "Reverse the layer's polarity", TOGGLE}, 0}, \
  {{OF_LAYER(n, "mute", "mute"), "", "Silence the layer", TOGGLE}, 0}, \
  {{OF_LAYER(n, "solo", "solo"), "", "Silence the layers that are not solo", TOGGLE}, 0}, \
  {{OF_LAYER(n, "channel", "channel"), "", "Use only this channel of the file", PINFOLD_PARAMETER_CHOICE, 0, 16, 16, false, channels}, 0}

static const char *const channels[] = {
    "all", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12", "13", "14", "15", "16"};

static const PinfoldLiveInfo controls[] = {
    {{"mix", "mix", "Mix", "%", "The share of the wet signal; the rest is dry", NUMBER(0, 100, false)}, 100},
    BAND("low-shelf", "low_shelf", "Low shelf", 100, 0.707F),
    BAND("bell1", "bell1", "Bell 1", 300, 1),
    BAND("bell2", "bell2", "Bell 2", 1000, 1),
    BAND("bell3", "bell3", "Bell 3", 3000, 1),
    BAND("high-shelf", "high_shelf", "High shelf", 8000, 0.707F),
    LAYER(1), LAYER(2), LAYER(3), LAYER(4),
};
// clang-format on
_Static_assert(COUNT_OF(controls) == PINFOLD_LIVE_COUNT, "one row for each control");

const PinfoldLiveInfo *pinfold_live_info(PinfoldLiveId id) {
  return id < COUNT_OF(controls) ? &controls[id] : NULL;
}

/// What is kept is the bits in which a value differs from its default.
typedef union {
  float value;
  uint32_t bits;
} Word;

float pinfold_live_get(const PinfoldLive *live, PinfoldLiveId id) {
  if (id >= COUNT_OF(controls))
    return 0;
  return (Word){.bits = live->opaque[id] ^ (Word){controls[id].initial}.bits}.value;
}

void pinfold_live_set(PinfoldLive *live, PinfoldLiveId id, float value) {
  if (id >= COUNT_OF(controls))
    return;
  const PinfoldParameter *parameter = &controls[id].parameter;
  const float initial = controls[id].initial;
  value = isnan(value) ? initial : MIN(MAX(value, parameter->minimum), parameter->maximum);
  if (parameter->kind == PINFOLD_PARAMETER_TOGGLE)
    value = value > 0 ? 1 : 0;
  else if (parameter->kind == PINFOLD_PARAMETER_CHOICE)
    value = roundf(value);
  live->opaque[id] = value == initial ? 0 : (Word){value}.bits ^ (Word) { initial }.bits;
}

PinfoldStatus pinfold_live_parse(PinfoldLive *live, PinfoldLiveId id, const char *text,
                                 PinfoldError *why) {
  if (id >= COUNT_OF(controls))
    return FAIL(why, PINFOLD_BAD_ARGUMENT, "no such live control");
  float value;
  const PinfoldStatus status = parameter_parse(&controls[id].parameter, text, &value, why);
  if (!status)
    pinfold_live_set(live, id, value);
  return status;
}

void pinfold_live_mix(const PinfoldLive *live, float *dry, float *wet) {
  const float share = pinfold_live_get(live, PINFOLD_LIVE_MIX) / 100;
  *dry += 1 - share;
  *wet *= share;
}
