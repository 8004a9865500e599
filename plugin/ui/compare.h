// SPDX-License-Identifier: ISC
// A and B: two settings of files and controls, of which one sounds. Each has its own history.
// [UI thread]
#ifndef PINFOLD_UI_COMPARE_H
#define PINFOLD_UI_COMPARE_H

#include "model.h"

/// The side that does not sound. Starts as zeros.
typedef struct {
  bool on_b;   ///< So this is A.
  bool filled; ///< Until it is, it counts as a copy of what sounds.
  float values[PORT_COUNT];
  LayerFiles layers[LAYERS];
  History history;
} Compare;

/// Whether a control is part of the sound, and so of a side. Bypass, the engine's, the pose and the
/// tracker's are not.
bool compare_keeps(const PluginInfo *plugin, PortId id);

void compare_switch(Compare *compare, Model *model);

/// Makes the other side a copy of this one, as a step that can be undone there.
void compare_copy(Compare *compare, const Model *model);

#endif
