// SPDX-License-Identifier: ISC
// The grid of paths: a row for each input, a column for each output, brighter where louder. [UI
// thread]
#ifndef PINFOLD_UI_PATHS_H
#define PINFOLD_UI_PATHS_H

#include "view.h"

void paths_paint(View *view, Box box);

/// Such as "L", "LFE" or "12", from the port's symbol.
Words channel_name(const PluginInfo *plugin, bool input, uint32_t channel);

/// Such as "L → R".
Words path_name(const PluginInfo *plugin, Selection path);

#endif
