// SPDX-License-Identifier: ISC
// A plugin's head and sources: from its ports and its tracker to the engine. [audio thread]
#ifndef PINFOLD_COMMON_LISTENER_H
#define PINFOLD_COMMON_LISTENER_H

#include "common/ports.h"
#include "common/tracker_thread.h"

/// It starts as zeros.
typedef struct {
  TrackerThread *tracker; ///< NULL in a plugin with no head.
  bool is_due;            ///< The engine has yet to be told.
  bool moves; ///< Something has moved, or may. Only the start of an export takes that back.
  bool exports;
  uint32_t serial; ///< Of the tracker's last news.
  TrackerState state;
  PinfoldPose pose; ///< What sounds.
  PinfoldPose given;
  Centre centre, export_centre;
  uint32_t direction_count; ///< 0 leaves the sources where the loader put them.
  PinfoldDirection directions[PLUGIN_SOURCES];
} Listener;

/// False if the plugin has a head, and the tracker's thread cannot start. [not audio]
bool listener_start(Listener *listener, const PluginInfo *plugin);

/// [not audio]
void listener_stop(Listener *listener);

/// Takes the head's ports. An export hears neither the tracker nor what was done before it, so that
/// each is the same.
void listener_set_head(Listener *listener, const float values[PORT_COUNT], bool exports);

void listener_set_sources(Listener *listener, const PluginInfo *plugin,
                          const float values[PORT_COUNT]);

void listener_recentre(Listener *listener);

/// Tells the engine what has changed. Call it before each block, in a plugin with a head.
void listener_steer(Listener *listener, PinfoldEngine *engine);

#endif
