// SPDX-License-Identifier: ISC
// What a plugin's controls, taken together, ask of the library. `values` is indexed by PortId, and
// holds PORT_TEMPO too. [any thread]
#ifndef PINFOLD_COMMON_PORT_SETTINGS_H
#define PINFOLD_COMMON_PORT_SETTINGS_H

#include "common/ports.h"

/// The layout, shaping and settings that the controls ask for.
PinfoldControls port_controls(const float values[PORT_COUNT]);

PinfoldLive port_live(const float values[PORT_COUNT]);

/// Where each input of a plugin with a head sounds from.
void port_directions(const PluginInfo *plugin, const float values[PORT_COUNT],
                     PinfoldDirection directions[PLUGIN_SOURCES]);

/// The linear gains that Dry, Wet and Mix come to. Strict allows no dry signal.
void port_mix(const float values[PORT_COUNT], float *dry, float *wet);

/// What PORT_NORMALISE and PORT_LEVEL_BY come to. The first keeps its released range, as some hosts
/// store a value as a share of that.
PinfoldNormalise port_normalise(const float values[PORT_COUNT]);

/// The value that either of the two needs for `normalise`.
float port_normalise_value(PortId id, PinfoldNormalise normalise);

/// The predelay in ms: that of the note value, if one is chosen. With no tempo, it is 120.
float port_predelay(const float values[PORT_COUNT]);

#endif
