// SPDX-License-Identifier: ISC
// What the editor knows of its plugin, and how it asks for changes. [UI thread]
#ifndef PINFOLD_UI_MODEL_H
#define PINFOLD_UI_MODEL_H

#include "history.h"
#include "link.h"

typedef struct {
  Link link;
  float values[PORT_COUNT];
  Sound sound;              ///< Follows `values`, and the plugin's reports.
  LayerFiles named[LAYERS]; ///< The files as reported, or as asked for since.
  unsigned changes;         ///< Counts those of the controls.
  bool by_hand;             ///< The last one was made in the editor.
  History history;
  bool choosing; ///< The plugin or the host picks the next file, so its report is the step to undo.
  uint32_t block;
  char plan[1024], warnings[4096], error[1024];
  char memo[MEMO_BYTES];
  bool memo_is_new; ///< This and the next are cleared by whoever acts on them.
  bool reported;    ///< The plugin has read files, or looked at them again.
  bool listen_when_loaded;
  bool listen_owed, recentre_owed;
  int steps_owed;
  PortId raised; ///< The trigger that is held up, or PORT_COUNT.
  double trigger_free_at;
} Model;

void model_init(Model *model, const PluginInfo *plugin, const Link *link);

/// Takes a value from the host. False if it was that already.
bool model_note(Model *model, PortId id, float value);

/// As editor_note_property.
void model_note_property(Model *model, PropertyId id, uint32_t number, const char *text);

/// Changes a control, as part of a gesture that model_touch began.
void model_move(Model *model, PortId id, float value);
void model_touch(const Model *model, PortId id, bool held);

/// Changes a control in one go.
void model_set(Model *model, PortId id, float value);

/// Loads files side by side into a layer; none empties it.
void model_load(Model *model, unsigned layer, const char *const *paths, size_t count);

/// These two change a control or a layer and leave nothing to undo.
void model_put(Model *model, PortId id, float value);
void model_name(Model *model, unsigned layer, const LayerFiles *files);

/// Makes one step of all that model_name did since the layer had `before`.
void model_note_load(Model *model, unsigned layer, const LayerFiles *before);

/// Opens the host's file dialog. False where it has none.
bool model_open_dialog(Model *model, unsigned layer);

/// Undoes the last step, or does again the one last undone.
void model_undo(Model *model, bool back);

/// Moves the first layer through its folder. The steps go out from model_tick, one pulse each.
void model_step(Model *model, int steps);

/// Has the plugin play a short sound, likewise.
void model_listen(Model *model);

void model_tick(Model *model, double now);

#endif
