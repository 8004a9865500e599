// SPDX-License-Identifier: ISC
// The waveform, with handles for start, length and fades. [UI thread]
#ifndef PINFOLD_UI_WAVEFORM_H
#define PINFOLD_UI_WAVEFORM_H

#include "view.h"

/// With `can_grow` it has a button that makes it the large display.
void waveform_paint(View *view, Box box, bool can_grow);

#endif
