// SPDX-License-Identifier: ISC
// The one table of plugins and ports. The Turtle, the plugins and the editor are all made from it.
//
// A plugin's ports are its audio inputs, its audio outputs, and then each PortId in order. Indices
// and symbols never change: new ports go at the end. [any thread]
#ifndef PINFOLD_COMMON_PORTS_H
#define PINFOLD_COMMON_PORTS_H

#include "common/levels.h"

#include <pinfold/player.h>

#define PLUGIN_COUNT 7u
#define PLUGIN_MAX_CHANNELS 64u

typedef struct {
  const char *uri;
  const char *name;
  const char *comment;
  uint32_t inputs, outputs;
  const char *ladspa_label; ///< NULL if it is an LV2 plugin only.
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
  PORT_COUNT,
} PortId;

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
  PORT_GROUP_COUNT,
} PortGroup;

typedef struct {
  const char *symbol;
  const char *name;
  const char *help;
  const char *unit; ///< "dB", "ms", "us", "Hz", "%", "frames" or "".
  PortKind kind;
  PortGroup group;
  bool output;
  float minimum, maximum, initial;
  /// The plugins' minor version that added it; 0 for the first release. Hosts may leave a later
  /// port unconnected.
  uint32_t since;
} PortInfo;

/// NULL if there is no such plugin.
const PluginInfo *plugin_find(const char *uri);

static inline uint32_t port_index(const PluginInfo *plugin, PortId id) {
  return plugin->inputs + plugin->outputs + (uint32_t)id;
}

/// PORT_COUNT for an audio port, or past the last port.
static inline PortId port_at(const PluginInfo *plugin, uint32_t index) {
  const uint32_t id = index - port_index(plugin, PORT_CONTROL);
  return id < PORT_COUNT ? (PortId)id : PORT_COUNT;
}

PortInfo port_info(PortId id);

/// What people call a value of a choice.
const char *port_label(PortId id, unsigned value);

/// Whether the port changes the filter's taps.
bool port_changes_filter(PortId id);

/// What a control's value stands for: in range, whole where it must be, and the default for a NaN.
float port_value(PortId id, float value);

/// The linear gain for a value of PORT_DRY or PORT_WET.
float port_gain(PortId id, float value);

/// The layout, shaping and settings that the controls ask for. `values` is indexed by PortId.
PinfoldControls port_controls(const float values[PORT_COUNT]);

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
