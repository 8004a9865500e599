// SPDX-License-Identifier: ISC
// The panels of knobs, switches and choosers. [UI thread]
#ifndef PINFOLD_UI_KNOBS_H
#define PINFOLD_UI_KNOBS_H

#include "view.h"

enum { KNOB_PANELS_HEIGHT = 128, ENGINE_PANEL_HEIGHT = 166 };

void knob_panels_paint(View *view, Box box);
void engine_panel_paint(View *view, Box box);
void power_paint(View *view, Box box);

/// A named choice, cut from the right of a panel's heading.
void chooser_paint(View *view, Box *heading, PortId id);

/// The choices of the chooser that is open, if any.
void menu_paint(View *view);

#endif
