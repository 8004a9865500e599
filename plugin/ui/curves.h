// SPDX-License-Identifier: ISC
// The decay and the frequency response. [UI thread]
#ifndef PINFOLD_UI_CURVES_H
#define PINFOLD_UI_CURVES_H

#include "view.h"

void decay_paint(View *view, Box box);

/// With `can_grow` it has a button that makes it the large display.
void response_paint(View *view, Box box, bool can_grow);

#endif
