// SPDX-License-Identifier: ISC
// The export's settings, and what came of it. [UI thread]
#ifndef PINFOLD_UI_EXPORT_PANEL_H
#define PINFOLD_UI_EXPORT_PANEL_H

#include "view.h"

void export_panel_paint(View *view, Box box);

#endif
