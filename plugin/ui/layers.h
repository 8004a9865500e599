// SPDX-License-Identifier: ISC
// The files: a row for each layer, with its level, pan, delay and switches. [UI thread]
#ifndef PINFOLD_UI_LAYERS_H
#define PINFOLD_UI_LAYERS_H

#include "view.h"

/// The second is for the plugins that have one layer.
enum { LAYERS_HEIGHT = 156, ONE_FILE_HEIGHT = 70 };

void layers_paint(View *view, Box box);

/// Fills the displays' place while nothing is loaded: what to do, or why it failed.
void invitation_paint(View *view, Box box);

/// Shows where files that are held over the window would go.
void drop_target_paint(View *view);

/// The layer whose row the pointer is on, else the chosen one.
unsigned layer_under_pointer(const View *view);

/// Makes the layer's file a favourite, or takes that back.
void layer_mark(View *view, unsigned layer);

#endif
