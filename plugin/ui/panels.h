// SPDX-License-Identifier: ISC
// The panels of knobs. [UI thread]
#ifndef PINFOLD_UI_PANELS_H
#define PINFOLD_UI_PANELS_H

#include "view.h"

enum { KNOB_PANELS_HEIGHT = 124 };

void mix_panel_paint(View *view, Box box);

/// Reverb, shape, tone and the equaliser, in a row.
void knob_panels_paint(View *view, Box box);

#endif
