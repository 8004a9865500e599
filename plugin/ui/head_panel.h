// SPDX-License-Identifier: ISC
// The head's map, with the pose, the chosen source, the tracker and the measurement in use.
// [UI thread]
#ifndef PINFOLD_UI_HEAD_PANEL_H
#define PINFOLD_UI_HEAD_PANEL_H

#include "view.h"

void head_panel_paint(View *view, Box box);

#endif
