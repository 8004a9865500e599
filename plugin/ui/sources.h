// SPDX-License-Identifier: ISC
// The files that sound, as protocol.h describes them. [any thread]
#ifndef PINFOLD_UI_SOURCES_H
#define PINFOLD_UI_SOURCES_H

#include "common/ports.h"
#include "common/protocol.h"

#include <pinfold/live.h>

#include <limits.h>

enum { LAYERS = PINFOLD_LAYERS };

typedef struct {
  char files[PINFOLD_PLAYER_FILES][PATH_MAX]; ///< Side by side. Only the first layer takes several.
  char origin[PATH_MAX];
} LayerFiles;

/// The files that a configuration names.
typedef struct {
  char strings[ATOM_PORT_BYTES]; ///< End to end: a name, its path, the next name.
  size_t count;
} Linked;

typedef struct {
  LayerFiles layers[LAYERS];
  Linked linked[LAYERS];
  uint32_t rate;
} Sources;

/// All that decides how the wet signal sounds.
typedef struct {
  const PluginInfo *plugin;
  Sources sources;
  PinfoldControls controls;
  PinfoldLive live;
  PinfoldMotion motion; ///< Zeros, unless the plugin has a head.
} Sound;

static inline bool layer_is_named(const LayerFiles *layer) {
  return *layer->files[0];
}

/// The file that stands for the layer in its folder: the original, where a session has a copy.
const char *layer_home(const LayerFiles *layer);

/// Lists the files that are named, and returns their number.
size_t layer_list(const LayerFiles *layer, const char *files[PINFOLD_PLAYER_FILES]);

bool same_layer_files(const LayerFiles *a, const LayerFiles *b);

bool same_motion(const PinfoldMotion *a, const PinfoldMotion *b);

/// Loads `files` for a layer as the plugin would, without shaping. [not the UI thread]
PinfoldStatus sound_load(const Sound *sound, unsigned layer, const char *const *files, size_t count,
                         PinfoldIr **ir, PinfoldError *why);

static inline float layer_control(const PinfoldLive *live, unsigned layer,
                                  PinfoldLayerControl control) {
  return pinfold_live_get(live, PINFOLD_LIVE_LAYER(layer, control));
}

/// Whether a layer has a file, and neither its mute nor another's solo silences it.
bool layer_is_heard(const Sources *sources, const PinfoldLive *live, unsigned layer);

#endif
