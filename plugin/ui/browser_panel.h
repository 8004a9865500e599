// SPDX-License-Identifier: ISC
// Shows the browser: places at the left, and a list of whole names. [UI thread]
#ifndef PINFOLD_UI_BROWSER_PANEL_H
#define PINFOLD_UI_BROWSER_PANEL_H

#include "view.h"

void browser_paint(View *view, Box box);

#endif
