// SPDX-License-Identifier: ISC
// The one table of plugins and ports. The Turtle, the plugins and the editor are all made from it.
//
// A plugin's ports are its audio inputs, its audio outputs, and then each PortId that it has, in
// order. Indices and symbols never change: new ports go at the end. [any thread]
#ifndef PINFOLD_COMMON_PORTS_H
#define PINFOLD_COMMON_PORTS_H

#include "common/levels.h"

#include <pinfold/live.h>
#include <pinfold/player.h>

#define PLUGIN_COUNT 8u
#define PLUGIN_MAX_CHANNELS 64u
#define PLUGIN_SOURCES 16u ///< The inputs of the plugin whose sources move.

typedef struct {
  const char *uri;
  const char *name;
  const char *comment;
  uint32_t inputs, outputs;
  const char *ladspa_label; ///< NULL if there is no LADSPA plugin for it.
} PluginInfo;

extern const PluginInfo plugin_table[PLUGIN_COUNT];

typedef enum {
  PORT_CONTROL, ///< Atoms to the plugin: see protocol.h.
  PORT_NOTIFY,  ///< Atoms from it.
  PORT_ENABLED,
  PORT_DRY,
  PORT_WET,
  PORT_PREVIOUS, ///< A step is taken each time that this or the next rises above zero.
  PORT_NEXT,
  PORT_LAYOUT,
  PORT_GAIN,
  PORT_NORMALISE,
  PORT_PREDELAY,
  PORT_TRIM,
  PORT_START,
  PORT_LENGTH,
  PORT_FADE_IN,
  PORT_FADE_OUT,
  PORT_DECAY,
  PORT_REVERSE,
  PORT_STRETCH,
  PORT_LOW_CUT,
  PORT_HIGH_CUT,
  PORT_WIDTH,
  PORT_USE_BACKEND, ///< A PinfoldBackend.
  PORT_TIMING,
  PORT_SLACK,
  PORT_DEVICE,
  PORT_FREEWHEEL,
  PORT_LATENCY,
  PORT_MISSES,
  PORT_BACKEND,  ///< The one in use: 0 cpu, 1 resident, 2 cufft.
  PORT_CLIPPING, ///< 1 for a second after the output went above full scale.
  PORT_STATUS,   ///< A PluginStatus.
  PORT_LEVEL_IN, ///< This and the next three change at most 25 times a second.
  PORT_LEVEL_OUT,
  PORT_CALL_TIME, ///< The longest call, in microseconds.
  PORT_LOAD,      ///< The most that a call took of its deadline, in per cent.
  PORT_STAND_INS,
  PORT_ONSET,
  PORT_PRECISION,
  PORT_LEVEL_BY, ///< The kinds of normalising past the range of PORT_NORMALISE: see port_normalise.
  PORT_REVERB_TIME,
  PORT_REVERB_LOWS,
  PORT_REVERB_HIGHS,
  PORT_PREDELAY_NOTE, ///< Stands in for PORT_PREDELAY, unless it is 0.
  PORT_TEMPO,         ///< The host's, in quarter notes a minute; 0 if it has given none.
  PORT_FILTER_LATENCY,
  PORT_PEAK_LATENCY, ///< Stands in for PORT_FILTER_LATENCY.
  PORT_STRICT,
  PORT_LISTEN,       ///< A test sound is added to the input each time that this rises above zero.
  PORT_LISTEN_SOUND, ///< A TestSound.
  PORT_MIX,          ///< The first of the live controls, which follow in their own order.
  PORT_FIRST_LAYER = PORT_MIX + 16,
  PORT_END_OF_LAYERS = PORT_FIRST_LAYER + 28,
  PORT_YAW = PORT_END_OF_LAYERS, ///< The rest are for plugins with a head.
  PORT_PITCH,
  PORT_ROLL,
  PORT_RECENTRE, ///< The pose becomes straight ahead each time that this rises above zero.
  PORT_TRACKER,  ///< A TrackerKind.
  PORT_TRACKER_PORT,
  PORT_TRACKER_NETWORK,
  PORT_INVERT_YAW,
  PORT_INVERT_PITCH,
  PORT_INVERT_ROLL,
  PORT_INTERPOLATE,
  PORT_RING,     ///< Stands in for PORT_LAYOUT, unless it is 0.
  PORT_HEAD_YAW, ///< This and the next two are the pose that sounds.
  PORT_HEAD_PITCH,
  PORT_HEAD_ROLL,
  PORT_TRACKER_STATUS, ///< A TrackerState.
  PORT_FIRST_SOURCE,
  PORT_COUNT = PORT_FIRST_SOURCE + 2 * PLUGIN_SOURCES,
} PortId;

#define PORT_OF_LIVE(id) ((PortId)(PORT_MIX + (id)))
#define PORT_OF_BAND(band, control) PORT_OF_LIVE(PINFOLD_LIVE_BAND(band, control))
#define PORT_OF_LAYER(layer, control) PORT_OF_LIVE(PINFOLD_LIVE_LAYER(layer, control))
#define PORT_OF_AZIMUTH(input) ((PortId)(PORT_FIRST_SOURCE + 2 * (input)))
#define PORT_OF_ELEVATION(input) ((PortId)(PORT_OF_AZIMUTH(input) + 1))

