// SPDX-License-Identifier: ISC
// Shows the browser in place of the waveform. [UI thread]
#ifndef PINFOLD_UI_BROWSER_PANEL_H
#define PINFOLD_UI_BROWSER_PANEL_H

#include "view.h"

/// Opens the host's dialog, or the browser where the host has none.
extern const Gesture opening;

void browser_paint(View *view, Box box);

#endif
