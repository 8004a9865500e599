// SPDX-License-Identifier: ISC
// The top of the window: undo, A/B, Listen, the export, meters and bypass. [UI thread]
#ifndef PINFOLD_UI_HEADER_H
#define PINFOLD_UI_HEADER_H

#include "view.h"

void header_paint(View *view, Box box);

/// What its buttons do, for their keys.
void header_undo(View *view, bool back);
void header_switch_sides(View *view);

#endif
