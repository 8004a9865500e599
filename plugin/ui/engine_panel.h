// SPDX-License-Identifier: ISC
// What computes the sound and why, and whether it keeps up. It is folded away at first. [UI thread]
#ifndef PINFOLD_UI_ENGINE_PANEL_H
#define PINFOLD_UI_ENGINE_PANEL_H

#include "view.h"

void engine_panel_paint(View *view, Box box);

/// Covers its whole box and marks no spots, so it can be painted alone.
void figures_paint(View *view);

#endif
