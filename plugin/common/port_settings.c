// SPDX-License-Identifier: ISC
#include "common/port_settings.h"

#include <math.h>

#define USUAL_TEMPO 120.0F
#define LONGEST_NOTE_MS 2000.0F

static PinfoldLayout layout_of(const float values[PORT_COUNT]) {
  const float ring = port_value(PORT_RING, values[PORT_RING]);
  return (PinfoldLayout)(ring > 0 ? PINFOLD_LAYOUT_BRS - 1 + ring
                                  : port_value(PORT_LAYOUT, values[PORT_LAYOUT]));
}

PinfoldControls port_controls(const float values[PORT_COUNT]) {
  PinfoldControls controls = {
      .interpolation = (PinfoldInterpolation)port_value(PORT_INTERPOLATE, values[PORT_INTERPOLATE]),
      .layout = layout_of(values),
      .backend = (PinfoldBackend)port_value(PORT_USE_BACKEND, values[PORT_USE_BACKEND]),
      .timing = (PinfoldTiming)port_value(PORT_TIMING, values[PORT_TIMING]),
      .slack_ms = port_value(PORT_SLACK, values[PORT_SLACK]),
      .device = (uint32_t)port_value(PORT_DEVICE, values[PORT_DEVICE]),
      .precision = (PinfoldPrecision)port_value(PORT_PRECISION, values[PORT_PRECISION]),
      .latency = values[PORT_PEAK_LATENCY] > 0
                     ? PINFOLD_LATENCY_PEAK
                     : (uint32_t)port_value(PORT_FILTER_LATENCY, values[PORT_FILTER_LATENCY]),
  };
  PinfoldShapeId shape;
  for (PortId id = 0; id < PORT_MIX; id++)
    if (port_shapes(id, &shape))
      pinfold_shaping_set(&controls.shaping, shape, port_value(id, values[id]));
  controls.shaping.normalise = port_normalise(values);
  controls.shaping.predelay_ms = port_predelay(values);
  return controls;
}

PinfoldLive port_live(const float values[PORT_COUNT]) {
  PinfoldLive live = {0};
  for (PortId id = PORT_MIX; id < PORT_END_OF_LAYERS; id++)
    pinfold_live_set(&live, id - PORT_MIX, values[id]);
  return live;
}

void port_directions(const PluginInfo *plugin, const float values[PORT_COUNT],
                     PinfoldDirection directions[PLUGIN_SOURCES]) {
  for (uint32_t i = 0; i < plugin->inputs; i++) {
    const PortId azimuth = PORT_OF_AZIMUTH(i), elevation = PORT_OF_ELEVATION(i);
    directions[i] =
        plugin_has_port(plugin, azimuth)
            ? (PinfoldDirection){port_value(azimuth, values[azimuth]),
                                 port_value(elevation, values[elevation])}
            : (PinfoldDirection){port_info(azimuth).initial, port_info(elevation).initial};
  }
}

void port_mix(const float values[PORT_COUNT], float *dry, float *wet) {
  const PinfoldLive live = port_live(values);
  *dry = port_gain(PORT_DRY, values[PORT_DRY]);
  *wet = port_gain(PORT_WET, values[PORT_WET]);
  pinfold_live_mix(&live, dry, wet);
  *dry = values[PORT_STRICT] > 0 ? 0 : *dry;
}

PinfoldNormalise port_normalise(const float values[PORT_COUNT]) {
  const float later = port_value(PORT_LEVEL_BY, values[PORT_LEVEL_BY]);
  return (PinfoldNormalise)(later > 0 ? PINFOLD_NORMALISE_PEAK + later
                                      : port_value(PORT_NORMALISE, values[PORT_NORMALISE]));
}

float port_normalise_value(PortId id, PinfoldNormalise normalise) {
  if (normalise > PINFOLD_NORMALISE_PEAK)
    return id == PORT_LEVEL_BY ? (float)(normalise - PINFOLD_NORMALISE_PEAK) : 0;
  return id == PORT_NORMALISE ? (float)normalise : 0;
}

float port_predelay(const float values[PORT_COUNT]) {
  const float quarters = port_note_quarters(values[PORT_PREDELAY_NOTE]);
  if (quarters == 0)
    return port_value(PORT_PREDELAY, values[PORT_PREDELAY]);
  const float tempo = values[PORT_TEMPO] > 0 ? values[PORT_TEMPO] : USUAL_TEMPO;
  return fminf(quarters * 60000 / tempo, LONGEST_NOTE_MS);
}
