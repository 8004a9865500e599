// SPDX-License-Identifier: ISC
// What the editor knows of its plugin, and how it asks for changes. [UI thread]
#ifndef PINFOLD_UI_MODEL_H
#define PINFOLD_UI_MODEL_H

#include "common/ports.h"
#include "common/protocol.h"

#include <limits.h>

/// The files that sound, as protocol.h describes them.
typedef struct {
  char files[PINFOLD_PLAYER_FILES][PATH_MAX];
  char origin[PATH_MAX];
  char linked[ATOM_PORT_BYTES]; ///< Strings end to end: a name, its path, the next name.
  size_t linked_count;
  uint32_t rate;
} Sources;

typedef struct {
  void (*set_control)(void *context, PortId id, float value);
  void (*touch)(void *context, PortId id, bool held); ///< For the host's automation.
  void (*set_file)(void *context, uint32_t index, const char *path);
  bool (*open_dialog)(void *context); ///< False where the host has none.
  void *context;
} Link;

typedef struct {
  const PluginInfo *plugin;
  Link link;
  float values[PORT_COUNT];
  Sources sources;
  uint32_t block;
  char plan[1024], warnings[1024], error[1024];
  bool picture_due; ///< Files, layout, shaping or the chosen path changed. view_tick clears it.
  int steps_owed;
  PortId raised; ///< The trigger that is held up, or PORT_COUNT.
  double trigger_free_at;
} Model;

void model_init(Model *model, const PluginInfo *plugin, const Link *link);

/// Takes a value from the host. False if it was that already.
bool model_note(Model *model, PortId id, float value);

/// Changes a control, as part of a gesture that model_touch began.
void model_move(Model *model, PortId id, float value);
void model_touch(const Model *model, PortId id, bool held);

/// Changes a control in one go.
void model_set(Model *model, PortId id, float value);

/// Loads files side by side; none unloads.
void model_load(const Model *model, const char *const *paths, size_t count);

/// Moves through the folder. The steps go out from model_tick, one pulse each.
void model_step(Model *model, int steps);
void model_tick(Model *model, double now);

/// `message` without the folder of the named file, if it starts with that.
const char *model_brief(const Model *model, const char *message);

/// The file that stands for the IR in its folder: the original, where a session has a copy.
const char *sources_home(const Sources *sources);

/// Lists the files that are named, and returns their number.
size_t sources_list(const Sources *sources, const char *files[PINFOLD_PLAYER_FILES]);

#endif