typedef enum {
  TEST_SOUND_AUTO, ///< The chord for a short IR, and the drum for a long one.
  TEST_SOUND_DRUM,
  TEST_SOUND_CHORD,
  TEST_SOUND_CLICK,
} TestSound;

typedef enum {
  STATUS_NO_IR = 0, ///< Audio passes through.
  STATUS_LOADING = 1,
  STATUS_READY = 2,
  STATUS_FAILED = 3,   ///< The last request failed; any earlier IR still sounds.
  STATUS_FALLBACK = 4, ///< On the CPU, as the GPU is missing or has failed.
} PluginStatus;

typedef enum {
  PORT_KIND_NUMBER,
  PORT_KIND_INTEGER,
  PORT_KIND_TOGGLE,
  PORT_KIND_TRIGGER,
  PORT_KIND_CHOICE, ///< Each value has a port_label.
  PORT_KIND_ATOM,
} PortKind;

typedef enum {
  PORT_GROUP_NONE,
  PORT_GROUP_MIX,
  PORT_GROUP_FILE,
  PORT_GROUP_SHAPING,
  PORT_GROUP_ENGINE,
  PORT_GROUP_METERS,
  PORT_GROUP_EQUALISER,
  PORT_GROUP_LAYER, ///< That of the first layer. The others follow.
  PORT_GROUP_HEAD = PORT_GROUP_LAYER + PINFOLD_LAYERS,
  PORT_GROUP_SOURCES,
  PORT_GROUP_COUNT,
} PortGroup;

typedef struct {
  const char *symbol;
  const char *name;
  const char *help;
  const char *unit; ///< "dB", "ms", "us", "Hz", "%", "frames", "BPM", "deg" or "".
  PortKind kind;
  PortGroup group;
  bool output;
  float minimum, maximum, initial;
  /// The plugins' minor version that added it; 0 for the first release. Hosts may leave a later
  /// port unconnected.
  uint32_t since;
  bool logarithmic; ///< Best shown on a log scale. A minimum of 0 is then a stop of its own.
} PortInfo;

/// NULL if there is no such plugin.
const PluginInfo *plugin_find(const char *uri);

/// Those with one or two inputs have them all, and the rest have one, with no ports of its own.
static inline uint32_t plugin_layers(const PluginInfo *plugin) {
  return plugin->inputs <= 2 ? PINFOLD_LAYERS : 1;
}

/// Whether it plays sources around a head, which can turn.
static inline bool plugin_has_head(const PluginInfo *plugin) {
  return plugin->inputs > 2 && plugin->outputs == 2;
}

static inline bool plugin_has_port(const PluginInfo *plugin, PortId id) {
  if (id < PORT_END_OF_LAYERS)
    return id < PORT_FIRST_LAYER || plugin_layers(plugin) > 1;
  return plugin_has_head(plugin) &&
         id < (plugin->inputs == PLUGIN_SOURCES ? PORT_COUNT : PORT_FIRST_SOURCE);
}

/// Of a port that the plugin has. One with a head has no layers.
static inline uint32_t port_index(const PluginInfo *plugin, PortId id) {
  const uint32_t lacking = id < PORT_END_OF_LAYERS ? 0 : PORT_END_OF_LAYERS - PORT_FIRST_LAYER;
  return plugin->inputs + plugin->outputs + (uint32_t)id - lacking;
}

/// PORT_COUNT for an audio port, or past the last port.
static inline PortId port_at(const PluginInfo *plugin, uint32_t index) {
  uint64_t id = index - port_index(plugin, PORT_CONTROL);
  if (id >= PORT_FIRST_LAYER && plugin_has_head(plugin))
    id += PORT_END_OF_LAYERS - PORT_FIRST_LAYER;
  return id < PORT_COUNT && plugin_has_port(plugin, (PortId)id) ? (PortId)id : PORT_COUNT;
}

PortInfo port_info(PortId id);

typedef struct {
  const char *symbol, *name;
} PortGroupInfo;

PortGroupInfo port_group_info(PortGroup group);

/// What people call a value of a choice.
const char *port_label(PortId id, unsigned value);

/// Whether a change of the port remakes the filter.
bool port_changes_filter(PortId id);

/// Whether it changes the wet signal on the stream instead. PORT_TEMPO may.
bool port_is_live(PortId id);

/// What a control's value stands for: in range, whole where it must be, and the default for a NaN.
float port_value(PortId id, float value);

/// The linear gain for a value of PORT_DRY or PORT_WET.
float port_gain(PortId id, float value);

/// Whether the port is one of the library's shaping parameters, and which.
bool port_shapes(PortId id, PinfoldShapeId *shape);

/// The quarter notes that a value of PORT_PREDELAY_NOTE lasts; 0 for none.
float port_note_quarters(float value);

/// The value of PORT_BACKEND.
static inline float port_backend(PinfoldBackend backend) {
  return backend > PINFOLD_BACKEND_CPU ? (float)(backend - PINFOLD_BACKEND_CPU) : 0.0F;
}

typedef struct {
  char symbol[16];
  char name[32];
  const char *role; ///< Its designation among LV2's port groups, such as "left"; or NULL.
} AudioPortInfo;

/// Describes the audio port with that index.
AudioPortInfo audio_port_info(const PluginInfo *plugin, uint32_t index);

#endif
